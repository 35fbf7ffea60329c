"""NVIDIA's fatbin container. It has no public specification: the tests compare with cuobjdump."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from blackwell_build.arch import Image, Kind, Target
from blackwell_build.binary.limits import IMAGE_BYTES, IMAGES_IN_A_FILE, MIB
from blackwell_build.binary.model import Compression, Entry, Module, Payload
from blackwell_build.binary.region import Region, Unreadable

MAGIC = b"\x50\xed\x55\xba"
_SIGNATURE = MAGIC + b"\x01\x00\x10\x00"  # With version 1 and a header of 16 bytes.
_HEADER = Struct("<8sQ")
_ENTRY = Struct("<H2xIQIIHHIIIQ8xQ")
_PAIR = Struct("<II")

_KINDS: dict[int, Kind] = {1: "ptx", 2: "sass"}
_OTHER_KINDS = {8: "LTO IR"}
_CONCATENATED = 0x100
_SUFFIX_FLAGS = {0x100000: "a", 0x200000: "f"}
_COMPRESSION_FLAGS: dict[int, Compression] = {0x2000: "lz4", 0x8000: "zstd"}
_TARGET_NUMBERS = range(10, 1000)


class _Header(NamedTuple):
    kind: int
    size: int  # Inside a concatenated entry, the image's offset in the payload instead.
    payload_size: int
    packed_size: int
    options_offset: int
    minor: int
    major: int
    number: int
    name_offset: int
    name_size: int
    flags: int
    unpacked_size: int

    @property
    def target(self) -> Target:
        return Target(self.number, next((s for bit, s in _SUFFIX_FLAGS.items() if self.flags & bit), ""))


class FatbinReader:
    """Reads the fatbins of one file, and counts their images against the limit."""

    def __init__(self) -> None:
        self._headers_read = 0

    def modules(self, section: Region) -> Iterator[Module]:
        """The fatbins that fill `section`. Linkers put zeros between them."""
        offset = 0
        while (offset := _skip_zeros(section, offset)) < section.size:
            module, offset = self._module(section, offset)
            yield module

    def search(self, region: Region) -> Iterator[Module]:
        """The fatbins anywhere in `region`, for a program whose section table was stripped."""
        offset = 0
        while len(chunk := region.peek(offset, MIB)) >= _HEADER.size:
            found = chunk.find(_SIGNATURE)
            if found < 0:
                offset += len(chunk) - len(_SIGNATURE)
            else:
                module, offset = self._module(region, offset + found)
                yield module

    def _count(self) -> None:
        self._headers_read += 1
        if self._headers_read > IMAGES_IN_A_FILE:
            raise Unreadable(f"it is over the limit of {IMAGES_IN_A_FILE:,} GPU images")

    def _module(self, region: Region, offset: int) -> tuple[Module, int]:
        self._count()
        signature, size = region.unpack(_HEADER, offset, "a fatbin's header")
        if signature != _SIGNATURE:
            raise Unreadable("a fatbin's header is corrupt, or of an unknown version")
        entries, others = [], []
        for header, payload, start, length in self._images(
            region.part(offset + _HEADER.size, size, "a fatbin")
        ):
            if header.kind not in _KINDS:
                name = _OTHER_KINDS.get(header.kind, f"code of unknown kind {header.kind}")
                others.append(f"{name} for {header.target}")
                continue
            if header.number not in _TARGET_NUMBERS or not 0 < length <= payload.unpacked_size - start:
                raise Unreadable("a GPU image's header is corrupt")
            kind = _KINDS[header.kind]
            version = (header.major, header.minor) if kind == "ptx" else ()
            entries.append(Entry(Image(header.target, kind), payload, length, start, version))
        return Module(tuple(entries), tuple(others)), offset + _HEADER.size + size

    def _header(self, region: Region, offset: int) -> _Header:
        self._count()
        return _Header(*region.unpack(_ENTRY, offset, "a GPU image's header"))

    def _images(self, body: Region) -> Iterator[tuple[_Header, Payload, int, int]]:
        """Each image's header and payload, then its offset and size in that payload."""
        offset = 0
        while offset < body.size:
            header = self._header(body, offset)
            if header.size < _ENTRY.size:
                raise Unreadable("a GPU image's header is corrupt")
            payload = _payload(header, body.part(offset + header.size, header.payload_size, "a GPU image"))
            if header.kind == _CONCATENATED:
                for inner in self._concatenated(body.part(offset, header.size, "a GPU image's header")):
                    yield inner, payload, inner.size, inner.payload_size
            else:
                yield header, payload, 0, payload.unpacked_size
            offset += header.size + header.payload_size

    def _concatenated(self, outer: Region) -> Iterator[_Header]:
        count, _ = outer.unpack(_PAIR, _ENTRY.size, "a list of concatenated images")
        offset = _ENTRY.size + _PAIR.size
        taken = 0
        for _ in range(count):
            header = self._header(outer, offset)
            if header.size < taken:
                raise Unreadable("concatenated images overlap")
            taken = header.size + header.payload_size
            yield header
            # The source's name and the compiler's options follow, each with a zero and padded to 8 bytes.
            end = max(_ENTRY.size, header.name_offset + header.name_size + 1)
            if header.options_offset:
                start, size = outer.unpack(_PAIR, offset + header.options_offset, "a GPU image's options")
                end = max(end, start + size + 1)
            offset += end + -end % 8


def _payload(header: _Header, data: Region) -> Payload:
    for bit, compression in _COMPRESSION_FLAGS.items():
        if header.flags & bit:
            if header.unpacked_size > IMAGE_BYTES:
                raise Unreadable(f"a GPU image unpacks to over the limit of {IMAGE_BYTES // MIB} MiB")
            packed = data.part(0, header.packed_size, "a compressed GPU image")
            return Payload(packed.start, packed.size, compression, header.unpacked_size)
    return Payload(data.start, data.size, "", data.size)


def _skip_zeros(region: Region, offset: int) -> int:
    step = 64
    while chunk := region.peek(offset, step):
        rest = chunk.lstrip(b"\0")
        offset += len(chunk) - len(rest)
        if rest:
            break
        step = min(2 * step, MIB)
    return offset
