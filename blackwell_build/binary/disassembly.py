"""Which tensor-core instructions machine code holds."""

import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Generic, TypeVar

from blackwell_build import shell
from blackwell_build.arch import Target
from blackwell_build.binary import cubin
from blackwell_build.binary.elf import Elf
from blackwell_build.binary.limits import IMAGE_BYTES, MIB
from blackwell_build.binary.model import Binary, Entry
from blackwell_build.binary.payloads import Payloads
from blackwell_build.binary.region import Unreadable
from blackwell_build.binary.survey import survey_or_fail
from blackwell_build.findings import BadInput

if TYPE_CHECKING:
    from blackwell_build.binary.opcodes import Decoder

Label = TypeVar("Label", bound=Hashable)

_FIRST_WITH_TENSOR_CORES = 70
_INSTRUCTION_BYTES = 16
_MOST_PENDING_BYTES = 64 * MIB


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
    for folder in _folders_with_programs(toolkit_bin):
        if found := shutil.which(folder.absolute() / ("nvdisasm.exe" if os.name == "nt" else "nvdisasm")):
            return Path(found)
    raise BadInput(
        "disassembler-missing",
        "Reading machine code needs nvdisasm, which is not in this Python environment, the toolkit or PATH.",
        "Install NVIDIA's wheel.",
        shell.command(sys.executable, "-m", "pip", "install", "nvidia-cuda-nvdisasm"),
    )


class Census(Generic[Label]):
    """Counts the instructions of many cubins under the caller's labels. Threads may share one."""

    def __init__(self, nvdisasm: Path) -> None:
        self._nvdisasm = nvdisasm
        self._lock = Lock()
        self._decoders: dict[tuple[Label, Target], Decoder] = {}
        self._pending: defaultdict[tuple[Label, Target], bytearray] = defaultdict(bytearray)
        self._totals: dict[Label, Counter[str]] = {}

    def add(self, label: Label, entry: Entry, payloads: Payloads) -> None:
        self._totals.setdefault(label, Counter())
        if entry.image.target.number < _FIRST_WITH_TENSOR_CORES:
            return
        for kernel in cubin.code(Elf(payloads.region(entry))):
            if kernel.size % _INSTRUCTION_BYTES:
                raise Unreadable("a kernel ends in the middle of an instruction")
            code = kernel.read("a kernel", IMAGE_BYTES)
            with self._lock:
                self._pending[label, entry.image.target] += code
                if sum(map(len, self._pending.values())) > _MOST_PENDING_BYTES:
                    self._decode_pending()

    def totals(self) -> dict[Label, Counter[str]]:
        with self._lock:
            self._decode_pending()
        return self._totals

    def _decode_pending(self) -> None:
        from blackwell_build.binary.opcodes import Decoder

        pending, self._pending = self._pending, defaultdict(bytearray)
        for key in pending.keys() - self._decoders.keys():
            self._decoders[key] = Decoder(self._nvdisasm, key[1])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            counted = pool.map(lambda key: self._decoders[key].count(pending[key]), pending)
            for (label, _), counts in zip(pending, counted, strict=True):
                self._totals[label] += counts
