"""The user's CMake, and the CMake and Ninja that come with this package."""

import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from blackwell_build.arch.releases import parse_version
from blackwell_build.findings import BadInput
from blackwell_build.machine import CMake
from blackwell_build.probe.asking import ask, find_program

_PROGRAM = "cmake.exe" if sys.platform == "win32" else "cmake"


def probe_cmake(ordered: Path | None, environment: Mapping[str, str]) -> CMake | None:
    if ordered:
        program = find_program(ordered, environment)
        cmake = _ask_version(program) if program else None
        if not cmake:
            raise BadInput(
                "cmake-missing", f"--cmake {ordered} is not a working CMake.", "name the program itself."
            )
        return cmake
    found = shutil.which("cmake", path=environment.get("PATH"))
    if not found:
        return packaged_cmake()
    # Beside this Python lies only a slow script that starts the packaged program.
    is_ours = Path(found).parent == Path(sys.executable).parent and sys.prefix != sys.base_prefix
    cmake = (packaged_cmake() if is_ours else None) or _ask_version(Path(found))
    return replace(cmake, on_path=True) if cmake else packaged_cmake()


def packaged_cmake() -> CMake | None:
    package = find_spec("cmake")
    if not package or not package.origin:
        return None
    return _ask_version(Path(package.origin).parent / "data/bin" / _PROGRAM, packaged=True)


def find_ninja() -> Path | None:
    from importlib.metadata import PackageNotFoundError, files

    with suppress(PackageNotFoundError):
        for file in files("ninja") or ():
            if file.name in ("ninja", "ninja.exe") and (program := Path(str(file.locate()))).is_file():
                return program.resolve()
    return Path(found) if (found := shutil.which("ninja")) else None


def _ask_version(program: Path, *, packaged: bool = False) -> CMake | None:
    version = re.search(r"cmake\d* version (\d+\.\d+\.\d+)", ask(program, "--version").text)
    return CMake(program, parse_version(version[1]), packaged) if version else None
