"""What a self-test finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    family: str
    path: str
    """One of native, hopper, portable, twin and quantiser."""
    case: str
    passed: bool
    nmse: float | None
    """None where the comparison is exact, or the error is not a finite number."""
    detail: str


@dataclass(frozen=True)
class DeviceResult:
    status: Literal["passed", "failed", "not-run"]
    device_name: str
    compute_capability: str
    checks: tuple[Check, ...]
    problem: str | None
    """Why the self-test did not start or did not finish. Failed checks speak for themselves."""
    cuda_error: str | None
    """The CUDA error behind the problem, such as "cudaErrorNoKernelImageForDevice"."""
