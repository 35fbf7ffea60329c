"""What this machine adds to a log."""

from pathlib import Path

import pytest

from blackwell_build.arch import Capability, Target
from blackwell_build.machine import CMake, Driver, Gpu, Host, HostCompiler, Machine, Toolkit

_TARGETS = {
    (12, 4): "61 90",
    (12, 8): "61 101 120 120a",
    (12, 9): "61 101 120 120f",
    (13, 0): "110 120 120f",
    (14, 0): "130",
}


def machine(*releases, gpu=None, driver=None, **others):
    toolkits = tuple(
        Toolkit(
            Path(f"/opt/cuda {release[0]}.{release[1]}/bin/nvcc"),
            "PATH",
            version=(*release, 1),
            targets=frozenset(map(Target.parse, _TARGETS[release].split())),
        )
        for release in releases
    )
    gpus = (Gpu("a GPU", Capability.parse(gpu), "nvml"),) if gpu else ()
    return Machine(Host(gpus=gpus, driver=driver and Driver(driver, None)), toolkits, **others)


@pytest.mark.parametrize(
    ("target", "here", "code", "words"),
    [
        ("120", machine((12, 4)), "toolkit-too-old", "nvcc 12.4 predates"),
        ("120", machine((12, 4), driver="570.1"), "toolkit-too-old", "cuda-nvcc=12.9"),
        ("120", machine((12, 4), (13, 0)), "old-nvcc-shadows-new", "cuda 13.0"),
        ("120", machine((12, 4), (13, 0), (12, 9), driver="570.1"), "old-nvcc-shadows-new", "cuda 12.9"),
        ("120f", machine((12, 8)), "toolkit-too-old", "120a-real"),
        ("120f", machine((12, 4)), "toolkit-too-old", "pip install"),
        ("61", machine((13, 0), gpu="12.0"), "arch-dropped", "120a-real"),
        ("61", machine((13, 0), gpu="6.1"), "arch-dropped", "cuda-nvcc=12.9"),
        ("61", machine((13, 0), (12, 9), gpu="6.1"), "arch-dropped", "cuda 12.9"),
        ("101", machine((13, 0)), "arch-renamed", "110a-real"),
        ("110", machine((12, 9)), "arch-renamed", "101a-real"),
        ("110", machine((12, 4)), "toolkit-too-old", "pip install"),
        ("130", machine((13, 0), gpu="12.1"), "arch-invalid", "121a-real"),
        ("130", machine((13, 0), gpu="13.0"), "toolkit-too-old", "newer than this nvcc"),
        ("130", machine((13, 0), (14, 0)), "old-nvcc-shadows-new", "cuda 14.0"),
        ("", machine(cmake=CMake(Path("cmake"), (3, 22, 1))), "cmake-too-old", "3.24"),
        ("", machine(cmake=CMake(Path("cmake"), (3, 28, 3))), "arch-invalid", "empty"),
    ],
)
def test_the_machine_settles_an_unsupported_architecture(explain, target, here, code, words):
    (finding,) = explain(f"nvcc fatal   : Unsupported gpu architecture 'compute_{target}'", here)
    assert finding.code == code
    assert words in finding.message + finding.fix
    assert "Either" not in finding.message


@pytest.mark.parametrize(
    ("name", "here", "code", "words"),
    [
        ("plain120_block_scale", machine(gpu="12.1"), "plain-target-needs-suffix", "120a-real;121a-real"),
        ("block_scale_on_100a", machine(gpu="12.0"), "feature-not-on-this-gpu", "=120a-real"),
        ("windows_native_old_driver", machine(gpu="12.0", driver="576.88"), "native-without-gpu", "too old"),
        ("native_no_gpu_silent_sm75", machine(gpu="12.0", driver="580.1"), "native-without-gpu", "hidden"),
        ("no_kernel_image", machine(gpu="10.3"), "binary-lacks-arch", "103a-real"),
        ("no_nvcc_cmake", machine((12, 9)), "nvcc-missing", "cuda 12.9"),
        (
            "runtime_no_driver",
            machine((13, 0), (12, 9), driver="570.1"),
            "driver-older-than-runtime",
            "cuda 12.9",
        ),
        (
            "unsupported_gcc",
            machine(other_compilers=(HostCompiler(Path("g++-13"), "gcc", (13, 2)),)),
            "host-compiler-too-new",
            "g++-13",
        ),
    ],
)
def test_the_fix_suits_the_machine(explain, sample, name, here, code, words):
    (finding,) = explain(sample(name), here)
    assert finding.code == code
    assert words in finding.message + finding.fix


def test_the_list_in_the_log_is_never_prescribed(explain, sample):
    log = "-- CMAKE_CUDA_ARCHITECTURES=120a-real\n" + sample("ptx_unsupported_toolchain")
    (finding,) = explain(log, machine(gpu="12.0"))
    assert "already" in finding.fix and len(finding.fix.splitlines()) == 1
