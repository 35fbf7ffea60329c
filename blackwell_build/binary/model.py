"""What the readers find. Plain values only."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from blackwell_build.arch import Image
from blackwell_build.arch.releases import Version

Compression = Literal["", "lz4", "zstd"]
# "link" is the device linker's output, and "relocatable" its input.
Role = Literal["whole", "relocatable", "link"]


class Payload(NamedTuple):
    """Where code lies in its file. `nvcc --concat` packs several images into one payload."""

    start: int
    size: int
    compression: Compression = ""
    unpacked_size: int = 0


class Entry(NamedTuple):
    """One image, at `offset` in its unpacked payload."""

    image: Image
    payload: Payload
    size: int
    offset: int = 0
    ptx_version: Version = ()


class Module(NamedTuple):
    """One source file's code for all its targets. The driver loads one entry of each module.

    `others` names what no driver loads as it is, such as LTO IR. An `empty` module holds no kernel
    and no variable. A `superseded` one was kept in a program beside the link that was made from it.
    """

    entries: tuple[Entry, ...]
    others: tuple[str, ...] = ()
    role: Role = "whole"
    empty: bool = False
    superseded: bool = False


@dataclass(frozen=True)
class Binary:
    """A file with GPU code. `runtime` is the libcudart that it links to, `toolkit` what compiled it."""

    name: str
    format: str
    modules: tuple[Module, ...]
    runtime: int | None = None
    toolkit: Version = ()
    has_private_code: bool = False

    @property
    def has_code(self) -> bool:
        return not all(module.empty for module in self.modules)

    @property
    def cuda_major(self) -> int | None:
        return self.runtime or (self.toolkit[0] if self.toolkit else None)


def count_images(binaries: Iterable[Binary], *, superseded: bool = False) -> Counter[Image]:
    return Counter(
        entry.image
        for binary in binaries
        for module in binary.modules
        if module.superseded == superseded
        for entry in module.entries
    )


def count_others(binaries: Iterable[Binary]) -> Counter[str]:
    return Counter(other for binary in binaries for module in binary.modules for other in module.others)
