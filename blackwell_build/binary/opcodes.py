"""Counts tensor-core instructions without disassembling every kernel.

Since Volta an instruction is 16 bytes, and its low 12 bits are the opcode. nvdisasm names one sample of
each opcode, which shows the ones that multiply matrices, and then each distinct instruction with such an
opcode. So no table of encodings is kept here, and a whole library takes a few calls for each target.
"""

import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from blackwell_build.arch import Target
from blackwell_build.binary.region import Unreadable
from blackwell_build.findings import BadInput

Label = TypeVar("Label", bound=Hashable)

_WIDTH = 16
_OPCODES = 1 << 12
_LINE = re.compile(r"^\s+/\*[0-9a-f]+\*/\s+(?:@!?\w+\s+)?([\w.]+)", re.MULTILINE)
_TENSOR_CORE = re.compile(r"[A-Z]+MMA\b")
_MOST_UNNAMED = 100_000
_SECONDS_A_CALL = 120


def _opcode(instruction: bytes) -> int:
    return int.from_bytes(instruction[:2], "little") % _OPCODES


class Decoder(Generic[Label]):
    """Counts for one target. Starting nvdisasm is the main cost, so all labels' questions are saved up."""

    def __init__(self, nvdisasm: Path, target: Target) -> None:
        self._nvdisasm = nvdisasm
        self._target = target
        self._multiplies: dict[int, bool] = {}
        self._may_multiply = np.ones(_OPCODES, bool)
        self._unnamed: defaultdict[Label, Counter[bytes]] = defaultdict(Counter)
        self._counts: defaultdict[Label, Counter[str]] = defaultdict(Counter)

    def add(self, label: Label, code: bytes) -> None:
        if len(code) % _WIDTH:
            raise Unreadable("a kernel ends in the middle of an instruction")
        every = np.frombuffer(code, f"V{_WIDTH}")
        opcodes = np.frombuffer(code, "<u2")[:: _WIDTH // 2] % _OPCODES
        for start in range(0, len(every), _MOST_UNNAMED):
            batch = slice(start, start + _MOST_UNNAMED)
            self._unnamed[label].update(every[batch][self._may_multiply[opcodes[batch]]].tolist())
            if self._saved_up() > _MOST_UNNAMED:
                self._drop_other_opcodes()
                if self._saved_up() > _MOST_UNNAMED // 2:
                    self._name_the_rest()

    def totals(self) -> dict[Label, Counter[str]]:
        self._drop_other_opcodes()
        self._name_the_rest()
        return self._counts

    def _saved_up(self) -> int:
        return sum(map(len, self._unnamed.values()))

    def _distinct(self) -> list[bytes]:
        return list(dict.fromkeys(each for unnamed in self._unnamed.values() for each in unnamed))

    def _drop_other_opcodes(self) -> None:
        samples = {_opcode(each): each for each in self._distinct() if _opcode(each) not in self._multiplies}
        for opcode, name in zip(samples, self._names(samples.values()), strict=True):
            self._may_multiply[opcode] = self._multiplies[opcode] = bool(_TENSOR_CORE.match(name))
        for label, unnamed in self._unnamed.items():
            self._unnamed[label] = Counter(
                {each: n for each, n in unnamed.items() if self._multiplies[_opcode(each)]}
            )

    def _name_the_rest(self) -> None:
        distinct = self._distinct()
        names = dict(zip(distinct, self._names(distinct), strict=True))
        for label, unnamed in self._unnamed.items():
            for each, times in unnamed.items():
                self._counts[label][names[each]] += times
        self._unnamed.clear()

    def _names(self, instructions: Collection[bytes]) -> list[str]:
        names = _LINE.findall(self._disassemble(b"".join(instructions))) if instructions else []
        if len(names) != len(instructions):
            raise self._failure(f"it named {len(names)} of {len(instructions)} instructions")
        return names

    def _disassemble(self, code: bytes) -> str:
        with tempfile.TemporaryDirectory(prefix="blackwell-build-") as folder:
            raw = Path(folder, "instructions")
            raw.write_bytes(code)
            command = [str(self._nvdisasm), "--binary", f"SM{self._target}", "--no-dataflow", str(raw)]
            try:
                done = subprocess.run(
                    command, capture_output=True, text=True, errors="replace", timeout=_SECONDS_A_CALL
                )
            except (OSError, subprocess.TimeoutExpired) as failure:
                raise self._failure(str(failure)) from None
        if done.returncode:
            raise self._failure(done.stderr.strip().partition("\n")[0] or f"exit status {done.returncode}")
        return done.stdout

    def _failure(self, reason: str) -> BadInput:
        return BadInput(
            "disassembly-failed",
            f"{self._nvdisasm} could not read the code for {self._target}:\n  {reason}",
            "if the file is sound, use an nvdisasm that knows this target: upgrade nvidia-cuda-nvdisasm, "
            "or name a toolkit with --nvcc.",
        )
