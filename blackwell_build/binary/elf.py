"""The ELF section table, for host files and cubins alike.

Not pyelftools, which takes some 60 times as long for each object, and an archive can hold thousands.
"""

from struct import Struct

from blackwell_build.binary.region import Region, Section, Unreadable, c_string

MAGIC = b"\x7fELF"
_CUDA_MACHINE = 190
_DYNAMIC = 6
_NO_BITS = 8
_NEEDED = 1
_INDEX_IS_ELSEWHERE = 0xFFFF
_IDENTITY = Struct("4xBBBB8x")
# By ELF class: the header, a section header (name, type, offset, size, link) and a dynamic entry.
_LAYOUTS = {1: ("18xHI4xIII2xHHHHH", "II8xIII12x", "iI"), 2: ("18xHI8xQQI2xHHHHH", "II16xQQI20x", "qQ")}
_BYTE_ORDERS = {1: "<", 2: ">"}


class Elf:
    def __init__(self, region: Region) -> None:
        if region.peek(0, len(MAGIC)) != MAGIC:
            raise Unreadable("machine code does not start with an ELF header")
        elf_class, byte_order, _, self.os_abi = region.unpack(_IDENTITY, 0, "the ELF header")
        if elf_class not in _LAYOUTS or byte_order not in _BYTE_ORDERS:
            raise Unreadable("the ELF header is corrupt")
        header, self._row, self._dynamic_entry = (
            Struct(_BYTE_ORDERS[byte_order] + layout) for layout in _LAYOUTS[elf_class]
        )
        self._region = region
        machine, self.version, segments, table, self.flags, *sizes = region.unpack(
            header, 0, "the ELF header"
        )
        segment_size, segment_count, row_size, count, self._names_index = sizes
        # A cubin ends with this table, so nothing else shows that its last bytes are gone.
        region.part(segments, segment_size * segment_count, "the segment table")
        self.is_cubin: bool = machine == _CUDA_MACHINE
        self._rows = self._read_table(table, row_size, count) if table else []

    def _read_table(self, offset: int, row_size: int, count: int) -> list[tuple[int, ...]]:
        what = "the section table"
        if row_size != self._row.size:
            raise Unreadable("the ELF header is corrupt")
        # Numbers too large for the header are kept in the first row.
        *_, long_count, long_index = self._region.unpack(self._row, offset, what)
        if self._names_index == _INDEX_IS_ELSEWHERE:
            self._names_index = long_index
        table = self._region.part(offset, (count or long_count) * row_size, what)
        return list(self._row.iter_unpack(table.read(what)))

    def _contents(self, index: int, what: str) -> bytes:
        if index >= len(self._rows):
            raise Unreadable(f"{what} is missing")
        _, _, offset, size, _ = self._rows[index]
        return self._region.part(offset, size, what).read(what)

    @property
    def has_sections(self) -> bool:
        return bool(self._rows)

    def sections(self, *prefixes: bytes) -> list[Section]:
        """Those whose names start with any of `prefixes`. One that takes no room in the file is empty."""
        names = self._contents(self._names_index, "the table of section names")
        found = [
            Section(c_string(names, name), self._region.part(offset, size, "a section"))
            if kind != _NO_BITS
            else Section(c_string(names, name), self._region.part(0, 0, "a section"))
            for name, kind, offset, size, _ in self._rows
            if names.startswith(prefixes, name)
        ]
        return self._region.disjoint(found)

    def needed_libraries(self) -> list[bytes]:
        for index, (_, kind, _, _, link) in enumerate(self._rows):
            if kind == _DYNAMIC:
                table = self._contents(index, "the dynamic section")
                names = self._contents(link, "the table of dynamic names")
                whole_entries = table[: len(table) - len(table) % self._dynamic_entry.size]
                entries = self._dynamic_entry.iter_unpack(whole_entries)
                return [c_string(names, value) for tag, value in entries if tag == _NEEDED]
        return []
