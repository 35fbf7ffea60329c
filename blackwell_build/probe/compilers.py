"""The C++ compilers that nvcc could call."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from blackwell_build.machine import HostCompiler
from blackwell_build.probe.asking import ask

_VERSIONED_NAME = re.compile(r"(?:g\+\+|clang\+\+)(?:-?\d+)?|\w+-conda-linux-gnu-g\+\+")


def probe_compiler(name: str | Path, environment: Mapping[str, str]) -> HostCompiler | None:
    """`name` is a program or, as nvcc's -ccbin allows, a folder."""
    if Path(name).is_dir():
        name = Path(name, "cl.exe" if sys.platform == "win32" else "g++")
    found = shutil.which(name, path=environment.get("PATH"))
    if not found:
        return None
    if sys.platform == "win32":
        from blackwell_build.probe.msvc import probe_cl

        return probe_cl(Path(found))

    # Preprocessing as C++ also proves that the compiler has its C++ half.
    macros = dict(re.findall(r"#define (\w+) (\d+)\n", ask(found, "-x", "c++", "-dM", "-E", os.devnull).text))
    if "__clang_major__" in macros:
        return HostCompiler(
            Path(found), "clang", (int(macros["__clang_major__"]), int(macros["__clang_minor__"]))
        )
    if "__GNUC__" in macros:
        return HostCompiler(Path(found), "gcc", (int(macros["__GNUC__"]), int(macros["__GNUC_MINOR__"])))
    return None


def default_compiler(environment: Mapping[str, str]) -> HostCompiler | None:
    return probe_compiler("cl" if sys.platform == "win32" else "gcc", environment)


def other_compilers(environment: Mapping[str, str], extra_folders: list[Path]) -> list[HostCompiler]:
    if sys.platform == "win32":
        from blackwell_build.probe.msvc import installed_msvc

        return installed_msvc(environment)
    folders = [
        *map(Path, os.get_exec_path(environment)),
        *Path("/opt/rh").glob("*/root/usr/bin"),
        *extra_folders,
    ]
    programs: dict[Path, Path] = {}
    for folder in folders:
        for program in sorted(folder.glob("*g++*")):
            if _VERSIONED_NAME.fullmatch(program.name):
                programs.setdefault(program.resolve(), program)
    return list(filter(None, (probe_compiler(program, environment) for program in programs.values())))
