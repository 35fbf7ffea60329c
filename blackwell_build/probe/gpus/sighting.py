from typing import NamedTuple

from blackwell_build.machine import Driver, Gpu

WSL_LIBRARIES = "/usr/lib/wsl/lib"
# Opening a driver that is not kept loaded takes seconds for each GPU.
START_TIME_LIMIT = 10.0


class Sighting(NamedTuple):
    """What one source saw. `problem` is its own complaint."""

    gpus: tuple[Gpu, ...] = ()
    driver: Driver | None = None
    problem: str = ""


def cuda_version(encoded: int) -> tuple[int, int]:
    return encoded // 1000, encoded % 1000 // 10


def bus_address(text: str) -> str:
    """One spelling for 00000000:0A:00.0 and 0000:0a:00.0."""
    return text.lower()[-12:]
