"""Real tools for the tests. `.ci/install-tools` fills the folder that BLACKWELL_BUILD_TEST_TOOLS names."""

import os
import shutil
from pathlib import Path

import pytest

from support.tools import installed_tool, run_cli, wheel_program

_SETTINGS_THAT_STEER_BUILDS = ("CUDAARCHS", "CUDACXX", "CUDAFLAGS", "CMAKE_ARGS", "TORCH_CUDA_ARCH_LIST")


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    os.environ["BLACKWELL_BUILD_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    for name in _SETTINGS_THAT_STEER_BUILDS:
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def nvcc():
    """The machine's own nvcc, or else the one from the `nvcc` extra."""
    found = shutil.which("nvcc") or wheel_program("nvcc")
    if not found:
        pytest.skip("needs nvcc: install the nvcc extra")
    return Path(found)


@pytest.fixture(scope="session")
def cuobjdump():
    found = wheel_program("cuobjdump") or shutil.which("cuobjdump")
    if not found:
        pytest.skip("needs cuobjdump")
    return Path(found)


@pytest.fixture(scope="session")
def toolkit_named():
    """Gives the nvcc of "12.4", "12.8", "12.9", "13.0" or "newest"."""
    return lambda name: installed_tool(f"cuda-{name}", "bin/nvcc", "nvidia/cu*/bin/nvcc")


@pytest.fixture(scope="session")
def cmake_named():
    """Gives the cmake of "3.22", "3.28", "4.0.0" or "newest"."""
    return lambda name: installed_tool(f"cmake-{name}", "cmake/data/bin/cmake")


@pytest.fixture(scope="session")
def cli():
    return run_cli
