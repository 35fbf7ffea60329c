import ctypes
import os
import sys
from contextlib import suppress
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


def driver_library(on_linux: str, on_windows: str) -> ctypes.CDLL | None:
    """Loading starts nothing yet. Under WSL, a Linux driver package can shadow the library that works."""
    names = [f"{WSL_LIBRARIES}/{on_linux}", on_linux]
    if sys.platform == "win32":
        names = [on_windows, os.path.expandvars(rf"%ProgramFiles%\NVIDIA Corporation\NVSMI\{on_windows}")]
    for name in names:
        with suppress(OSError):
            return ctypes.CDLL(name)
    return None


def cuda_version(encoded: int) -> tuple[int, int]:
    return encoded // 1000, encoded % 1000 // 10


def bus_address(text: str) -> str:
    """One spelling for 00000000:0A:00.0 and 0000:0a:00.0."""
    return text.lower()[-12:]
