from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from blackwell_build.findings.catalogue import CATALOGUE

Severity = Literal["error", "warning", "info"]
_URGENCY: dict[Severity, int] = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True)
class Finding:
    """A fact with its evidence. The first line of `fix` is advice; each later line is a command to paste."""

    code: str
    severity: Severity
    message: str
    fix: str = ""

    def __post_init__(self) -> None:
        if self.code not in CATALOGUE:
            raise ValueError(f"{self.code} is not in the catalogue of findings")


class BadInput(Exception):
    """A wrong call or unreadable input: exit status 2."""

    def __init__(self, code: str, message: str, *fix: str) -> None:
        super().__init__(message)
        self.finding = error(code, message, *fix)

    def blaming(self, source: str) -> "BadInput":
        return BadInput(self.finding.code, f"{source}: {self.finding.message}", self.finding.fix)


def error(code: str, message: str, *fix: str) -> Finding:
    return Finding(code, "error", message, "\n".join(fix))


def warning(code: str, message: str, *fix: str) -> Finding:
    return Finding(code, "warning", message, "\n".join(fix))


def info(code: str, message: str, *fix: str) -> Finding:
    return Finding(code, "info", message, "\n".join(fix))


def has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def excused(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(replace(each, severity="warning") if each.severity == "error" else each for each in findings)


def root_cause_first(findings: Iterable[Finding]) -> list[Finding]:
    """Drops repeats and sorts by severity. Steps report causes before effects, so ties keep their order."""
    return sorted(dict.fromkeys(findings), key=lambda finding: _URGENCY[finding.severity])
