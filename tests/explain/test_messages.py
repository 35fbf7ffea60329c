"""Each kind of message, from each messenger, gets its cause."""

from pathlib import Path

import pytest

_ENTRIES = (Path(__file__).parent / "messages.txt").read_text(encoding="utf-8").split("\n== ")[1:]
MESSAGES = [entry.partition("\n")[::2] for entry in _ENTRIES]


@pytest.mark.parametrize(("heading", "log"), MESSAGES, ids=[heading for heading, _ in MESSAGES])
def test_message(explain, heading, log):
    code, _, words = heading.partition(" | ")
    findings = explain(log)
    if code == "none":
        assert findings == []
    else:
        assert [finding.code for finding in findings[:1]] == [code]
        assert findings[0].severity == "error"
        assert words in findings[0].message + findings[0].fix
