"""Turns a message, written as the tool prints it, into a pattern that survives wrapping and curly quotes.

Unsupported gpu architecture '{target}'     a field in quotes holds anything
release {version}, V                        any other field holds what its name says, or one word
<gcc|clang> versions                        either spelling
nvcc ... not found                          anything within the line
^Killed$                                    a line's start and end
"""

import re
from functools import cache

# MSBuild and PowerShell break lines anywhere, even inside a word.
_BREAK = r"(?:\n *)?"
# Bytes over 127 are curly quotes, or what a wrong code page made of them.
_QUOTE = r"""(?:\\?['"`]|[\x80-\xff]+)"""
_UNQUOTED = r"""[^'"`\x80-\xff\n]*"""
# A ~ marks where a field may be broken.
_FIELDS = {
    "version": r"\d(?:~\d)?(?:~\.~\d+)+",
    "number": r"\d(?:~\d){0,8}",
    "hex": r"[0-9a-f](?:~[0-9a-f]){0,9}",
    "sm": r"[1-9]~\d(?:~\d)?(?:~[af])?",
    "list": r"[^\n]*",
}
_WORD = r"""[^\s'"`:,()]+(?:~[^\s'"`:,()]+)?"""
_SYNTAX = {
    " ": r"\s+",
    "'": _QUOTE + _BREAK,
    "<": "(?:",
    "|": "|",
    ">": ")",
    " ... ": r"[^\n]*?\s*",
    "^": r"\n[ \t]*",
    "$": r"[ \t]*\n",
}
_TOKEN = re.compile(r"'\{(?P<quoted>\w+)\}'|\{(?P<field>\w+)\}|\\(?P<escaped>.)| \.\.\. |.")


@cache
def pattern_for(template: str) -> str:
    return "(?i)" + _TOKEN.sub(_translate, template).removesuffix(_BREAK)


def _translate(token: re.Match[str]) -> str:
    if name := token["quoted"]:
        return rf"{_QUOTE}(?P<{name}>{_UNQUOTED}(?:\n{_UNQUOTED}){{0,2}}){_QUOTE}{_BREAK}"
    if name := token["field"]:
        # At either end of a message, nothing tells a broken field from a neighbouring line.
        enclosed = token.start() > 0 and token.end() < len(token.string)
        content = _FIELDS.get(name.rpartition("_")[2], _WORD).replace("~", _BREAK if enclosed else "")
        return f"(?P<{name}>{content}){_BREAK}"
    return _SYNTAX.get(token[0]) or re.escape(token["escaped"] or token[0]) + _BREAK
