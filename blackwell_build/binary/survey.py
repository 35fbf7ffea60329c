"""Finds the files with GPU code in a path: the file itself, or those in a folder or a wheel."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from blackwell_build.binary import ptx
from blackwell_build.binary.formats import HEAD_BYTES, identify, read_binary
from blackwell_build.binary.limits import MIB
from blackwell_build.binary.model import Binary
from blackwell_build.binary.payloads import Payloads
from blackwell_build.binary.region import Region, Unreadable
from blackwell_build.findings import BadInput, Finding, error

if TYPE_CHECKING:
    from blackwell_build.binary.wheels import Wheel

# Called while the file is still open, perhaps from several threads at once.
Visitor = Callable[[Binary, Payloads], None]

_MOST_THREADS = 4
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_BINARY_NAME = re.compile(r"\.(so(\.\d+)*|dll|pyd|cubin|fatbin|whl)$")
_MACH_O_MAGIC = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\x00\x05\x16\x07")
_GIT_LFS_POINTER = b"version https://git-lfs"
_UNKNOWN_FORMAT = "it is not a program, library, object, cubin, fatbin, PTX file or wheel"


@dataclass
class Survey:
    binaries: list[Binary] = field(default_factory=list)
    unreadable: list[Finding] = field(default_factory=list)

    def extend(self, other: "Survey") -> None:
        self.binaries += other.binaries
        self.unreadable += other.unreadable


def survey(path: Path, visit: Visitor | None = None) -> Survey:
    """One unreadable file does not hide the others."""
    return _Surveyor(visit).path(path)


def survey_among(paths: Sequence[Path], visit: Visitor | None = None) -> Survey:
    """As for a folder's contents: files of other kinds are passed over."""
    return _Surveyor(visit).among(paths)


def survey_or_fail(path: Path, visit: Visitor | None = None) -> list[Binary]:
    found = survey(path, visit)
    if found.unreadable:
        raise BadInput(found.unreadable[0].code, found.unreadable[0].message)
    return found.binaries


def _failed(name: object, cause: Exception) -> Survey:
    reason = cause.strerror if isinstance(cause, OSError) and cause.strerror else cause
    return Survey(unreadable=[error("input-unreadable", f"Cannot read {name}: {reason}.")])


def _member_format(name: str, head: bytes) -> str | None:
    """Among many files, the formats with a weak magic number or none must also have the right name."""
    name = name.lower()
    if head.startswith(_ZIP_MAGIC):
        return "zip" if name.endswith((".whl", ".zip")) else None
    found = identify(head)
    if found == "COFF" and not name.endswith((".obj", ".o")):
        return None
    if found or name.endswith(".ptx"):
        return found or "PTX"
    # Skipping a damaged library would let it through a gate. Text may be a linker script or a stored link.
    damaged = not head or b"\0" in head or not head.isascii() or head.startswith(_GIT_LFS_POINTER)
    if damaged and _BINARY_NAME.search(name) and not head.startswith(_MACH_O_MAGIC):
        raise Unreadable("it is named like a binary, but is empty, corrupt or a Git LFS pointer")
    return None


def _named_format(name: str, region: Region) -> str:
    head = region.peek(0, HEAD_BYTES)
    found = "zip" if head.startswith(_ZIP_MAGIC) else identify(head)
    if found:
        return found
    if head and (name.lower().endswith(".ptx") or ptx.is_ptx(region.peek(0, MIB))):
        return "PTX"
    raise Unreadable(_UNKNOWN_FORMAT if head else "it is empty")


@dataclass(frozen=True)
class _Surveyor:
    visit: Visitor | None

    def path(self, path: Path) -> Survey:
        try:
            mode = path.stat().st_mode
            if stat.S_ISDIR(mode):
                return self.among([path])
            if not stat.S_ISREG(mode):
                raise Unreadable("it is not a regular file")
            with path.open("rb") as file:
                region = Region.of_file(file)
                return self._contents(str(path), _named_format(path.name, region), region)
        except (OSError, Unreadable) as cause:
            return _failed(path, cause)

    def among(self, paths: Sequence[Path]) -> Survey:
        found = Survey()
        for path in _files_once(paths, lambda cause: found.extend(_failed(cause.filename, cause))):
            try:
                with path.open("rb") as file:
                    if file_format := _member_format(path.name, file.read(HEAD_BYTES)):
                        found.extend(self._contents(str(path), file_format, Region.of_file(file)))
            except (OSError, Unreadable) as cause:
                found.extend(_failed(path, cause))
        return found

    def _contents(self, name: str, file_format: str, region: Region, outer: "Wheel | None" = None) -> Survey:
        if file_format == "zip":
            return self._wheel(name, region, outer)
        payloads = Payloads(region.file, region.size)
        binary = read_binary(name, file_format, region, payloads)
        if not any(module.entries or module.others for module in binary.modules):
            return Survey()
        if self.visit:
            self.visit(binary, payloads)
        return Survey([binary])

    def _wheel(self, name: str, region: Region, outer: "Wheel | None") -> Survey:
        from concurrent.futures import ThreadPoolExecutor

        from blackwell_build.binary.wheels import Member, Wheel

        wheel = Wheel(region, outer)
        found = Survey()
        formats: dict[Member, str] = {}
        for member in wheel.members:
            try:
                if file_format := _member_format(member.filename, wheel.head(member, HEAD_BYTES)):
                    formats[member] = file_format
            except (OSError, Unreadable) as cause:
                found.extend(_failed(f"{name}!{member.filename}", cause))
        wheel.reserve(list(formats))

        def read(member: Member) -> Survey:
            label = f"{name}!{member.filename}"
            try:
                with wheel.unpacked(member) as contents:
                    return self._contents(label, formats[member], contents, wheel)
            except (OSError, Unreadable) as cause:
                return _failed(label, cause)

        # Inflating takes nearly all the time, and lets other threads run. The largest go first.
        largest_first = sorted(formats, key=lambda member: -member.compress_size)
        with ThreadPoolExecutor(1 if outer else min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            results = dict(zip(largest_first, pool.map(read, largest_first), strict=True))
        for member in formats:
            found.extend(results[member])
        return found


def _files_once(roots: Sequence[Path], on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Each file once, under its real name if it can. Links to folders are not followed."""
    seen: set[tuple[int, int]] = set()
    paths = list(reversed(roots))
    links: list[Path] = []
    while paths or links:
        path = (paths or links).pop()
        try:
            status = path.stat()
            if status.st_ino and (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            if stat.S_ISREG(status.st_mode):
                yield path
            elif stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as entries:
                    for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
                        if not entry.is_symlink():
                            paths.append(path / entry.name)
                        elif os.path.isfile(entry):  # noqa: PTH113
                            links.append(path / entry.name)
        except OSError as cause:
            on_error(cause)
