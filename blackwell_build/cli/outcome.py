"""How every command ends."""

import sys
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NoReturn

from blackwell_build.findings import Finding, has_error
from blackwell_build.report.findings import print_findings


class Exit(IntEnum):
    FINE = 0
    ERROR_FOUND = 1
    BAD_INPUT = 2
    CANNOT_RUN = 126
    NOT_FOUND = 127
    INTERRUPTED = 130


def finish(
    findings: Sequence[Finding],
    as_json: bool,
    keys: Mapping[str, object],
    show: Callable[[], None],
    *,
    status: int | None = None,
    findings_to_stderr: bool = False,
) -> NoReturn:
    """Prints `keys` as JSON, or calls `show` and lists the findings. Any error finding means status 1."""
    if as_json:
        from blackwell_build.report.json_output import print_json

        print_json(findings, keys, ok=False if status else None)
    else:
        show()
        print_findings(findings, err=findings_to_stderr)
    if status is None:
        status = Exit.ERROR_FOUND if has_error(findings) else Exit.FINE
    sys.exit(int(status))


def fail(finding: Finding, status: Exit, as_json: bool) -> NoReturn:
    finish([finding], as_json, {}, lambda: None, status=status, findings_to_stderr=True)
