"""Static libraries: the `ar` format in its GNU, BSD and Windows dialects."""

from collections.abc import Iterator
from struct import Struct

from blackwell_build.binary.limits import ARCHIVE_MEMBERS
from blackwell_build.binary.region import Region, Unreadable

MAGIC = b"!<arch>\n"
THIN_MAGIC = b"!<thin>\n"
_HEADER = Struct("16s32x10s2s")
_BSD_LONG_NAME = b"#1/"


def members(region: Region) -> Iterator[Region]:
    """The files in the archive, without its own indexes."""
    if region.peek(0, len(THIN_MAGIC)) == THIN_MAGIC:
        raise Unreadable("a thin archive only names its objects; inspect those instead")
    offset = len(MAGIC)
    for _ in range(ARCHIVE_MEMBERS):
        if offset >= region.size:
            return
        name, size_text, end_mark = region.unpack(_HEADER, offset, "an archive member's header")
        if end_mark != b"`\n":
            raise Unreadable("an archive member's header is corrupt")
        size = _number(size_text)
        name_size = _number(name.removeprefix(_BSD_LONG_NAME)) if name.startswith(_BSD_LONG_NAME) else 0
        member = region.part(offset + _HEADER.size + name_size, size - name_size, "an archive member")
        if not name.startswith(b"/") or name[1:2].isdigit():
            yield member
        elif name.rstrip() == b"/" and offset == len(MAGIC):
            _check_index(member, region)
        offset += _HEADER.size + size + size % 2
    raise Unreadable(f"it is over the limit of {ARCHIVE_MEMBERS:,} members")


def _number(field: bytes) -> int:
    if not field.strip().isdigit():
        raise Unreadable("an archive member's header is corrupt")
    return int(field)


def _check_index(index: Region, archive: Region) -> None:
    """Only the symbol index shows that an archive was cut between two members."""
    symbols = int.from_bytes(index.peek(0, 4))
    last_member = int.from_bytes(index.peek(4 * symbols, 4))
    if symbols:
        archive.part(last_member, _HEADER.size, "the last member that its index names")
