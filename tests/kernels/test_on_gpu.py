"""The self-test on a real GPU: it passes sound kernels and fails each planted fault."""

import shutil
import subprocess
import sys

import pytest

from blackwell_build.kernel_families import expected_path
from blackwell_build.selftest import run_selftest
from support.tools import ROOT, cli_environment

# For each fault: the edit that plants it, and the paths whose checks must fail.
FAULTS = {
    "swapped nibbles in the weights": (
        ("mxfp4/repack.cuh", "bytes[k / 2] >> k % 2 * 4", "bytes[k / 2] >> (k + 1) % 2 * 4"),
        {"portable", "twin"},
    ),
    "swapped nibbles in the quantiser": (
        ("mxfp4/quantize.cuh", "<< k % 8 * 4", "<< (k % 8 ^ 1) * 4"),
        {"quantiser"},
    ),
    "wrong scale lane": (
        ("mxfp4/fp4_math.cuh", "lane_index() % 2 * 8", "lane_index() / 2 % 2 * 8"),
        {"twin"},
    ),
    "swapped scale rows": (
        ("mxfp4/bf16_weights.cuh", "half ? scales_.y : scales_.x", "half ? scales_.x : scales_.y"),
        {"portable"},
    ),
    "missing tail of K": (
        ("mxfp4/repack.cuh", "index >= blocks)", "index >= blocks / kStepBlocks * kStepBlocks)"),
        {"portable", "twin"},
    ),
    "missing tail of N": (
        ("common/epilogue.cuh", "row >= y.columns", "row + 1 >= y.columns"),
        {"portable", "twin"},
    ),
    "store past the last token": (
        ("common/epilogue.cuh", "offset >= y.rows - token", "offset > y.rows - token"),
        {"portable", "twin"},
    ),
}


HOPPER_FAULTS = {
    "wrong rotation of the codes": ("mxfp4/codes.cuh", "(bits, bits, 3 * i)", "(bits, bits, 3 * (i % 2))"),
    "a part of K left out": ("common/hopper/merge.cuh", "int part = 0; part", "int part = 1; part"),
}


def selftest(library):
    return run_selftest(library, ["mxfp4"], device=0)


def failing_paths(result):
    return {check.path for check in result.checks if not check.passed}


def assert_passed(result):
    assert result.status == "passed", (result.problem, [check for check in result.checks if not check.passed])


@pytest.fixture
def twin_target(gpu_target):
    if gpu_target == "75":
        pytest.skip("the twin needs sm_80")
    return f"{gpu_target}-real"


def test_every_fault_can_still_be_planted():
    """This needs no GPU, so a change that strands an edit is seen wherever the tests run."""
    for name, old, _ in [*(edit for edit, _ in FAULTS.values()), *HOPPER_FAULTS.values()]:
        assert (ROOT / "kernels" / name).read_text().count(old) == 1, (name, old)


def test_every_path_of_this_gpu_passes(gpu_library, gpu_target):
    result = selftest(gpu_library)
    assert_passed(result)
    expected = {expected_path("mxfp4", gpu_target), "portable", "quantiser"}
    assert {check.path for check in result.checks} == expected | ({"twin"} if gpu_target != "75" else set())


def test_turing_code_passes_when_the_driver_compiles_it(build_library, gpu_target):
    result = selftest(build_library("75-virtual"))
    assert_passed(result)
    assert {check.path for check in result.checks} == {"portable", "quantiser"}


def test_the_native_path_is_dispatched_and_compared_with_the_twin(build_library, twin_target):
    """Any GPU can play a 12.x one, if its build claims the instruction and uses the twin for it."""
    result = selftest(
        build_library(
            twin_target,
            ("common/features.cuh", "#if defined(__CUDA_ARCH_FEAT_SM120_ALL)", "#if defined(__CUDA_ARCH__)"),
            ("mxfp4/native.cu", "ptx::mma_mxfp4_k64", "twin::mma_mxfp4_k64"),
        )
    )
    assert_passed(result)
    assert any(check.path == "native" and "against the twin" in check.case for check in result.checks)


def test_code_for_another_gpu_fails_by_name(build_library, gpu_target):
    result = selftest(build_library("80-real" if gpu_target == "75" else "75-real"))
    assert (result.status, result.cuda_error) == ("failed", "cudaErrorNoKernelImageForDevice")


def test_a_device_that_is_not_there_is_not_run(gpu_library):
    assert run_selftest(gpu_library, ["mxfp4"], device=999).status == "not-run"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails(build_library, twin_target, fault):
    edit, paths = FAULTS[fault]
    result = selftest(build_library(twin_target, edit))
    assert result.status == "failed"
    assert paths <= failing_paths(result)


@pytest.mark.parametrize("fault", HOPPER_FAULTS)
def test_a_fault_planted_in_the_hopper_path_fails(build_library, gpu_target, fault):
    if gpu_target != "90a":
        pytest.skip("needs a Hopper GPU")
    assert failing_paths(selftest(build_library("90a-real", HOPPER_FAULTS[fault]))) == {"hopper"}


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_compute_sanitizer_is_clean(gpu_library, tool):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("needs compute-sanitizer")
    child = [sys.executable, "-m", "blackwell_build.selftest.child", gpu_library, "0", "mxfp4"]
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
