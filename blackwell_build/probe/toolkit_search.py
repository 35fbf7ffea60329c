"""Every place where an nvcc may be installed. Choosing among them is the resolver's job."""

import glob
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from blackwell_build.probe.asking import read_text

NVCC = "nvcc.exe" if sys.platform == "win32" else "nvcc"
HOME_VARIABLES = ("CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH")
# Where a build looks when nobody names a compiler.
DEFAULT_ORIGINS = ("PATH", *HOME_VARIABLES)

_SYSTEM_FOLDERS = (
    ("system", "usr/local/cuda*/bin"),
    ("system", "opt/cuda*/bin"),
    ("distribution", "usr/bin"),
    ("distribution", "usr/lib/cuda/bin"),
    ("HPC SDK", "opt/nvidia/hpc_sdk/*/*/cuda/*/bin"),
)


def find_nvccs(environment: Mapping[str, str], root: Path = Path("/")) -> Iterator[tuple[Path, str]]:
    """Each nvcc with where it was found, in the order that builds search."""
    for origin, folder in _folders(environment, root):
        if os.path.isfile(folder / NVCC):  # noqa: PTH113 (unlike pathlib's, silent on a forbidden folder)
            yield (folder / NVCC).absolute(), origin


def _folders(environment: Mapping[str, str], root: Path) -> Iterator[tuple[str, Path]]:
    for folder in filter(None, environment.get("PATH", "").split(os.pathsep)):
        yield "PATH", Path(folder.strip('"'))
    versioned = sorted(name for name in environment if name.upper().startswith("CUDA_PATH_V"))
    for variable in (*HOME_VARIABLES, *versioned):
        if home := environment.get(variable):
            yield variable, Path(home.strip('"'), "bin")

    for origin, pattern in _SYSTEM_FOLDERS:
        yield from _matching(origin, root, pattern)
    if hpc_sdk := environment.get("NVHPC_ROOT"):
        yield from _matching("HPC SDK", hpc_sdk, "cuda/*/bin")
    if program_files := environment.get("PROGRAMFILES"):
        yield from _matching("Program Files", program_files, "NVIDIA GPU Computing Toolkit/CUDA/v*/bin")

    conda_environments = read_text(Path(os.path.expanduser("~/.conda/environments.txt")))  # noqa: PTH111
    for prefix in filter(None, [environment.get("CONDA_PREFIX"), *conda_environments.splitlines()]):
        yield "conda", Path(prefix, "Library/bin" if sys.platform == "win32" else "bin")

    for packages in filter(None, sys.path):
        yield from _matching("wheels", packages, "nvidia/cu*/bin")
    # The active environment is another one when this tool was installed by pipx or uv.
    for prefix in filter(None, map(environment.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))):
        packages = "Lib/site-packages" if sys.platform == "win32" else "lib/python*/site-packages"
        yield from _matching("wheels", prefix, f"{packages}/nvidia/cu*/bin")


def _matching(origin: str, parent: str | Path, pattern: str) -> Iterator[tuple[str, Path]]:
    for found in sorted(glob.glob(pattern, root_dir=parent)):  # noqa: PTH207 (silent on a forbidden folder)
        yield origin, Path(parent, found)
