"""Which tensor-core instructions machine code holds."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Generic, TypeVar

from blackwell_build import shell
from blackwell_build.arch import Target
from blackwell_build.binary import cubin
from blackwell_build.binary.elf import Elf
from blackwell_build.binary.limits import IMAGE_BYTES
from blackwell_build.binary.model import Binary, Entry
from blackwell_build.binary.payloads import Payloads
from blackwell_build.binary.survey import survey_or_fail
from blackwell_build.findings import BadInput

if TYPE_CHECKING:
    from blackwell_build.binary.opcodes import Decoder

Label = TypeVar("Label", bound=Hashable)

_FIRST_WITH_TENSOR_CORES = 70


def instructions(path: Path, *, toolkit_bin: Path | None = None) -> dict[Target, Counter[str]]:
    """For each machine-code target in the file, how often each tensor-core mnemonic occurs."""
    census: Census[Target] = Census(find_nvdisasm(toolkit_bin))

    def add_machine_code(binary: Binary, payloads: Payloads) -> None:
        for module in binary.modules:
            for entry in module.entries:
                if entry.image.kind == "sass" and not module.superseded:
                    census.add(entry.image.target, entry, payloads)

    survey_or_fail(path, add_machine_code)
    return dict(sorted(census.totals().items()))


def _folders_with_programs(toolkit_bin: Path | None) -> Iterator[Path]:
    for folder in filter(None, sys.path):
        yield from sorted(Path(folder).glob("nvidia/cu*/bin"), reverse=True)
    if toolkit_bin:
        yield toolkit_bin
    yield from map(Path, filter(None, os.get_exec_path()))


def find_nvdisasm(toolkit_bin: Path | None = None) -> Path:
    """From NVIDIA's wheel, which is likely the newest; else from the toolkit; else from PATH."""
    name = "nvdisasm.exe" if os.name == "nt" else "nvdisasm"
    for folder in _folders_with_programs(toolkit_bin):
        if found := shutil.which(str(folder.absolute() / name)):
            return Path(found)
    raise BadInput(
        "disassembler-missing",
        "Reading machine code needs nvdisasm, which is not in this Python environment, the toolkit or PATH.",
        "install NVIDIA's wheel:",
        shell.command(sys.executable, "-m", "pip", "install", "nvidia-cuda-nvdisasm"),
    )


class Census(Generic[Label]):
    """Counts the instructions of many cubins under the caller's labels. Threads may share one."""

    def __init__(self, nvdisasm: Path) -> None:
        self._nvdisasm = nvdisasm
        self._lock = Lock()
        self._decoders: dict[tuple[Label, Target], Decoder] = {}

    def add(self, label: Label, entry: Entry, payloads: Payloads) -> None:
        from blackwell_build.binary.opcodes import Decoder

        target = entry.image.target
        kernels = cubin.code(Elf(payloads.region(entry))) if target.number >= _FIRST_WITH_TENSOR_CORES else []
        with self._lock:
            if (label, target) not in self._decoders:
                self._decoders[label, target] = Decoder(self._nvdisasm, target)
            for kernel in kernels:
                self._decoders[label, target].add(kernel.read("a kernel", IMAGE_BYTES))

    def totals(self) -> dict[Label, Counter[str]]:
        totals: dict[Label, Counter[str]] = {label: Counter() for label, _ in self._decoders}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            counted = pool.map(lambda decoder: decoder.totals(), self._decoders.values())
            for (label, _), counts in zip(self._decoders, counted, strict=True):
                totals[label] += counts
        return totals
