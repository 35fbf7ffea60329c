"""A log as overlapping windows of tidy UTF-8, so that memory stays flat whatever its size."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple

import re2

# Larger blocks are no quicker, and fragment the heap when the text is not all ASCII.
_BLOCK = 32 * 1024
# A window repeats this much of the one before it, so that a message keeps the command above it.
LOOK_BACK = 8 * 1024
# A message that starts this near a window's end may be cut short, so it is left to the next window.
_LOOK_AHEAD = 2 * 1024

_COLOUR = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")
_PREFIXES = (
    rb"(?:[^\t\n]+\t[^\t\n]+\t)?\d{4}-\d\d-\d\dT[\d:.,]+Z?(?: \d\d[OE])? ?",  # GitHub, GitLab, Azure
    rb"\[(?:\w+ )?[\dT -]+:\d\d:[\d:.,+Z]+\] ?",  # Jenkins and the like
    rb"#\d+ \d+\.\d+ ?",  # Docker BuildKit
    rb"\d+\.\d{1,3} ",  # its summary of a failed step
    rb" *\d+>",  # MSBuild
    rb"\[(?:build|cmake|rank\d+)\]:? ?",  # VS Code, torchrun
    rb"[\w.-]+[_-]\d+ +\| ",  # Docker Compose
    rb"\(\w+ pid=\d+\) (?:[A-Z]+ [\d:. -]+\[[^\]\n]+\] ?)?",  # vLLM, Ray
    rb"[EW]\d{4} [\d:. ]+[^\]\n]+\] ?",  # glog, PyTorch
    rb"> ?",  # quoted in a bug report
    rb" *cargo:warning=",
    rb"DEBUG ",  # uv
)
_PREFIXED_LINE = rb"\n(?:" + b"|".join(_PREFIXES) + b"){1,4}"
# RE2 is the quicker to find that there is none; re is the quicker to remove many.
_has_prefix = re2.compile(_PREFIXED_LINE).search
_PREFIX = re.compile(_PREFIXED_LINE)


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
        raw = held + decoded.replace("\N{NO-BREAK SPACE}", " ").encode()
        # The last line waits for its end, so that no prefix or colour code is cut in two.
        cut = raw.rfind(b"\n", -LOOK_BACK)
        raw, held = (raw, b"") if cut < 0 else (raw[:cut], raw[cut:])
        yield _tidy(raw)
    yield _tidy(held)


def _tidy(raw: bytes) -> bytes:
    plain = _COLOUR.sub(b"", raw.translate(None, b"\r\0"))
    return _PREFIX.sub(b"\n", plain) if _has_prefix(plain) else plain
