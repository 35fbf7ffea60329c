import json
import subprocess
import sys

from blackwell_build import shell

WORDS = [
    "120a-real;120f-virtual",
    "C:\\Program Files\\",
    "it's",
    "a&b|c",
    "$HOME",
    "$(date)",
    "-DX=a.b",
    "[nvcc]==13.0.*",
]


def test_a_pasted_line_gives_back_its_words(monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")  # On Windows, shell=True is cmd.exe.
    line = shell.command(sys.executable, "-c", "import json,sys;print(json.dumps(sys.argv[1:]))", *WORDS)
    assert json.loads(subprocess.run(line, shell=True, capture_output=True).stdout) == WORDS


def test_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for name in ("PROMPT", "MSYSTEM"):
        monkeypatch.delenv(name, raising=False)
    assert (
        shell.command("C:\\My Tools\\cmake.exe", "-S", "it's", "-DX=a.b")
        == "& 'C:\\My Tools\\cmake.exe' -S 'it''s' '-DX=a.b'"
    )
