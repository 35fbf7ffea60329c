"""Starts the child and reads its records. A bad kernel may crash or hang it, but not the caller."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from blackwell_build.selftest.results import Check, DeviceResult

# Finding the device fails with one of these when there is nothing to test on.
_NO_USABLE_DEVICE = frozenset(
    {
        "cudaErrorCompatNotSupportedOnDevice",
        "cudaErrorInsufficientDriver",
        "cudaErrorInvalidDevice",
        "cudaErrorNoDevice",
        "cudaErrorStubLibrary",
        "cudaErrorSystemDriverMismatch",
    }
)


def run_selftest(
    library: Path, families: Sequence[str], *, device: int, time_limit: float = 120
) -> DeviceResult:
    """Tests every path of the families that the GPU with this CUDA ordinal loads from the library."""
    command = [sys.executable, "-P", "-m", "blackwell_build.selftest.child", str(library), str(device)]
    # The child sees the same modules as this process. Its products are too small to repay BLAS threads.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    try:
        child = subprocess.run(
            [*command, *families],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=time_limit,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        return _failed(_read(expired.stdout or b""), f"the self-test was stopped after {time_limit:g} s")
    result = _read(child.stdout)
    return _failed(result, _describe_exit(child)) if child.returncode else result


def _read(output: bytes) -> DeviceResult:
    result = DeviceResult("failed", "", "", (), "the self-test ended without a verdict", None)
    for line in output.decode(errors="replace").splitlines():
        try:
            result = _apply(result, line)
        except (ValueError, TypeError):
            return _failed(result, f"the self-test wrote something unreadable: {line[:200]!r}")
    return result


def _apply(result: DeviceResult, line: str) -> DeviceResult:
    match json.loads(line):
        case {"device": str(name), "compute_capability": str(capability)}:
            return replace(result, device_name=name, compute_capability=capability)
        case {"check": dict(fields)}:
            return replace(result, checks=(*result.checks, Check(**fields)))
        case {"problem": str(problem), "cuda_error": str() | None as cuda_error}:
            absent = not result.device_name and cuda_error in _NO_USABLE_DEVICE
            return replace(
                result, status="not-run" if absent else "failed", problem=problem, cuda_error=cuda_error
            )
        case {"finished": True} if result.checks:
            passed = all(check.passed for check in result.checks)
            return replace(result, status="passed" if passed else "failed", problem=None)
        case {"finished": True}:
            return _failed(result, "the self-test had nothing to check")
    raise ValueError(line)


def _failed(result: DeviceResult, problem: str) -> DeviceResult:
    return replace(result, status="failed", problem=problem)


def _describe_exit(child: subprocess.CompletedProcess[bytes]) -> str:
    if child.returncode < 0:
        ending = f"was ended by signal {-child.returncode} ({signal.strsignal(-child.returncode)})"
    else:
        ending = f"exited with status {child.returncode}"
    last_lines = child.stderr.decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"the self-test {ending}", *last_lines])
