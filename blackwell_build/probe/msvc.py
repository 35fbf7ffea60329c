"""Visual Studio's compilers and their environment."""

import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path

from blackwell_build.arch.releases import parse_version
from blackwell_build.machine import HostCompiler
from blackwell_build.probe.asking import ask

_SET_BY_THE_ASKING = ("LC_ALL", "PROMPT")


def _processor() -> str:
    return "arm64" if platform.machine().lower() == "arm64" else "x64"


def probe_cl(program: Path) -> HostCompiler | None:
    # The banner is translated, apart from its numbers.
    version = re.search(r"\b(19\.\d+)\.\d+", ask(program).text)
    studio = next((folder.parent for folder in program.parents if folder.name.upper() == "VC"), None)
    return HostCompiler(program, "msvc", parse_version(version[1]), studio) if version else None


def installed_msvc(environment: Mapping[str, str]) -> list[HostCompiler]:
    """Toolset 14.44 holds cl 19.44, so the folder names are enough."""
    compilers = []
    for studio in _studios(environment):
        for program in studio.glob(f"VC/Tools/MSVC/14.*/bin/Host{_processor()}/{_processor()}/cl.exe"):
            if toolset := re.match(r"14\.(\d+)", program.parents[3].name):
                compilers.append(HostCompiler(program, "msvc", (19, int(toolset[1])), studio))
    return sorted(compilers, key=lambda compiler: compiler.version, reverse=True)


def _studios(environment: Mapping[str, str]) -> list[Path]:
    program_files = [
        Path(folder) for folder in map(environment.get, ("PROGRAMFILES(X86)", "PROGRAMFILES")) if folder
    ]
    studios = [studio for folder in program_files for studio in folder.glob("Microsoft Visual Studio/*/*")]
    for folder in program_files[:1]:
        vswhere = folder / "Microsoft Visual Studio/Installer/vswhere.exe"
        answer = ask(vswhere, "-products", "*", "-property", "installationPath", "-utf8")
        studios += map(Path, answer.text.splitlines() if answer.ok else [])
    return list(dict.fromkeys(studios))


def developer_environment(compiler: HostCompiler) -> dict[str, str]:
    """The variables that a developer prompt for this compiler would add or change."""
    if not compiler.studio:
        return {}
    script = ["vcvarsall.bat", _processor(), f"-vcvars_ver=14.{compiler.version[1]}"]
    folder = compiler.studio / "VC/Auxiliary/Build"
    answer = ask("cmd", "/d", "/c", "chcp", "65001", "&&", *script, "&&", "set", folder=folder, time_limit=60)
    pairs = re.findall(r"^([^=\s]+)=(.*?)\r?$", answer.text if answer.ok else "", re.MULTILINE)
    changed = {name.upper(): value for name, value in pairs if os.environ.get(name) != value}
    return {name: value for name, value in changed.items() if name not in _SET_BY_THE_ASKING}
