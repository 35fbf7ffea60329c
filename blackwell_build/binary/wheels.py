"""Members of wheels and other zip files. They unpack to nameless files, so no name becomes a path."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from blackwell_build.binary.limits import ARCHIVE_MEMBERS, MIB, NESTING, UNPACKED_ALLOWANCE, ZIP_RATIO
from blackwell_build.binary.region import Region, Unreadable

Member = zipfile.ZipInfo

_MOST_IN_MEMORY = 8 * MIB
# zipfile inflates these in bounded steps, unlike bzip2 and LZMA.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as cause:
        raise Unreadable(f"the zip data is truncated, corrupt or encrypted ({cause})") from None


class Wheel:
    """`region` is a whole file. A wheel inside another draws on the outer one's allowance."""

    def __init__(self, region: Region, outer: "Wheel | None" = None) -> None:
        self._outermost: Wheel = outer._outermost if outer else self
        self._depth: int = outer._depth + 1 if outer else 1
        self._allowance = max(UNPACKED_ALLOWANCE, ZIP_RATIO * region.size)
        self._lock = Lock()
        if self._depth > NESTING:
            raise Unreadable(f"archives are nested over the limit of {NESTING} deep")
        with _zip_errors():
            self._zip = zipfile.ZipFile(region.file)
        self.members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        if len(self.members) > ARCHIVE_MEMBERS:
            raise Unreadable(f"it is over the limit of {ARCHIVE_MEMBERS:,} members")
        if any(member.compress_type not in _METHODS for member in self.members):
            raise Unreadable("it uses a compression method other than deflate; unpack it first")

    def head(self, member: Member, size: int) -> bytes:
        with _zip_errors(), self._zip.open(member) as packed:
            return packed.read(size)

    def reserve(self, members: list[Member]) -> None:
        """Refuses a zip bomb before any of it is unpacked. zipfile stops at the declared sizes."""
        size = sum(member.file_size for member in members)
        with self._outermost._lock:
            self._outermost._allowance -= size
            if self._outermost._allowance < 0:
                raise Unreadable(
                    f"its binaries unpack to {size:,} bytes, over the limit of {ZIP_RATIO} times its size; "
                    "if you trust it, unpack it and inspect the folder"
                )

    @contextmanager
    def unpacked(self, member: Member) -> Iterator[Region]:
        with tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY) as copy:
            with _zip_errors(), self._zip.open(member) as packed:
                shutil.copyfileobj(packed, copy, MIB)
            yield Region.of_file(copy)
