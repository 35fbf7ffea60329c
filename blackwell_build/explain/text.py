"""A log as overlapping windows of tidy UTF-8, so that memory stays flat whatever its size."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

_BLOCK = 256 * 1024
# A window repeats this much of the one before it, so that a message keeps the command above it.
LOOK_BACK = 8 * 1024
# A message that starts this near a window's end may be cut short, so it is left to the next window.
_LOOK_AHEAD = 2 * 1024

_COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_PREFIXES = re.compile(
    rb"""\n(?:
        (?:[^\t\n]{1,80}+\t[^\t\n]{1,80}+\t)?\d{4}-\d\d-\d\d[T\ ][\d:.,]++Z?\ ?  # GitHub, Azure, pip --log
      | \[(?:\w++\ )?[\dT\ -]{1,13}+:\d\d:[\d:.,+Z]++\]\ ?                       # Jenkins and the like
      | \#\d++\ \d++\.\d++\ ?                                                    # Docker BuildKit
      | \d++\.\d{1,3}+\                                                          # its failure summary
      | \ *+\d++>                                                                # MSBuild
      | \[(?:build|cmake|rank\d++)\]:?\ ?                                        # VS Code, torchrun
      | [\w.-]{1,40}[_-]\d++\ ++\|\                                              # Docker Compose
      | \ *+cargo:warning=
      | DEBUG\                                                                   # uv
    )++""",
    re.VERBOSE,
)


class Window(NamedTuple):
    """Messages that start in text[start:stop] belong to this window. The rest is context."""

    text: bytes
    start: int
    stop: int
    offset: int
    lines_before: int


def windows(log: BinaryIO) -> Iterator[Window]:
    """The text starts and ends with a line break, so that patterns need no anchors."""
    text, start, offset, lines = b"", 0, 0, 0
    for piece in _tidy_pieces(log):
        text += piece
        stop = len(text) - _LOOK_AHEAD
        if stop > LOOK_BACK:
            yield Window(text, start, stop, offset, lines)
            dropped = stop - LOOK_BACK
            lines += text.count(b"\n", 0, dropped)
            text, start, offset = text[dropped:], LOOK_BACK, offset + dropped
    yield Window(text + b"\n", start, len(text), offset, lines)


def _tidy_pieces(log: BinaryIO) -> Iterator[bytes]:
    head = log.read(_BLOCK)
    blocks = chain([head], iter(lambda: log.read(_BLOCK), b""))
    held = b"\n"
    for decoded in codecs.iterdecode(blocks, json.detect_encoding(head), errors="replace"):
        raw = held + decoded.encode()
        # The last line waits for its end, so that no prefix or colour code is cut in two.
        cut = raw.rfind(b"\n", -LOOK_BACK)
        raw, held = (raw, b"") if cut < 0 else (raw[:cut], raw[cut:])
        yield _tidy(raw)
    yield _tidy(held)


def _tidy(raw: bytes) -> bytes:
    return _PREFIXES.sub(b"\n", _COLOUR.sub(b"", raw.replace(b"\r", b"")))
