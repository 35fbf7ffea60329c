"""Fetches an image's bytes, unpacking them if need be."""

from typing import IO

from blackwell_build.binary.limits import IMAGE_BYTES, IMAGE_RATIO, UNPACKED_ALLOWANCE
from blackwell_build.binary.model import Entry, Payload
from blackwell_build.binary.region import Region, Unreadable


class Payloads:
    """The images of one file. Keeps the last payload, since concatenated images share one."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file = file
        self._allowance = max(UNPACKED_ALLOWANCE, IMAGE_RATIO * size)
        self._last: tuple[Payload, bytes] | None = None

    def region(self, entry: Entry) -> Region:
        payload = entry.payload
        stored = Region(self._file, payload.start, payload.size)
        if not payload.compression:
            return stored.part(entry.offset, entry.size, "a GPU image")
        if not self._last or self._last[0] != payload:
            self._allowance -= payload.unpacked_size
            if self._allowance < 0:
                raise Unreadable(f"its GPU images unpack to over the limit of {IMAGE_RATIO} times its size")
            unpack = _unpack_zstd if payload.compression == "zstd" else _unpack_lz4
            self._last = payload, unpack(stored.read("a GPU image", IMAGE_BYTES), payload.unpacked_size)
        return Region.of_bytes(self._last[1]).part(entry.offset, entry.size, "an unpacked GPU image")

    def read(self, entry: Entry) -> bytes:
        return self.region(entry).read("a GPU image", IMAGE_BYTES)


def _unpack_zstd(packed: bytes, size: int) -> bytes:
    import zstandard

    try:
        # Unlike decompress(), a reader does not trust the size that the frame claims.
        return zstandard.ZstdDecompressor().stream_reader(packed).read(size)
    except zstandard.ZstdError as corrupt:
        raise Unreadable(f"a compressed GPU image is corrupt ({corrupt})") from None


def _unpack_lz4(packed: bytes, size: int) -> bytes:
    import lz4.block  # type: ignore[import-untyped]

    try:
        return bytes(lz4.block.decompress(packed, uncompressed_size=size))
    except lz4.block.LZ4BlockError:
        raise Unreadable("a compressed GPU image is corrupt") from None
