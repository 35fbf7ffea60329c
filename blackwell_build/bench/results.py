"""What `bench` measures, and how each time stands to the GPU's limits."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Ceilings:
    memory_gb_per_s: float
    tensor_tflop_per_s: dict[str, float]
    """For each path, the rate of its matrix instruction alone."""


@dataclass(frozen=True)
class Timing:
    m: int
    n: int
    k: int
    path: str
    """The path that was asked for."""
    kernel_path: str
    """The path of the kernel that ran: few tokens on native weights take a portable one."""
    kernel: str
    microseconds: float
    gb_per_s: float
    tflop_per_s: float
    bound: Literal["memory", "tensor"]
    fraction_of_ceiling: float


@dataclass(frozen=True)
class Bench:
    family: str
    ceilings: Ceilings
    timings: tuple[Timing, ...]


def judge(
    shape: tuple[int, int, int],
    path: str,
    kernel_path: str,
    kernel: str,
    microseconds: float,
    ceilings: Ceilings,
    moved_bytes: int,
) -> Timing:
    """`moved_bytes` counts the weights, x and Y once each, as their formats store them."""
    m, n, k = shape
    gb_per_s = moved_bytes / microseconds / 1e3
    tflop_per_s = 2 * m * n * k / microseconds / 1e6
    memory = gb_per_s / ceilings.memory_gb_per_s
    tensor = tflop_per_s / ceilings.tensor_tflop_per_s[kernel_path]
    bound: Literal["memory", "tensor"] = "memory" if memory >= tensor else "tensor"
    return Timing(
        *shape, path, kernel_path, kernel, microseconds, gb_per_s, tflop_per_s, bound, max(memory, tensor)
    )
