"""How every command ends."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NoReturn

import click

from blackwell_build.findings import Finding, has_error
from blackwell_build.report.findings import print_findings
from blackwell_build.report.summary import Summary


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
    show: Summary | Callable[[], None] | None = None,
    *,
    status: int | None = None,
    findings_to_stderr: bool = False,
    outputs: Mapping[str, str] = {},
) -> NoReturn:
    """Prints `keys` as JSON, or else `show` and the findings. Any error finding means status 1.

    `outputs` are for later steps of a CI job.
    """
    if as_json:
        from blackwell_build.report.json_output import print_json

        print_json(findings, keys, ok=False if status else None)
    else:
        if isinstance(show, Summary):
            from blackwell_build.report.terminal import print_summary

            print_summary(show)
        elif show:
            show()
        print_findings(findings, err=findings_to_stderr)

    if os.environ.get("GITHUB_ACTIONS") == "true":
        from blackwell_build.report.github import publish

        context = click.get_current_context(silent=True)
        title = context.command_path if context else "blackwell-build"
        publish(title, findings, show if isinstance(show, Summary) else None, outputs)
    if status is None:
        status = Exit.ERROR_FOUND if has_error(findings) else Exit.FINE
    sys.exit(int(status))


def fail(finding: Finding, status: Exit, as_json: bool) -> NoReturn:
    try:
        finish([finding], as_json, {}, status=status, findings_to_stderr=True)
    except OSError:
        # Writing is what fails. An ordinary exit would try again, and print a traceback.
        try:
            print_findings([finding], err=True)
        finally:
            os._exit(status)
