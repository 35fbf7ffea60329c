"""Tells a file's format from its first bytes, and reads its GPU code. Nothing is loaded or run."""

import re
from collections.abc import Iterator

from blackwell_build.arch import Image
from blackwell_build.arch.releases import Version
from blackwell_build.binary import archive, coff, cubin, elf, fatbin, ptx
from blackwell_build.binary.limits import IMAGE_BYTES, MIB, NESTING
from blackwell_build.binary.model import Binary, Entry, Module, Payload
from blackwell_build.binary.payloads import Payloads
from blackwell_build.binary.region import Region, Unreadable

HEAD_BYTES = 64

_EXECUTABLE_CODE = b".nv_fatbin"
_RELOCATABLE_CODE = b"__nv_relfatbin"
_REGISTRATIONS = b".nvFatBinSegment"
# cuBLAS, cuDNN and their like load these kernels themselves. cuobjdump does not list them either.
_PRIVATE_CODE = b".cask_resource"
_LINK_REGISTRATION = b"\xb1CbF\x02\0\0\0"
# Wheel repair tools add a hash to the name; CUDA 10 and 11 on Windows add the minor version.
_RUNTIME_NAME = re.compile(rb"libcudart(?:-\w+)?\.so\.(\d\d?)\b|cudart64_(\d\d)", re.IGNORECASE)
# An image with no kernel and no variable is a few headers; larger ones need not be opened.
_LARGEST_EMPTY_IMAGE = 8192
# A plain listing opens a few images, and none larger than this.
_LARGEST_OPENED = 16 * MIB


def identify(head: bytes) -> str | None:
    """Among the formats that have a magic number."""
    if head.startswith(elf.MAGIC):
        return "ELF"
    if head.startswith(fatbin.MAGIC):
        return "fatbin"
    if head.startswith((archive.MAGIC, archive.THIN_MAGIC)):
        return "static library"
    if coff.is_program(head):
        return "PE"
    return "COFF" if coff.is_object(head) else None


def read_binary(name: str, file_format: str, region: Region, payloads: Payloads) -> Binary:
    reader = _Reader()
    modules = [
        module._replace(empty=_is_empty(module, payloads)) for module in reader.modules(file_format, region)
    ]
    if file_format == "ELF" and elf.Elf(region).is_cubin:
        file_format = "cubin"
    toolkit = _toolkit(modules, payloads)
    return Binary(name, file_format, tuple(modules), reader.runtime, toolkit, reader.has_private_code)


class _Reader:
    def __init__(self) -> None:
        self.runtime: int | None = None
        self.has_private_code = False
        self._fatbins = fatbin.FatbinReader()

    def modules(self, file_format: str, region: Region, depth: int = 1) -> Iterator[Module]:
        match file_format:
            case "fatbin":
                yield from self._fatbins.modules(region)
            case "PTX":
                target, version = ptx.header(region.read("the PTX", IMAGE_BYTES))
                yield _lone_image(Image(target, "ptx"), region, version)
            case "ELF":
                yield from self._elf_modules(region)
            case "PE" | "COFF":
                yield from self._host_modules(coff.Coff(region))
            case _:
                if depth > NESTING:
                    raise Unreadable(f"archives are nested over the limit of {NESTING} deep")
                for member in archive.members(region):
                    if member_format := identify(member.peek(0, HEAD_BYTES)):
                        yield from self.modules(member_format, member, depth + 1)

    def _elf_modules(self, region: Region) -> Iterator[Module]:
        file = elf.Elf(region)
        if file.is_cubin:
            yield _lone_image(Image(cubin.target(file), "sass"), region)
        elif file.has_sections:
            yield from self._host_modules(file)
        else:
            yield from self._fatbins.search(region)

    def _host_modules(self, file: elf.Elf | coff.Coff) -> Iterator[Module]:
        executable, relocatable = (
            [module for section in file.sections(name) for module in self._fatbins.modules(section.data)]
            for name in (_EXECUTABLE_CODE, _RELOCATABLE_CODE)
        )
        if not executable and not relocatable:
            return
        self.has_private_code |= bool(file.sections(_PRIVATE_CODE))
        for library in file.needed_libraries():
            if runtime := _RUNTIME_NAME.match(library):
                self.runtime = max(self.runtime or 0, int(runtime[1] or runtime[2]))
        links = sum(
            section.data.read("the list of fatbins").count(_LINK_REGISTRATION)
            for section in file.sections(_REGISTRATIONS)
        )
        # The device linker emits no PTX. If other modules have none either, all are judged on their own.
        links_are_known = links == sum(not _has_ptx(module) for module in executable)
        for module in executable:
            yield module._replace(role="link") if links_are_known and not _has_ptx(module) else module
        for module in relocatable:
            yield module._replace(role="relocatable", superseded=bool(executable))


def _lone_image(image: Image, region: Region, ptx_version: Version = ()) -> Module:
    payload = Payload(region.start, region.size, "", region.size)
    return Module((Entry(image, payload, region.size, 0, ptx_version),))


def _has_ptx(module: Module) -> bool:
    return any(entry.image.kind == "ptx" for entry in module.entries)


def _is_cheap(entry: Entry) -> bool:
    return not entry.payload.compression or entry.payload.unpacked_size <= _LARGEST_OPENED


def _is_empty(module: Module, payloads: Payloads) -> bool:
    """nvcc adds such a module to most programs, for its default target whatever the others have."""
    if module.others or not all(e.size <= _LARGEST_EMPTY_IMAGE and _is_cheap(e) for e in module.entries):
        return False
    return all(
        ptx.is_empty(payloads.read(entry))
        if entry.image.kind == "ptx"
        else cubin.is_empty(elf.Elf(payloads.region(entry)))
        for entry in module.entries
    )


def _toolkit(modules: list[Module], payloads: Payloads) -> Version:
    """The release that made the smallest cubin: opening every one would cost more than all the rest."""
    cubins = (entry for module in modules for entry in module.entries if entry.image.kind == "sass")
    smallest = min(filter(_is_cheap, cubins), key=lambda entry: entry.payload.unpacked_size, default=None)
    return cubin.toolkit(elf.Elf(payloads.region(smallest))) if smallest else ()
