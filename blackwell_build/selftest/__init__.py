"""Runs a built kernel library on a GPU, against float64 references, in a child process."""

from blackwell_build.selftest.parent import run_selftest
from blackwell_build.selftest.results import Check, DeviceResult

__all__ = ["Check", "DeviceResult", "run_selftest"]
