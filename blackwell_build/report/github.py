"""Annotations, the step summary and step outputs of GitHub Actions."""

import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from blackwell_build.findings import Finding, root_cause_first
from blackwell_build.report.findings import printable
from blackwell_build.report.markdown import to_markdown
from blackwell_build.report.summary import Summary


def publish(
    title: str, findings: Sequence[Finding], summary: Summary | None, outputs: Mapping[str, str]
) -> None:
    # The runner reads both streams, and stdout may be JSON or a list.
    for finding in root_cause_first(findings):
        if finding.severity != "info":
            text = printable(f"{finding.message}\nFix: {finding.fix}" if finding.fix else finding.message)
            escaped = text.replace("%", "%25").replace("\n", "%0A")
            click.echo(f"::{finding.severity} title={finding.code}::{escaped}", err=True)
    if summary:
        _append("GITHUB_STEP_SUMMARY", to_markdown(title, summary, findings) + "\n")
    end = secrets.token_hex(8)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    # A container started by a step may be given the variable without the file.
    if text and (name := os.environ.get(variable)) and Path(name).parent.is_dir():
        with Path(name).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
