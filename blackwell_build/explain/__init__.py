"""Reads the log of a build or a launch, and names the cause of its failure."""

from typing import BinaryIO

from blackwell_build.explain import diagnosis, first_error, setting
from blackwell_build.explain.diagnosis import diagnose
from blackwell_build.explain.scan import Scan, scan
from blackwell_build.findings import Finding
from blackwell_build.machine import Machine

__all__ = ["diagnose", "explain_log", "read_log"]


def read_log(log: BinaryIO) -> Scan:
    own_cues = {pattern: pattern for pattern in setting.PATTERNS + first_error.PATTERNS}
    return scan(log, diagnosis.CUES | own_cues)


def explain_log(log: BinaryIO, machine: Machine | None = None, *, failed: bool = False) -> list[Finding]:
    """Root cause first; empty for a good log. `failed` says that the command is known to have failed."""
    return diagnose(read_log(log), machine, failed=failed)
