"""Explains a command's own failed build."""

from typing import BinaryIO

from blackwell_build.findings import Finding
from blackwell_build.machine import Machine


def explained(log: BinaryIO, machine: Machine) -> list[Finding]:
    from blackwell_build.explain import explain_log

    log.seek(0)
    return explain_log(log, machine, failed=True)
