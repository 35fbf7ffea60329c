"""Reads from a toolkit's own files whether it is whole, of one version, and what it tolerates."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from blackwell_build.arch.releases import parse_version
from blackwell_build.machine import CompilerFamily, Toolkit
from blackwell_build.probe.asking import read_text

_PROGRAM = ".exe" if sys.platform == "win32" else ""
_RUNTIME = "cudart_static.lib" if sys.platform == "win32" else "libcudart_static.a"
# In a conda prefix, only the first holds CUDA's libraries alone.
_LIBRARY_FOLDERS = ("targets/*/lib", "lib64", "lib", "lib/x64", "lib/arm64", "lib/*-gnu")
_DEBIAN_ROOT = "nvidia-cuda-toolkit"
_GLIBC_THAT_DECLARES = {"cospi": (2, 41), "rsqrt": (2, 42)}


def is_wheel_root(root: Path) -> bool:
    return root.parent.name == "nvidia" and bool(re.fullmatch(r"cu\d+", root.name))


def with_files(toolkit: Toolkit) -> Toolkit:
    root = toolkit.root
    # Debian spreads its toolkit over /usr.
    prefix = root.parents[1] if root.name == _DEBIAN_ROOT else root
    include_dir = _folder_with(prefix, "cuda_runtime.h", "include", "targets/*/include")
    library_dir = _folder_with(prefix, _RUNTIME, *_LIBRARY_FOLDERS)
    headers = include_dir or prefix / "include"
    host_config = read_text(headers / "crt/host_config.h")
    parts = {
        "cuda_runtime.h": include_dir,
        "crt/host_config.h": host_config,
        "nv/target": toolkit.version < (12,) or _folder_with(headers, "nv/target", "", "cccl", "targets/*"),
        "cicc": _folder_with(root, f"cicc{_PROGRAM}", "nvvm/bin", "bin", "../nvvm/bin"),
        _RUNTIME: library_dir,
    }
    return replace(
        toolkit,
        include_dir=include_dir,
        library_dir=library_dir,
        from_wheels=is_wheel_root(root),
        # CMake's `-T cuda=FOLDER` reads these, so they need not be installed into Visual Studio.
        has_msbuild_files=(root / "extras/visual_studio_integration/MSBuildExtensions").is_dir(),
        missing_parts=tuple(name for name, found in parts.items() if not found),
        mismatched_parts=_mismatched_parts(toolkit, headers),
        host_levels=_host_levels(host_config),
        glibc_clashes=_glibc_clashes(headers),
    )


def _folder_with(root: Path, name: str, *patterns: str) -> Path | None:
    for pattern in patterns:
        for folder in sorted(root.glob(pattern)) if "*" in pattern else [root / pattern]:
            if (folder / name).exists():
                return folder
    return None


def _mismatched_parts(toolkit: Toolkit, headers: Path) -> tuple[str, ...]:
    releases: dict[str, tuple[int, ...]] = {}
    if is_wheel_root(toolkit.root):
        for record in toolkit.root.parents[1].glob("nvidia_*.dist-info"):
            if match := re.match(
                r"(nvidia_nvvm|nvidia_cuda_crt|nvidia_cuda_runtime)-(\d+\.\d+)\.", record.name
            ):
                releases[match[1].replace("_", "-")] = parse_version(match[2])
    elif match := re.search(r"#define CUDART_VERSION\s+(\d+)", read_text(headers / "cuda_runtime_api.h")):
        releases["the runtime's headers"] = (int(match[1]) // 1000, int(match[1]) % 1000 // 10)
    return tuple(
        f"{part} {major}.{minor}"
        for part, (major, minor) in sorted(releases.items())
        if (major, minor) != toolkit.version[:2]
    )


def _host_levels(host_config: str) -> dict[CompilerFamily, range]:
    levels: dict[CompilerFamily, range] = {}
    if newest := re.search(r"^#if __GNUC__ > (\d+)", host_config, re.MULTILINE):
        levels["gcc"] = range(int(newest[1]) + 1)
    # The check for x86 and Arm hosts follows that for other clang-based compilers.
    if refused := re.findall(r"^#if \(__clang_major__ >= +(\d+)\)", host_config, re.MULTILINE):
        levels["clang"] = range(int(refused[-1]))
    if bounds := re.search(r"^#if _MSC_VER < (\d+) \|\| _MSC_VER >= (\d+)", host_config, re.MULTILINE):
        levels["msvc"] = range(int(bounds[1]), int(bounds[2]))
    return levels


def glibc_version() -> tuple[int, ...]:
    if sys.platform != "linux" or "CS_GNU_LIBC_VERSION" not in os.confstr_names:
        return ()
    match = re.search(r"\d+\.\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")
    return parse_version(match[0]) if match else ()


def _glibc_clashes(headers: Path) -> tuple[str, ...]:
    """Functions that glibc declares noexcept and the toolkit does not. Distributions patch some toolkits."""
    declared = [name for name, since in _GLIBC_THAT_DECLARES.items() if glibc_version() >= since]
    math_functions = read_text(headers / "crt/math_functions.h") if declared else ""
    return tuple(name for name in declared if f" {name}(double x);" in math_functions)
