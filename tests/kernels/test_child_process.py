"""Whatever the library does to the child, the caller gets a result."""

import os
import shutil
import subprocess
import sys

import pytest

from blackwell_build.selftest import run_selftest
from support.tools import ROOT

STAND_IN = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "blackwell_kernels.h"
const char* bwk_last_error(void) { return "it went wrong"; }
const char* bwk_last_cuda_error(void) { return CUDA_ERROR; }
bwk_status bwk_describe_device(int32_t ordinal, bwk_device* device) {
  strcpy(device->name, "Stand-in");
  device->major = 12, device->minor = ordinal;
  return FOUND ? BWK_OK : BWK_CUDA_ERROR;
}
bwk_status bwk_set_device(int32_t ordinal) { THEN; }
"""


@pytest.fixture
def selftest(tmp_path):
    if sys.platform == "win32" or not shutil.which("cc"):
        pytest.skip("needs a POSIX C compiler")

    def run(then="return BWK_CUDA_ERROR", *, found=True, cuda_error="", families=("mxfp4",), time_limit=60):
        macros = [f"-DTHEN={then}", f"-DFOUND={found:d}", f'-DCUDA_ERROR="{cuda_error}"']
        library = tmp_path / "stand in.so"
        command = [
            "cc",
            "-shared",
            "-fPIC",
            f"-I{ROOT / 'kernels/include'}",
            *macros,
            "-xc",
            "-",
            "-o",
            library,
        ]
        subprocess.run(command, input=STAND_IN, text=True, check=True)
        return run_selftest(library, families, device=1, time_limit=time_limit)

    return run


def test_a_crash_fails_and_keeps_what_was_known(selftest, capfd):
    result = selftest('fputs("last words", stderr); abort()')
    assert (result.status, result.device_name, result.compute_capability) == ("failed", "Stand-in", "12.1")
    assert "signal 6" in result.problem
    assert "last words" in result.problem
    assert capfd.readouterr() == ("", "")


def test_a_hang_fails_and_the_child_is_gone(selftest, tmp_path):
    pid_file = tmp_path / "pid"
    hang = f'FILE* f = fopen("{pid_file}", "w"); fprintf(f, "%d", getpid()); fclose(f); for (;;) pause()'
    result = selftest(hang, time_limit=6)
    assert (result.status, result.problem) == ("failed", "the self-test was stopped after 6 s")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)


@pytest.mark.parametrize("garbage", ["\\xff rubbish", "[1]", '{\\"check\\": {\\"passed\\": true}}'])
def test_garbage_fails(selftest, garbage):
    result = selftest(f'puts("{garbage}"); exit(0)')
    assert result.status == "failed"
    assert "unreadable" in result.problem


def test_a_silent_exit_is_not_a_pass(selftest):
    result = selftest("exit(0)")
    assert (result.status, result.problem) == ("failed", "the self-test ended without a verdict")


def test_checking_nothing_is_not_a_pass(selftest):
    result = selftest("return BWK_OK", families=())
    assert (result.status, result.problem) == ("failed", "the self-test had nothing to check")


@pytest.mark.parametrize(
    ("found", "cuda_error", "status"),
    [
        (False, "cudaErrorNoDevice", "not-run"),
        (False, "cudaErrorInsufficientDriver", "not-run"),
        (False, "cudaErrorUnknown", "failed"),
        (True, "cudaErrorNoDevice", "failed"),
        (True, "cudaErrorNoKernelImageForDevice", "failed"),
    ],
)
def test_only_a_missing_device_or_driver_is_not_run(selftest, found, cuda_error, status):
    result = selftest(found=found, cuda_error=cuda_error)
    assert (result.status, result.cuda_error, result.problem) == (status, cuda_error, "it went wrong")


def test_a_file_that_is_no_library_fails(tmp_path):
    (tmp_path / "empty.so").touch()
    result = run_selftest(tmp_path / "empty.so", ["mxfp4"], device=0)
    assert result.status == "failed"
    assert "empty.so" in result.problem


def test_the_caller_does_not_pay_for_numpy():
    code = "import sys, blackwell_build.selftest; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
