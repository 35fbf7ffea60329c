"""Turns a message, written as the tool prints it, into a pattern that survives wrapping and curly quotes.

    Unsupported gpu architecture '{target}'     a field in quotes holds anything
    release {version}, V                        any other field holds what its name says, or one word
    <gcc|clang> versions                        either spelling
    nvcc ... not found                          anything within the line
    ^Killed$                                    a line's start and end
"""

import re

# MSBuild and PowerShell break lines anywhere, even inside a word.
_BREAK = r"(?:\n *)?"
# Bytes over 127 are curly quotes, or what a wrong code page made of them.
_QUOTE = r"""(?:\\?['"`]|[\x80-\xff]+)"""
_UNQUOTED = r"""[^'"`\x80-\xff\n]*"""
_FIELDS = {
    "version": r"\d+(?:\n?\.\n?\d+)+",
    "number": r"\d+",
    "hex": r"[0-9a-f][0-9a-f\n]*",
    "sm": r"\d{2,3}[af]?",
    "list": r"[^\n]*",
}
_WORD = r"""[^\s'"`:,()]+"""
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


def pattern_for(template: str) -> str:
    return "(?i)" + _TOKEN.sub(_translate, template).removesuffix(_BREAK)


def _translate(token: re.Match[str]) -> str:
    if name := token["quoted"]:
        return rf"{_QUOTE}(?P<{name}>{_UNQUOTED}(?:\n{_UNQUOTED}){{0,2}}){_QUOTE}{_BREAK}"
    if name := token["field"]:
        return f"(?P<{name}>{_FIELDS.get(name.rpartition('_')[2], _WORD)}){_BREAK}"
    return _SYNTAX.get(token[0]) or re.escape(token["escaped"] or token[0]) + _BREAK
