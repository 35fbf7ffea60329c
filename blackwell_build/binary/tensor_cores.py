"""Which tensor-core instructions are in the code that each GPU would load."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blackwell_build.binary import ptx
from blackwell_build.binary.disassembly import Census, find_nvdisasm
from blackwell_build.binary.loading import Device, loads
from blackwell_build.binary.model import Binary, Entry
from blackwell_build.binary.payloads import Payloads


@dataclass
class Instructions:
    """PTX is kept apart from machine code: what the driver will make of it is not known here."""

    machine_code: Counter[str] = field(default_factory=Counter)
    fp4_in_ptx: Counter[str] = field(default_factory=Counter)

    @property
    def fp4(self) -> list[str]:
        # OMMA and UTCOMMA take only FP4; QMMA names its operands' types.
        return [name for name, _ in self.machine_code.most_common() if "OMMA" in name or "E2M1" in name]


class InstructionFinder:
    def __init__(self, devices: Sequence[Device], toolkit_bin: Path | None) -> None:
        self._devices = devices
        self._census: Census[frozenset[Device]] = Census(find_nvdisasm(toolkit_bin))
        self._in_ptx: list[tuple[set[Device], Counter[str]]] = []

    def visit(self, binary: Binary, payloads: Payloads) -> None:
        users: defaultdict[Entry, set[Device]] = defaultdict(set)
        for device in self._devices:
            for load in loads(binary, device):
                for entry in () if load.obstacle else load.entries:
                    users[entry].add(device)
        for entry in sorted(users, key=lambda entry: entry.payload.start):
            if entry.image.kind == "sass":
                self._census.add(frozenset(users[entry]), entry, payloads)
            else:
                self._in_ptx.append((users[entry], Counter(ptx.fp4_multiplies(payloads.read(entry)))))

    def results(self) -> dict[Device, Instructions]:
        found = {device: Instructions() for device in self._devices}
        for devices, counts in self._census.totals().items():
            for device in devices:
                found[device].machine_code += counts
        for users, counts in self._in_ptx:
            for device in users:
                found[device].fp4_in_ptx += counts
        return found
