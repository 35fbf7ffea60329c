"""What a GPU's driver does with each module of a binary."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from blackwell_build.arch import Capability, Image
from blackwell_build.arch.compatibility import best_image
from blackwell_build.arch.releases import FIRST_DRIVER_WITH_COMPRESSION, Version
from blackwell_build.binary import ptx
from blackwell_build.binary.model import Binary, Entry, Module
from blackwell_build.machine import Driver

Obstacle = Literal["no-image", "old-driver", "compression", "new-ptx"]

# Each link is weighed against every part. Beyond this many, all modules are judged on their own.
_MOST_LINKS = 100
_FIRST_WITH_FP4 = Capability(10, 0)
_FIRST_CUDA_WITH_ZSTD: Version = (12, 4)


class Device(NamedTuple):
    """A GPU to judge for. With no driver known, a new enough one is assumed."""

    gpu: Capability
    driver: Driver | None = None

    @property
    def has_fp4_tensor_cores(self) -> bool:
        return self.gpu >= _FIRST_WITH_FP4


class Load(NamedTuple):
    """`entries` are those that the driver would take: one, or the parts of a link that it makes again."""

    module: Module
    entries: tuple[Entry, ...]
    needs_jit: bool = False
    obstacle: Obstacle | None = None


def loads(binary: Binary, device: Device) -> Iterator[Load]:
    """One for each module that holds anything."""
    links = [module for module in binary.modules if module.role == "link"]
    if len(links) > _MOST_LINKS:
        links = []
    parts = [module for module in binary.modules if links and module.role == "relocatable"]
    parts = [part for part in parts if not part.empty]
    # Where a link has no code for the GPU, the driver links the parts itself, if each has some.
    chosen_parts = [_choose(part, device.gpu) for part in parts]
    relinked = tuple(entry for (entry,) in chosen_parts) if all(chosen_parts) else ()
    if parts and all(link.empty for link in links):
        stand_in = Module(tuple(entry for part in parts for entry in part.entries), parts[0].others)
        yield _load(binary, device, stand_in, relinked, relinks=True)
    for module in binary.modules:
        if module.empty or (links and module.role == "relocatable"):
            continue
        chosen = _choose(module, device.gpu)
        relinks = not chosen and bool(parts) and module.role == "link"
        yield _load(binary, device, module, relinked if relinks else chosen, relinks=relinks)


@lru_cache(maxsize=4096)
def _best_index(images: tuple[Image, ...], gpu: Capability) -> int | None:
    best = best_image(images, gpu)
    return images.index(best) if best else None


def _choose(module: Module, gpu: Capability) -> tuple[Entry, ...]:
    index = _best_index(tuple(entry.image for entry in module.entries), gpu)
    return () if index is None else (module.entries[index],)


def _load(
    binary: Binary, device: Device, module: Module, entries: tuple[Entry, ...], *, relinks: bool
) -> Load:
    if not entries:
        return Load(module, (), obstacle="no-image")
    needs_jit = relinks or entries[0].image.kind == "ptx"
    obstacle = _obstacle(binary, entries, device.driver) if device.driver else None
    return Load(module, entries, needs_jit, obstacle)


def _obstacle(binary: Binary, entries: tuple[Entry, ...], driver: Driver) -> Obstacle | None:
    major = driver.cuda_major
    if major and binary.cuda_major and major < binary.cuda_major:
        return "old-driver"
    if _predates_zstd(driver) and any(entry.payload.compression == "zstd" for entry in entries):
        return "compression"
    if offered := driver.cuda or (major and (major,)):
        needed = max(
            (ptx.first_cuda(entry.ptx_version) for entry in entries if entry.ptx_version), default=()
        )
        if needed[: len(offered)] > offered:
            return "new-ptx"
    return None


def _predates_zstd(driver: Driver) -> bool:
    # The CUDA version comes first: a forward-compatibility package raises it above the driver's own.
    if driver.cuda:
        return driver.cuda < _FIRST_CUDA_WITH_ZSTD
    return driver.branch is not None and driver.branch < FIRST_DRIVER_WITH_COMPRESSION
