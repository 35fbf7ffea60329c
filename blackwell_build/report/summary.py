"""A command's outcome, apart from how it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Summary:
    """All but facts and tables is the tool's own wording. A fact with no label continues the one before."""

    verdict: str
    is_good: bool
    sentence: str
    facts: Sequence[tuple[str, str]]
    tables: Sequence[Table] = ()
    next_step: tuple[str, str] | None = None


def labelled(label: str, lines: Sequence[str]) -> list[tuple[str, str]]:
    return [("" if index else label, line) for index, line in enumerate(lines or ["none"])]
