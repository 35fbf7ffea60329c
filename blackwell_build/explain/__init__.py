"""Reads the log of a build or a launch, and names the cause of its failure."""

from typing import BinaryIO

from blackwell_build.explain.scan import scan
from blackwell_build.explain.templates import pattern_for
from blackwell_build.findings import Finding, error
from blackwell_build.machine import Machine

_ERRORS = [pattern_for(each) for each in ("<: error|fatal error|fatal |error >:", "CMake Error", ": *** ")]


def explain_log(log: BinaryIO, machine: Machine | None = None, *, failed: bool = False) -> list[Finding]:
    """Root cause first; empty for a good log. `failed` says that the command is known to have failed."""
    seen = [each[0] for each in scan(log, _ERRORS).sightings.values()]
    if first := min(seen, key=lambda each: each.line_number, default=None):
        return [error("unrecognised", f"The first error is on line {first.line_number}:\n  {first.line}")]
    return [error("unrecognised", "The command failed without printing an error.")] if failed else []
