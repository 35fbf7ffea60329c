"""Which tensor-core instructions machine code holds."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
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


def instructions(
    path: Path, words: Sequence[str], *, toolkit_bin: Path | None = None
) -> dict[str, dict[Target, Counter[str]]]:
    """For the kernels with each word in their names, each target's count of each tensor-core mnemonic."""
    census: Census[tuple[str, Target]] = Census(find_nvdisasm(toolkit_bin))

    def add_machine_code(binary: Binary, payloads: Payloads) -> None:
        for module in binary.modules:
            for entry in module.entries:
                if entry.image.kind == "sass" and not module.superseded:
                    for word in words:
                        census.add((word, entry.image.target), entry, payloads, word)

    survey_or_fail(path, add_machine_code)
    found: dict[str, dict[Target, Counter[str]]] = {word: {} for word in words}
    for (word, target), counts in sorted(census.totals().items()):
        found[word][target] = counts
    return found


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
        self._labels: dict[Label, None] = {}
        self._decoders: dict[Target, Decoder[Label]] = {}

    def add(self, label: Label, entry: Entry, payloads: Payloads, word: str = "") -> None:
        from blackwell_build.binary.opcodes import Decoder

        target = entry.image.target
        has_tensor_cores = target.number >= _FIRST_WITH_TENSOR_CORES
        kernels = cubin.code(Elf(payloads.region(entry)), word) if has_tensor_cores else []
        with self._lock:
            self._labels[label] = None
            if target not in self._decoders:
                self._decoders[target] = Decoder(self._nvdisasm, target)
            for kernel in kernels:
                self._decoders[target].add(label, kernel.read("a kernel", IMAGE_BYTES))

    def totals(self) -> dict[Label, Counter[str]]:
        totals: dict[Label, Counter[str]] = {label: Counter() for label in self._labels}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for counted in pool.map(lambda decoder: decoder.totals(), self._decoders.values()):
                for label, counts in counted.items():
                    totals[label] += counts
        return totals
