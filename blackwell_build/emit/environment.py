"""A plan as the environment of any build."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence

from blackwell_build.arch import Image
from blackwell_build.arch.spelling import cmake_list, is_failed_probe
from blackwell_build.emit.cmake_variables import definitions, toolchain_variables
from blackwell_build.emit.tools import Tools

LIST_VARIABLES = {
    "torch": "TORCH_CUDA_ARCH_LIST",
    "flashinfer": "FLASHINFER_CUDA_ARCH_LIST",
    "cupy": "CUPY_NVCC_GENERATE_CODE",
    "candle": "CUDA_COMPUTE_CAP",
}


def _joined(words: Sequence[str]) -> str:
    """Many readers only split at spaces, so quotes are kept for the words that cannot do without."""
    return " ".join(shlex.quote(word) if re.search(r"""[\s'"\\]""", word) else word for word in words)


def build_environment(
    cmake_images: Sequence[Image], lists: Mapping[str, str], tools: Tools, current: Mapping[str, str]
) -> dict[str, str]:
    """The variables to change. Lists of flags and folders keep the user's own values."""

    def appended(name: str, words: Sequence[str]) -> dict[str, str]:
        return {name: f"{current.get(name, '')} {_joined(words)}".strip()} if words else {}

    def prepended(name: str, folder: object) -> dict[str, str]:
        rest = tools.environment.get(name) or current.get(name)
        return {name: os.pathsep.join(filter(None, [str(folder), rest]))}

    cmake = {"CMAKE_CUDA_ARCHITECTURES": cmake_list(cmake_images), **toolchain_variables(tools)}
    if is_failed_probe(current.get("CMAKE_ARGS", "")):
        kept = [word for word in shlex.split(current["CMAKE_ARGS"]) if not is_failed_probe(word)]
        current = {**current, "CMAKE_ARGS": _joined(kept)}
    changes = {
        **tools.environment,
        "CUDAARCHS": cmake_list(cmake_images),
        **{LIST_VARIABLES[spelling]: value for spelling, value in lists.items()},
        "CUDACXX": str(tools.nvcc),
        **dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"), str(tools.root)),
        **prepended("PATH", tools.programs),
        # A -D beats a project's default and an existing cache, which CUDAARCHS does not. The last one wins.
        **appended("CMAKE_ARGS", definitions(cmake)),
        **appended("LDFLAGS", [f"-Wl,{flag}" for flag in tools.linker_flags]),
        **appended("NVCC_APPEND_FLAGS", tools.cuda_flags),
        # Both key a wheel that they built by its source alone.
        "PIP_NO_CACHE_DIR": "1",
        "UV_NO_CACHE": "1",
    }
    if tools.host_compiler:
        changes |= dict.fromkeys(("CUDAHOSTCXX", "NVCC_CCBIN"), str(tools.host_compiler))
    return changes
