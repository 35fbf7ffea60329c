"""Findings as terminal text. Uses click, not rich, whose import alone would double the time of `resolve`."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterable

import click

from blackwell_build.findings import Finding, root_cause_first

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# GitHub's ::error:: and ##[error], and Azure's ##vso[...], up to where a space defuses them.
_RUNNER_COMMANDS = re.compile(
    r"##(?=(vso)?\[)|(?<!\w):(?=:(error|warning|notice|debug|echo|(end)?group|[a-z]+-[a-z]+)(::|\s))",
    re.IGNORECASE,
)
_WIDEST_PROSE = 100


def printable(text: str) -> str:
    """Keeps names and log lines from steering the terminal, or a CI runner that reads the output."""
    return _RUNNER_COMMANDS.sub(r"\g<0> ", _CONTROL_CHARACTERS.sub("?", text))


def echo(text: str = "", *, err: bool = False) -> None:
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def print_findings(findings: Iterable[Finding], *, err: bool = False) -> None:
    for finding in root_cause_first(findings):
        echo("\n" + "\n".join(finding_lines(finding)), err=err)


def finding_lines(finding: Finding) -> list[str]:
    severity = click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
    lines = [f"{severity}  {click.style(finding.code, bold=True)}"]
    for line in printable(finding.message).splitlines():
        # An indented line is quoted evidence, and stays in one piece.
        lines += [f"  {line}"] if line.startswith(" ") else _wrapped(line)
    if finding.fix:
        advice, *commands = printable(finding.fix).splitlines()
        lines += _wrapped(f"Fix: {advice}")
        lines += ["    " + click.style(command, fg="green") for command in commands]
    return lines


def _wrapped(prose: str) -> list[str]:
    width = min(shutil.get_terminal_size().columns, _WIDEST_PROSE)
    return textwrap.wrap(
        prose,
        width,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
