"""Quotes the log inside a finding's message, where an indented line is shown as it stands."""

import re

from blackwell_build.explain.scan import Sighting

_WIDEST = 170
_MOST_LINES = 4


def quote(seen: Sighting) -> str:
    room = max(_WIDEST - len(seen.match), _WIDEST // 2)
    lead = seen.lead.lstrip()
    lead = lead if len(lead) <= room else "..." + lead[-room:]
    text = lead + seen.match + seen.trail
    if seen.match == "CMake Error":
        # CMake says where on this line, and what in the indented ones below.
        text += re.split(r"\n(?:Call Stack|--|CMake )", seen.after)[0]
    label = f"  line {seen.line_number}: "
    lines = _lines(text, len(lead) + _WIDEST)[:_MOST_LINES]
    return label + ("\n" + " " * len(label)).join(lines)


def last_lines(text: str) -> str:
    return "\n".join(f"  {line}" for line in _lines(text, _WIDEST)[-_MOST_LINES:])


def _lines(text: str, width: int) -> list[str]:
    lines = filter(None, map(str.strip, text.splitlines()))
    return [line if len(line) <= width else line[:width] + "..." for line in lines]
