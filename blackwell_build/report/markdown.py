"""A summary as Markdown. Text from the machine or the user stands in code, where nothing is markup."""

import re
from collections.abc import Iterable, Sequence

import click

from blackwell_build.findings import Finding, root_cause_first
from blackwell_build.report.findings import finding_lines, printable
from blackwell_build.report.summary import Summary


def to_markdown(title: str, summary: Summary, findings: Sequence[Finding]) -> str:
    blocks = [f"### {title}: {summary.verdict}", summary.sentence]
    blocks.append(_table(("", ""), [(label, _code(value)) for label, value in summary.facts]))
    for headings, rows in summary.tables:
        blocks.append(_table(list(map(_code, headings)), [list(map(_code, row)) for row in rows]))
    if findings:
        text = "\n\n".join("\n".join(finding_lines(finding)) for finding in root_cause_first(findings))
        fence = _longer_than_any_in(text, at_least=3)
        blocks.append(f"{fence}text\n{click.unstyle(text)}\n{fence}")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _longer_than_any_in(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    line = " ".join(printable(text).split())
    ticks = _longer_than_any_in(line, at_least=1)
    padding = " " * ("`" in line)
    return f"{ticks}{padding}{line}{padding}{ticks}" if line else ""


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
