"""Turns a message, written as the tool prints it, into a pattern that survives wrapping and curly quotes.

Unsupported gpu architecture '{target}'     a field holds anything if it is in quotes, else a word,
release {version}, V                        unless its name ends with a kind from _FIELDS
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
_WORD = r"""[^\s'"`:,()]+(?:~[^\s'"`:,()]+)?"""
_QUOTED = rf"{_UNQUOTED}(?:\n{_UNQUOTED}){{0,2}}"
# A ~ marks where a field may be broken.
_FIELDS = {
    "version": r"\d(?:~\d)?(?:~\.~\d+)+",
    "number": r"\d(?:~\d){0,8}",
    "hex": r"[0-9a-f](?:~[0-9a-f]){0,9}",
    "sm": r"[1-9]~\d(?:~\d)?(?:~[af])?",
    "entries": r"[^)\n]*(?:~[^)\n]*)?",
    # Only names that may be CUDA's, so that a flood of other ones cannot crowd them out.
    "cuda_name": rf"(?:[^\s'\"]*[\\/])?(?:l~i~b~)?(?:c~u|n~v|n~c~c~l|c~r~t|t~h~r~u~s~t)~{_WORD}",
    "list": r"[^\n]*",
}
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
_VARIABLE_PART = re.compile(r"<[^<>]*\{[^<>]*>|'?\{\w+\}'?| \.\.\. ")


@cache
def pattern_for(template: str) -> str:
    return "(?i)" + _TOKEN.sub(_translate, template).removesuffix(_BREAK)


def cue_for(template: str) -> str:
    """The pattern of the longest fixed part: a cheap sign that the whole message may be there."""
    return pattern_for(max(_VARIABLE_PART.split(template), key=_fixed_length))


def _fixed_length(part: str) -> int:
    return len(re.sub(r"<([^<>]*)>", lambda choice: min(choice[1].split("|"), key=len), part))


def _content(field: str, otherwise: str) -> str:
    return next((content for kind, content in _FIELDS.items() if field.endswith(kind)), otherwise)


def _translate(token: re.Match[str]) -> str:
    if name := token["quoted"]:
        content = _content(name, _QUOTED).replace("~", _BREAK)
        return f"{_QUOTE}{_BREAK}(?P<{name}>{content}){_BREAK}{_QUOTE}{_BREAK}"
    if name := token["field"]:
        # At either end of a message, nothing tells a broken field from a neighbouring line.
        enclosed = token.start() > 0 and token.end() < len(token.string)
        content = _content(name, _WORD).replace("~", _BREAK if enclosed else "")
        return f"(?P<{name}>{content}){_BREAK}"
    return _SYNTAX.get(token[0]) or re.escape(token["escaped"] or token[0]) + _BREAK
