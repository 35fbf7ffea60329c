"""What the tool learns, in the one shape that every command reports."""

from blackwell_build.findings.catalogue import CATALOGUE
from blackwell_build.findings.finding import (
    BadInput,
    Finding,
    Severity,
    error,
    excused,
    has_error,
    info,
    root_cause_first,
    warning,
)

__all__ = [
    "CATALOGUE",
    "BadInput",
    "Finding",
    "Severity",
    "error",
    "excused",
    "has_error",
    "info",
    "root_cause_first",
    "warning",
]
