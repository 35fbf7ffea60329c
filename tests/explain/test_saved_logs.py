"""Every sample log gets its cause, however it was saved."""

import json
import re
import textwrap
from pathlib import Path

import pytest

LOGS = Path(__file__).parent / "logs"
CODES = json.loads((LOGS / "codes.json").read_text())["logs"]


def _prefixed(prefix):
    return lambda log: "".join(f"{prefix}{line}\n" for line in log.splitlines())


def _cut_at(width):
    return lambda log: "".join(f"{piece}\n" for piece in re.findall(rf".{{1,{width}}}", log))


def _rewrapped(log):
    """As CMake quotes a compiler: refilled, indented, with a blank line after each line."""
    options = {"break_long_words": False, "break_on_hyphens": False}
    filled = (textwrap.fill(" ".join(line.split()), 60, **options) for line in log.splitlines())
    return textwrap.indent("\n\n".join(filled), "  ")


def _curly(log):
    return re.sub(r"'([^'\n]*)'", "\u2018\\1\u2019", log)


WAYS = {
    "utf-16": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian, no mark": lambda log: log.encode("utf-16-be"),
    "utf-8 with a mark": lambda log: log.encode("utf-8-sig"),
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "colour": lambda log: re.sub(r"error|fatal|'[^'\n]*'", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", log),
    "no-break spaces": lambda log: log.replace(" ", "\N{NO-BREAK SPACE}"),
    "curly quotes": _curly,
    "curly quotes in cp1252": lambda log: _curly(log).encode("cp1252"),
    "curly quotes misread by PowerShell": lambda log: _curly(log).encode().decode("cp437").encode("utf-16"),
    "docker": _prefixed("#12 34.56 "),
    "docker summary": _prefixed("34.56 "),
    "compose": _prefixed("app-1  | "),
    "github": _prefixed("2026-07-01T05:06:30.1234567Z "),
    "gh run view": _prefixed("build\tRun cmake\t2026-07-01T05:06:30.1234567Z "),
    "gitlab": _prefixed("2026-07-01T05:06:30.123456Z 01O "),
    "jenkins": _prefixed("[2026-07-01T05:06:30.123Z] "),
    "pip": _prefixed("      "),
    "quoted in a report": _prefixed("> "),
    "msbuild": _prefixed("  3>"),
    "cmake's wrapping": _rewrapped,
    "all of them": lambda log: _prefixed("2026-07-01T05:06:30Z #9 1.5 ")(_curly(_rewrapped(log))).encode(
        "utf-16"
    ),
    **{f"cut at {width}": _cut_at(width) for width in (61, 79, 80, 100, 119, 120)},
}


@pytest.mark.parametrize("name", CODES)
def test_the_cause_comes_first_and_alone(explain, name):
    log = (LOGS / name).read_text()
    (finding,) = explain(log)
    assert finding.code in CODES[name]
    assert finding.severity == "error" and finding.fix
    number, quoted = re.search(r"\n  line (\d+): (.*)", finding.message).groups()
    assert quoted.strip(".") in log.splitlines()[int(number) - 1]


@pytest.mark.parametrize("way", WAYS)
def test_the_way_of_saving_changes_nothing(explain, way):
    logs = {name: (LOGS / name).read_text() for name in CODES}
    expected = {name: [finding.code for finding in explain(log)] for name, log in logs.items()}
    assert {name: [each.code for each in explain(WAYS[way](log))] for name, log in logs.items()} == expected


def test_a_message_may_be_cut_at_any_character(explain, sample):
    line = sample("block_scale_on_100a").splitlines()[0]
    codes = {explain(f"{line[:cut]}\n{line[cut:]}")[0].code for cut in range(len(line))}
    assert codes == {"feature-not-on-this-gpu"}
