import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from blackwell_build.kernel_families import FAMILIES
from support.tools import ROOT

_CAPABILITY_ATTRIBUTES = (75, 76)


def _python_tool(name):
    return shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)


@pytest.fixture(scope="session")
def cmake_build(tmp_path_factory, nvcc):
    """Configures and builds a CMake project. Gives the build folder and what the build printed."""

    def build(source, architectures, *settings, compiler=nvcc, cmake=None):
        folder = tmp_path_factory.mktemp("kernels")
        cmake = cmake or _python_tool("cmake")
        configure = [
            *(cmake, "-S", source, "-B", folder, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"),
            f"-DCMAKE_MAKE_PROGRAM={_python_tool('ninja')}",
            f"-DCMAKE_CUDA_COMPILER={compiler}",
            f"-DCMAKE_CUDA_ARCHITECTURES={architectures}",
            # Some of NVIDIA's wheels look for their libraries in lib64.
            f'-DCMAKE_CUDA_FLAGS=-Xptxas=-v -L"{compiler.parents[1] / "lib"}"',
            *settings,
        ]
        for command in (configure, [cmake, "--build", folder]):
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            assert done.returncode == 0, done.stdout
        return folder, done.stdout

    return build


@pytest.fixture(scope="session")
def build_library(cmake_build, tmp_path_factory):
    """Builds the kernels, or a copy of them with each (file, old, new) edit made. Gives the library."""

    def build(architectures, *edits, families=FAMILIES):
        source = shutil.copytree(ROOT / "kernels", tmp_path_factory.mktemp("source") / "kernels")
        for name, old, new in edits:
            text = (source / name).read_text()
            assert old in text, f"{name} no longer holds {old!r}"
            (source / name).write_text(text.replace(old, new))
        folder, _ = cmake_build(source, architectures, f"-DBLACKWELL_BUILD_KERNELS={';'.join(families)}")
        return next(folder.glob("*blackwell_kernels.[sd][ol]*"))

    return build


@pytest.fixture(scope="session")
def gpu_target():
    """The best target for the first GPU, such as "90a"."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        pytest.skip("needs a GPU: there is no driver")
    major, minor = ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0):
        pytest.skip("needs a GPU: the driver finds none")
    for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        assert driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, 0) == 0
    return f"{major.value}{minor.value}{'a' if major.value >= 9 else ''}"


@pytest.fixture(scope="session")
def gpu_library(build_library, gpu_target):
    return build_library(f"{gpu_target}-real")


@pytest.fixture
def twin_target(gpu_target):
    if gpu_target == "75":
        pytest.skip("the twin needs sm_80")
    return f"{gpu_target}-real"
