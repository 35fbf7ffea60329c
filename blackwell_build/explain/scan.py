"""Finds every pattern in one pass. RE2 never backtracks, so the time is linear for any input."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, BinaryIO

import re2

from blackwell_build.explain.text import LOOK_BACK, Window, windows

_MOST_VARIETIES = 24
_MOST_MENTIONS = 2000
_LONGEST_FIELD = 300
# RE2 builds its automata as the text calls for them, and starts again when they outgrow these.
_KIB_FOR_THE_CUES = 24 * 1024
_KIB_FOR_A_PATTERN = 1024
_MARGIN = 200
# After a repeat, a pattern rests for this share of the log since its last news.
_REST = 16
# Lines that hold the words of a message and report nothing.
_MERE_MENTION = re.compile(
    r"""^\s*\d+\ \|\  | "[^"]*\);$                         # source, quoted by a compiler
      | \d\)?:\ (?:warning|note|remark)\b(?!:\ lib)       # its warnings
      | ^\s*--\ Could\ (?:NOT|not)\                       # CMake, of an optional package
      | \bPASSED\b | \[\ +(?:OK|RUN)\ +\]                 # the names of tests
      | :\ no\ error | pip's\ dependency\ resolver""",
    re.VERBOSE,
)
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

    @property
    def is_text(self) -> bool:
        return 20 * len(re.findall(r"[\x01-\x06\x0e-\x1a]", self.ending)) <= len(self.ending)


@dataclass
class _Watch:
    """Collects the varieties of one pattern. Amid a flood of repeats, it only samples them."""

    pattern: str
    sightings: list[Sighting] = field(default_factory=list)
    mentions: int = 0
    last_news: int = 0
    resumes: float = 0

    def search(self, window: Window) -> None:
        regex = _compiled(self.pattern)
        while (position := max(window.start, self.resumes - window.offset)) < window.stop:
            match = regex.search(window.text, int(position))
            if not match or match.start() >= window.stop:
                return
            end = window.offset + match.end()
            if self._is_news(match, window):
                self.last_news = end
            if len(self.sightings) >= (_MOST_VARIETIES if regex.groupindex else 1):
                self.resumes = math.inf
            else:
                # A match may end with the line break that starts the next one.
                self.resumes = end - 1 + (end - self.last_news) // _REST

    def _is_news(self, match: Any, window: Window) -> bool:
        fields = {name.decode(): _unwrapped(value) for name, value in match.groupdict(b"").items()}
        if any(fields == seen.fields for seen in self.sightings):
            return False
        sighting = _sighting(fields, match, window)
        if _is_mere_mention(sighting):
            self.mentions += 1
            return self.mentions < _MOST_MENTIONS
        self.sightings.append(sighting)
        return True


def scan(log: BinaryIO, cues: Mapping[str, str]) -> Scan:
    """`cues` maps each pattern to one that is present wherever it is.

    Cues keep the shared automaton small: patterns with gaps would multiply each other's states.
    """
    watches = [_Watch(pattern) for pattern in cues]
    present_in = _pattern_set(tuple(cues.values())).Match
    for window in windows(log):
        for index in present_in(window.text) or ():
            watches[index].search(window)
    return Scan(
        {watch.pattern: watch.sightings for watch in watches if watch.sightings},
        ending=_text(window.text[-LOOK_BACK:]),
        line_count=window.lines_before + window.text.count(b"\n") - 1,
    )


def _is_mere_mention(seen: Sighting) -> bool:
    named_by_compiler = seen.match.isidentifier() and re.search(r"\d\)?: error\b", seen.lead)
    return bool(named_by_compiler or _MERE_MENTION.search(seen.line) or _UNDERLINE.match(seen.after))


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


def _options(kib: int) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = kib * 1024
    options.log_errors = False
    return options


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options(_KIB_FOR_A_PATTERN))


@cache
def _pattern_set(patterns: tuple[str, ...]) -> Any:
    together = re2.Set.SearchSet(_options(_KIB_FOR_THE_CUES))
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together
