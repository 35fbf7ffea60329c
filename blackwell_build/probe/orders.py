"""The tools that the user has named, on the command line, in CMake variables or in the environment."""

import re
from collections.abc import Mapping
from pathlib import Path

from blackwell_build.probe.toolkits import ordered_nvcc

_FLAG_VARIABLES = ("NVCC_PREPEND_FLAGS", "CUDAFLAGS", "NVCC_APPEND_FLAGS")


def nvcc_order(
    option: Path | None, variables: Mapping[str, str], environment: Mapping[str, str]
) -> tuple[Path, str] | None:
    orders = {
        "--nvcc": option,
        "CMAKE_CUDA_COMPILER": variables.get("CMAKE_CUDA_COMPILER"),
        "CUDACXX": environment.get("CUDACXX"),
        "CUDAToolkit_ROOT": variables.get("CUDAToolkit_ROOT"),
    }
    for origin, given in orders.items():
        if given:
            return ordered_nvcc(given, origin, environment), origin
    return None


def _nvcc_flags(variables: Mapping[str, str], environment: Mapping[str, str]) -> str:
    return " ".join(
        [variables.get("CMAKE_CUDA_FLAGS", ""), *(environment.get(name, "") for name in _FLAG_VARIABLES)]
    )


def compiler_order(variables: Mapping[str, str], environment: Mapping[str, str]) -> str | None:
    flags = re.findall(
        r"""(?:-ccbin|--compiler-bindir)[= ]+("[^"]+"|\S+)""", _nvcc_flags(variables, environment)
    )
    return (
        variables.get("CMAKE_CUDA_HOST_COMPILER")
        or environment.get("CUDAHOSTCXX")
        or (flags[-1].strip('"') if flags else environment.get("NVCC_CCBIN"))
    )


def allows_any_compiler(variables: Mapping[str, str], environment: Mapping[str, str]) -> bool:
    return "-allow-unsupported-compiler" in _nvcc_flags(variables, environment)
