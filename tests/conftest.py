"""Real tools for the tests. `.ci/install-tools` fills the folder that BLACKWELL_BUILD_TEST_TOOLS names."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.projects import script
from support.tools import ROOT, installed_tool, run_cli, wheel_program

_SETTINGS_THAT_STEER_BUILDS = (
    "CUDAARCHS",
    "CUDACXX",
    "CUDAHOSTCXX",
    "NVCC_CCBIN",
    "CUDAFLAGS",
    "CMAKE_ARGS",
    "TORCH_CUDA_ARCH_LIST",
)


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    os.environ["BLACKWELL_BUILD_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    for name in (*_SETTINGS_THAT_STEER_BUILDS, "GITHUB_ACTIONS"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def _children_hear_signals():
    """`nohup` and a script's `&` ignore signals, which children would inherit. A handler they do not."""
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP") and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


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


@pytest.fixture(scope="session")
def pretend(tmp_path_factory):
    """Gives the environment in which a stand-in driver shows these GPUs, and nvidia-smi shows nothing."""
    if sys.platform != "linux" or Path("/usr/lib/wsl/lib").exists():
        pytest.skip("the stand-in driver needs Linux's library search, outside WSL")
    folder = tmp_path_factory.mktemp("driver")
    source = ROOT / "tests/support/stand_in_driver.c"
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"], check=True)
    shutil.copy(folder / "libcuda.so.1", folder / "libnvidia-ml.so.1")
    (folder / "libcublas.so.13").symlink_to("libcuda.so.1")
    script(folder / "nvidia-smi", "exit 9")

    def environment(*gpus, driver="595.10,13050", **more):
        return {
            "LD_LIBRARY_PATH": folder,
            "PATH": f"{folder}:{os.environ['PATH']}",
            "CUDA_VISIBLE_DEVICES": None,
            "CUDA_DEVICE_ORDER": None,
            "STAND_IN_GPUS": "".join(f"{gpu};" for gpu in gpus),
            "STAND_IN_DRIVER": driver,
            **more,
        }

    return environment
