"""The self-test on a real GPU: it passes sound kernels."""

import shutil
import subprocess
import sys

import pytest

from blackwell_build.kernel_families import FAMILIES, expected_path
from blackwell_build.selftest import run_selftest
from support.tools import cli_environment

FP4 = ("mxfp4", "nvfp4")


def selftest(library, families=FAMILIES):
    return run_selftest(library, list(families), device=0)


def paths_of(result, family):
    return {check.path for check in result.checks if check.family == family}


def assert_passed(result):
    assert result.status == "passed", (result.problem, [check for check in result.checks if not check.passed])


def test_every_path_of_this_gpu_passes(gpu_library, gpu_target):
    result = selftest(gpu_library)
    assert_passed(result)
    fp4_only = {"quantiser"} | ({"twin"} if gpu_target != "75" else set())
    for family in FAMILIES:
        expected = {expected_path(family, gpu_target), "portable"}
        assert paths_of(result, family) == expected | (fp4_only if family in FP4 else set())


@pytest.mark.parametrize("target", ["75", "80"])
def test_older_gpus_code_passes_when_the_driver_compiles_it(build_library, gpu_target, target):
    if int(target) > int(gpu_target.rstrip("a")):
        pytest.skip("this GPU is older still")
    result = selftest(build_library(f"{target}-virtual"))
    assert_passed(result)
    assert all("portable" in paths_of(result, family) for family in FAMILIES)


def test_the_native_path_is_dispatched_and_compared_with_the_twin(build_library, twin_target):
    """Any GPU can play a 12.x one, if its build claims the instruction and uses the twin for it."""
    result = selftest(
        build_library(
            twin_target,
            ("common/features.cuh", "#if defined(__CUDA_ARCH_FEAT_SM120_ALL)", "#if defined(__CUDA_ARCH__)"),
            ("fp4/native.cuh", "ptx::mma_mxfp4_k64", "twin::mma_k64<32>"),
            ("fp4/native.cuh", "ptx::mma_nvfp4_k64", "twin::mma_k64<16>"),
            families=FP4,
        ),
        FP4,
    )
    assert_passed(result)
    compared = [
        check for check in result.checks if check.path == "native" and "against the twin" in check.case
    ]
    assert {check.family for check in compared} == set(FP4)


def test_code_for_another_gpu_fails_by_name(build_library, gpu_target):
    result = selftest(
        build_library("80-real" if gpu_target == "75" else "75-real", families=["int8"]), ["int8"]
    )
    assert (result.status, result.cuda_error) == ("failed", "cudaErrorNoKernelImageForDevice")


def test_a_device_that_is_not_there_is_not_run(gpu_library):
    assert run_selftest(gpu_library, ["mxfp4"], device=999).status == "not-run"


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_compute_sanitizer_is_clean(gpu_library, tool, family):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("needs compute-sanitizer")
    child = [sys.executable, "-m", "blackwell_build.selftest.child", gpu_library, "0", family]
    done = subprocess.run(
        [sanitizer, "--tool", tool, "--error-exitcode", "9", *child],
        env=cli_environment(),
        capture_output=True,
        text=True,
        timeout=600,
    )
    reports = "\n".join(line for line in done.stdout.splitlines() if line.startswith("="))
    assert done.returncode == 0, reports[:4000]
    assert '"finished": true' in done.stdout
    assert '"passed": false' not in done.stdout
