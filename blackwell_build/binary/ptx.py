"""PTX text."""

import re

from blackwell_build.arch import Target
from blackwell_build.arch.releases import Version
from blackwell_build.binary.region import Unreadable

# An unterminated comment or string runs to its natural end, which keeps the search linear.
_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"?', re.DOTALL)
_HEADER = re.compile(
    rb"\s*+\.version\s++(\d\d?)\.(\d\d?)\s++\.target\s++(?:\w++\s*+,\s*+)*?(?:sm|compute)_([1-9]\d\d?)([af]?)\b"
)
_DEFINITION = re.compile(rb"\.(?:entry|func|global|const)\b")
_FP4_MULTIPLY = re.compile(rb"\b(?:tcgen05\.)?mma\.[\w.:]{0,200}?(?:kind::mxf4|\.e2m1)[\w.:]{0,200}")
# From PTX 7.0 on, the version is CUDA's less four, but for these.
_IRREGULAR_RELEASES: dict[Version, Version] = {(8, 6): (12, 7), (8, 7): (12, 8), (8, 8): (12, 9)}


def _statements(text: bytes) -> bytes:
    return _COMMENT_OR_STRING.sub(b" ", text)


def is_ptx(head: bytes) -> bool:
    return _statements(head).lstrip().startswith(b".version")


def header(text: bytes) -> tuple[Target, Version]:
    """The target and PTX version of a whole file."""
    statements = _statements(text)
    found = _HEADER.match(statements)
    if not found:
        raise Unreadable("PTX must start with .version and .target, in plain ASCII")
    last_end = max(statements.rfind(b"}"), statements.rfind(b";"), 0)
    if _DEFINITION.search(statements, last_end) or statements.count(b"{") != statements.count(b"}"):
        raise Unreadable("the PTX stops in the middle of a definition, so the file is truncated or corrupt")
    return Target(int(found[3]), found[4].decode()), (int(found[1]), int(found[2]))


def is_empty(text: bytes) -> bool:
    return is_ptx(text) and not _DEFINITION.search(text)


def fp4_multiplies(text: bytes) -> list[str]:
    return [found.decode() for found in _FP4_MULTIPLY.findall(_statements(text))]


def first_cuda(version: Version) -> Version:
    """The oldest CUDA release whose driver compiles this version of PTX."""
    return _IRREGULAR_RELEASES.get(version, (version[0] + 4, version[1]))
