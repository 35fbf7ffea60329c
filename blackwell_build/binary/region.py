"""Bounds-checked access to a part of a file, so that readers fetch only the headers they need."""

import io
from struct import Struct
from typing import IO, Any, NamedTuple

from blackwell_build.binary.limits import MIB, TABLE_BYTES


class Unreadable(Exception):
    """The data is truncated, corrupt or over a limit. The text continues "Cannot read FILE: "."""


class Region(NamedTuple):
    file: IO[bytes]
    start: int
    size: int

    @classmethod
    def of_file(cls, file: IO[bytes]) -> "Region":
        return cls(file, 0, file.seek(0, io.SEEK_END))

    @classmethod
    def of_bytes(cls, data: bytes) -> "Region":
        return cls(io.BytesIO(data), 0, len(data))

    def part(self, offset: int, size: int, what: str) -> "Region":
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Unreadable(f"{what} runs past the end of its data, so the file is truncated or corrupt")
        return Region(self.file, self.start + offset, size)

    def read(self, what: str, limit: int = TABLE_BYTES) -> bytes:
        if self.size > limit:
            raise Unreadable(f"{what} is over the limit of {limit // MIB} MiB")
        self.file.seek(self.start)
        data = self.file.read(self.size)
        if len(data) != self.size:
            raise Unreadable("the file shrank while it was being read")
        return data

    def peek(self, offset: int, most: int) -> bytes:
        """Up to `most` bytes; fewer at the end."""
        self.file.seek(self.start + min(offset, self.size))
        return self.file.read(max(0, min(most, self.size - offset)))

    def unpack(self, layout: Struct, offset: int, what: str) -> tuple[Any, ...]:
        return layout.unpack(self.part(offset, layout.size, what).read(what))

    def disjoint(self, sections: list["Section"]) -> list["Section"]:
        """Refuses a table that names the same bytes over and over."""
        if sum(section.data.size for section in sections) > self.size:
            raise Unreadable("its sections overlap")
        return sections


class Section(NamedTuple):
    name: bytes
    data: Region


def c_string(table: bytes, offset: int = 0, longest: int = 128) -> bytes:
    """Cut at `longest`, so that many names in one unterminated table cost no more than short ones."""
    return table[offset : offset + longest].partition(b"\0")[0]
