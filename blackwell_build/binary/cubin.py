"""Machine code for one target: an ELF file with NVIDIA's flags and notes."""

import re

from blackwell_build.arch import Target
from blackwell_build.arch.releases import Version
from blackwell_build.binary.elf import Elf
from blackwell_build.binary.region import Region, Unreadable

# The layout before CUDA 12.8, which CUDA 12 kept for GPUs up to Hopper.
_OLD_ABI = 0x33
_OLD_A_FLAG = 0x800
_A_FLAG = 0x8
# CUDA 13 moved the flag to the first attribute of .nv.compat.
_A_ATTRIBUTE = b"\x02\x09\x01"
_NOTE_BYTES = 4096


def target(cubin: Elf) -> Target:
    old = cubin.os_abi == _OLD_ABI
    number = (cubin.flags if old else cubin.flags >> 8) & 0xFF
    if number < 10:
        raise Unreadable("the cubin names no architecture")
    if cubin.flags & (_OLD_A_FLAG if old else _A_FLAG) or _note(cubin, b".nv.compat").startswith(
        _A_ATTRIBUTE
    ):
        return Target(number, "a")
    # Only the assembler's command line records an `f`.
    return Target(number, "f" if b"-arch sm_%df" % number in _note(cubin, b".note.nv.tkinfo") else "")


def toolkit(cubin: Elf) -> Version:
    if cubin.os_abi == _OLD_ABI:
        return divmod(cubin.version, 10) if cubin.version in range(80, 130) else ()
    release = re.search(rb"release (\d\d)\.(\d\d?)", _note(cubin, b".note.nv.tkinfo"))
    return (int(release[1]), int(release[2])) if release else ()


def code(cubin: Elf, word: str) -> list[Region]:
    """Of the kernels that have `word` in their names."""
    return [section.data for section in cubin.sections(b".text") if word.encode() in section.name]


def is_empty(cubin: Elf) -> bool:
    return not cubin.sections(b".text", b".nv.global", b".nv.constant")


def _note(cubin: Elf, name: bytes) -> bytes:
    return next((section.data.peek(0, _NOTE_BYTES) for section in cubin.sections(name)), b"")
