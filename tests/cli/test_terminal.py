import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from blackwell_build.cli import COMMANDS
from support.tools import NO_GPU, cli_command, cli_environment


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_fits_80_columns(cli, command):
    shown = cli(command, "--help", env={"COLUMNS": 80}).stdout
    assert f"blackwell-build {command}" in shown.partition("Examples:")[2]
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("no_colour", [None, "1"])
def test_colour_in_a_terminal_unless_refused(no_colour):
    ours, theirs = pty.openpty()
    environment = cli_environment({"NO_COLOR": no_colour, "TERM": "xterm", **NO_GPU})
    subprocess.run(cli_command("detect"), env=environment, stdout=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert (
        len(set(re.findall(rb"\x1b\[(?:1;)?(3[1-7])m", shown))) >= 2
        if no_colour is None
        else b"[3" not in shown
    )


@pytest.mark.parametrize(("typed", "offered"), [("pre", "preflight"), ("configure --gpu dgx", "dgx-spark")])
def test_completion(cli, typed, offered):
    request = {"COMP_WORDS": f"blackwell-build {typed}", "COMP_CWORD": len(typed.split())}
    assert cli(env=request | {"_BLACKWELL_BUILD_COMPLETE": "bash_complete"}).stdout.split() == [
        f"plain,{offered}"
    ]
