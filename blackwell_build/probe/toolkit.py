"""Asks one nvcc what it is and what it accepts."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from blackwell_build.arch import Target
from blackwell_build.arch.releases import parse_version
from blackwell_build.machine import Toolkit
from blackwell_build.probe.asking import Background, ask
from blackwell_build.probe.toolkit_files import is_wheel_root, with_files


def usable_path(nvcc: Path) -> Path:
    """nvcc reads nvcc.profile beside the name it was called by, so a lone link to it cannot compile."""
    real = Path(os.path.realpath(nvcc))
    if real.stem != "nvcc":
        return nvcc  # A launcher, such as ccache, standing in for nvcc.
    return nvcc if _has_profile(nvcc) and not is_wheel_root(real.parents[1]) else real


def probe_toolkit(nvcc: Path, origin: str) -> Toolkit:
    help_text = Background(lambda: ask(nvcc, "--help").text)
    answer = ask(nvcc, "--version")
    version = re.search(r"release \d+\.\d+, V(\d+\.\d+\.\d+)", answer.text)
    if not version:
        said = answer.text.strip().partition("\n")[0][:200] or "nothing"
        return Toolkit(nvcc, origin, problem=f"--version gave: {said}")
    # Unlike --list-gpu-code, the help shows which suffixes are accepted.
    targets = frozenset(map(Target.parse, re.findall(r"'sm_([1-9]\d\d?[af]?)'", help_text.result())))
    if not targets:
        return Toolkit(nvcc, origin, problem="--help lists no GPU targets")
    toolkit = Toolkit(nvcc, origin, version=parse_version(version[1]), targets=targets)
    return with_files(replace(toolkit, root=_program_folder(nvcc).parent))


def _has_profile(nvcc: Path) -> bool:
    return nvcc.with_name("nvcc.profile").exists()


def _program_folder(nvcc: Path) -> Path:
    if not _has_profile(nvcc) and sys.platform != "win32":
        # A wrapper: the real nvcc names its folder before it rejects the input.
        here = re.search(r"^#\$ _HERE_=(.+)$", ask(nvcc, "-v", "no-such-input").text, re.MULTILINE)
        if here:
            return Path(os.path.realpath(here[1]))
    return Path(os.path.realpath(nvcc)).parent
