"""The section table and imports of Windows programs, libraries (PE) and objects (COFF)."""

from struct import Struct

from blackwell_build.binary.region import Region, Section, Unreadable, c_string

_MACHINES = (b"\x64\x86", b"\x64\xaa", b"\x4c\x01", b"\x41\xa6")  # x64, Arm64, x86, Arm64EC
_BIG_OBJECT_ID = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
_NUMBER = Struct("<I")
_HEADER = Struct("<2xH4xIIH2x")
_BIG_HEADER = Struct("<44xIII")  # cl /bigobj
_SYMBOL_SIZE = 18
_BIG_SYMBOL_SIZE = 20
_SECTION = Struct("<8sIIII16x")
_IMPORT = Struct("<12xI4x")
# By the optional header's magic number: where it holds the address of the import table.
_IMPORTS_FIELD = {b"\x0b\x01": 104, b"\x0b\x02": 120}
_MOST_IMPORTS = 512
_LONGEST_NAME = 128
_PE_OFFSET_FIELD = 0x3C


def is_program(head: bytes) -> bool:
    # Two letters alone could start a text file.
    return head.startswith(b"MZ") and b"\0" in head


def is_object(head: bytes) -> bool:
    return head[12:28] == _BIG_OBJECT_ID or (head.startswith(_MACHINES) and head[16:18] == b"\0\0")


class Coff:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._optional_header = b""
        head = region.peek(0, _BIG_HEADER.size)
        if head[12:28] == _BIG_OBJECT_ID:
            count, symbols, symbol_count = region.unpack(_BIG_HEADER, 0, "the COFF header")
            table = _BIG_HEADER.size
            self._strings = symbols + symbol_count * _BIG_SYMBOL_SIZE
        else:
            header = self._after_signature() if head.startswith(b"MZ") else 0
            count, symbols, symbol_count, optional_size = region.unpack(_HEADER, header, "the COFF header")
            self._optional_header = region.peek(header + _HEADER.size, optional_size)
            table = header + _HEADER.size + optional_size
            self._strings = symbols + symbol_count * _SYMBOL_SIZE
        what = "the section table"
        self._rows = list(_SECTION.iter_unpack(region.part(table, count * _SECTION.size, what).read(what)))
        # The table comes first in these files, so reading it proves nothing about their end.
        region.part(0, max((start + size for *_, size, start in self._rows if start), default=0), "a section")
        if symbols:
            (strings_size,) = region.unpack(_NUMBER, self._strings, "the symbol table")
            region.part(self._strings, strings_size, "the symbol table")

    def _after_signature(self) -> int:
        offset: int = self._region.unpack(_NUMBER, _PE_OFFSET_FIELD, "the DOS header")[0]
        if self._region.peek(offset, 4) != b"PE\0\0":
            raise Unreadable("the PE header is missing, so the file is truncated or corrupt")
        return offset + 4

    def sections(self, *prefixes: bytes) -> list[Section]:
        """Names are cut to eight bytes, as a program's are."""
        wanted = tuple(prefix[:8] for prefix in prefixes)
        found = [
            Section(name, self._region.part(start, min(size, loaded_size or size), "a section"))
            for short_name, loaded_size, _, size, start in self._rows
            if start and (name := self._full_name(short_name)).startswith(wanted)
        ]
        return self._region.disjoint(found)

    def _full_name(self, field: bytes) -> bytes:
        """An object spells a longer name as "/" and its place among the strings that follow the symbols."""
        name = c_string(field)
        if not (name.startswith(b"/") and name[1:].isdigit()):
            return name
        return c_string(self._region.peek(self._strings + int(name[1:]), _LONGEST_NAME))

    def _at_address(self, address: int, most: int) -> bytes:
        for _, _, section_address, size, start in self._rows:
            if 0 <= address - section_address < size:
                return self._region.peek(start + address - section_address, most)
        return b""

    def needed_libraries(self) -> list[bytes]:
        field = _IMPORTS_FIELD.get(self._optional_header[:2], len(self._optional_header))
        address = int.from_bytes(self._optional_header[field : field + 4], "little")
        table = self._at_address(address, _MOST_IMPORTS * _IMPORT.size) if address else b""
        names = []
        for (name,) in _IMPORT.iter_unpack(table[: len(table) - len(table) % _IMPORT.size]):
            if not name:
                break
            names.append(c_string(self._at_address(name, _LONGEST_NAME)))
        return names
