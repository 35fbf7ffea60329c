"""The rich pieces that every report shares. Text goes in as `Text`, so it is never read as markup."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from blackwell_build.report.findings import printable
from blackwell_build.report.summary import Summary

Cell = str | Text


def console(*, err: bool = False) -> Console:
    return Console(stderr=err, markup=False, highlight=False, emoji=False)


def text(content: object, style: str = "") -> Text:
    return Text(printable(str(content)), style)


def print_verdict(word: str, style: str, sentence: str, *, err: bool = False) -> None:
    console(err=err).print(Text.assemble(text(word, f"bold {style}"), "  " * bool(sentence), text(sentence)))


def print_facts(rows: Iterable[tuple[str, Cell]], *, err: bool = False) -> None:
    """Labelled lines. They are not wrapped, so that a path or a list can be copied whole."""
    rows = list(rows)
    width = max(len(label) for label, _ in rows) + 2
    output = console(err=err)
    for label, value in rows:
        cell = value if isinstance(value, Text) else text(value)
        output.print(Text.assemble(text(label.ljust(width), "dim"), cell), soft_wrap=True)


def print_table(headings: Iterable[str], rows: Iterable[Iterable[Cell]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    output = console()
    for line in output.render_lines(table, pad=False):
        joined = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        joined.rstrip()
        output.print(joined, soft_wrap=True)


def print_summary(summary: Summary) -> None:
    print_verdict(summary.verdict, "green" if summary.is_good else "red", summary.sentence)
    console().print()
    print_facts(summary.facts)
    for table in summary.tables:
        console().print()
        print_table(*table)
    if summary.next_step:
        advice, command = summary.next_step
        console().print(Text.assemble(f"\n{advice}\n  ", text(command, "green")), soft_wrap=True)
