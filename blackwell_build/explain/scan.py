"""Finds every pattern in one pass. RE2 never backtracks, so the time is linear for any input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, BinaryIO

import re2

from blackwell_build.explain.text import LOOK_BACK, Window, windows

_MOST_VARIETIES = 24
_LONGEST_FIELD = 300
_MARGIN = 200
# After a repeat, a pattern rests for this share of the log since its last news.
_REST = 16
# A compiler's warnings, and the source lines that it quotes, hold the words of messages and report nothing.
_MERE_MENTION = re.compile(r"\s*\d+ \| |.*(?:\d|\d\)): (?:warning|note|remark)\b(?!: lib)|.*\);\s*$")
_UNDERLINE = re.compile(r"\n[ ~]*\^[ ~^]*\n")


@dataclass(frozen=True)
class Sighting:
    """One message. `before` is the text above it, which often holds the command that failed."""

    fields: dict[str, str]
    line_number: int
    lead: str
    match: str
    trail: str
    before: str
    after: str

    @property
    def line(self) -> str:
        return self.lead + self.match + self.trail


@dataclass
class Scan:
    sightings: dict[str, list[Sighting]]
    ending: str
    line_count: int


@dataclass
class _Watch:
    pattern: str
    sightings: list[Sighting] = field(default_factory=list)
    last_news: int = 0
    resumes: float = 0

    def search(self, window: Window) -> None:
        regex = _compiled(self.pattern)
        while (position := max(window.start, self.resumes - window.offset)) < window.stop:
            match = regex.search(window.text, int(position))
            if not match or match.start() >= window.stop:
                return
            end = window.offset + match.end()
            if self._record(match, window):
                self.last_news = end
            full = len(self.sightings) >= (_MOST_VARIETIES if regex.groupindex else 1)
            # A match may end with the line break that starts the next one.
            self.resumes = float("inf") if full else end - 1 + self._rest(end)

    def _rest(self, position: int) -> int:
        self.last_news = self.last_news or position
        return (position - self.last_news) // _REST

    def _record(self, match: Any, window: Window) -> bool:
        fields = {
            name.decode() if isinstance(name, bytes) else name: _unwrapped(value)
            for name, value in match.groupdict().items()
            if value is not None
        }
        if any(fields == seen.fields for seen in self.sightings):
            return False
        sighting = _sighting(fields, match, window)
        if _MERE_MENTION.match(sighting.line) or _UNDERLINE.match(sighting.after):
            return False
        self.sightings.append(sighting)
        return True


def scan(log: BinaryIO, patterns: Sequence[str]) -> Scan:
    watches = [_Watch(pattern) for pattern in patterns]
    present_in = _pattern_set(tuple(patterns)).Match
    for window in windows(log):
        for index in present_in(window.text) or ():
            watches[index].search(window)
    return Scan(
        {watch.pattern: watch.sightings for watch in watches if watch.sightings},
        ending=_text(window.text[-LOOK_BACK:]),
        line_count=window.lines_before + window.text.count(b"\n") - 1,
    )


def _sighting(fields: dict[str, str], match: Any, window: Window) -> Sighting:
    text, matched = window.text, match.group()
    start = match.end() - len(matched.lstrip())
    end = match.start() + len(matched.rstrip())
    before = text[max(0, start - LOOK_BACK) : start]
    trail, newline, after = text[end : end + 3 * _MARGIN].partition(b"\n")
    return Sighting(
        fields,
        line_number=window.lines_before + text.count(b"\n", 0, start),
        lead=_text(before[-_MARGIN:].rpartition(b"\n")[2]),
        match=_text(text[start:end][-2 * _LONGEST_FIELD :]),
        trail=_text(trail),
        before=_text(before),
        after=_text(newline + after),
    )


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _unwrapped(value: bytes) -> str:
    return re.sub(r"\n *", "", _text(value[:_LONGEST_FIELD])).strip()


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 24 << 20
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


@cache
def _pattern_set(patterns: tuple[str, ...]) -> Any:
    together = re2.Set.SearchSet(_options())
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together
