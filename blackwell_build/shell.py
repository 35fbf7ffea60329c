"""Spells commands for the user to paste. Nothing here is ever run through a shell."""

import os
import re
import shlex
import sys
from pathlib import PurePath

# Safe without quotes in cmd.exe and PowerShell. PowerShell splits a bare -DX=a.b at the dot.
_BARE_ON_WINDOWS = re.compile(r"[\w:\\/][\w:\\/.=+-]*|-[\w=-]*")


def _posix_shell() -> bool:
    return sys.platform != "win32" or "MSYSTEM" in os.environ


def _powershell() -> bool:
    # cmd.exe defines PROMPT for its children; PowerShell does not.
    return not _posix_shell() and "PROMPT" not in os.environ


def _powershell_string(text: str) -> str:
    return "'" + re.sub("['\u2018\u2019]", r"\g<0>\g<0>", text) + "'"


def quote(word: str | PurePath) -> str:
    text = str(word)
    if _posix_shell():
        return shlex.quote(text)
    if _BARE_ON_WINDOWS.fullmatch(text):
        return text
    if _powershell():
        return _powershell_string(text)
    doubled_backslashes = re.sub(r'(\\+)(?="|$)', r"\1\1", text)
    return '"' + doubled_backslashes.replace('"', '""').replace("%", '"^%"') + '"'


def command(*words: str | PurePath) -> str:
    line = " ".join(map(quote, words))
    return f"& {line}" if _powershell() and line.startswith("'") else line


def set_variable(name: str, value: str | PurePath) -> str:
    if _posix_shell():
        return f"export {name}={quote(value)}"
    if _powershell():
        return f"$env:{name} = {_powershell_string(str(value))}"
    return f'set "{name}={value}"'
