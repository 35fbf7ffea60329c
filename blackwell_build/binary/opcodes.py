"""Counts tensor-core instructions without disassembling every kernel.

Since Volta an instruction is 16 bytes, and its low 12 bits are the opcode. nvdisasm names one sample of
each opcode, which shows the ones that multiply matrices, and then each distinct instruction with such an
opcode. So no table of encodings is kept here, and a whole library takes a few calls for each target.
"""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from blackwell_build.arch import Target
from blackwell_build.findings import BadInput

WIDTH = 16
_OPCODES = 1 << 12
_LINE = re.compile(r"^\s+/\*([0-9a-f]+)\*/\s+(?:@!?\w+\s+)?([\w.]+)", re.MULTILINE)
_TENSOR_CORE = re.compile(r"[A-Z]+MMA\b")
_INSTRUCTIONS_A_CALL = 100_000
_SECONDS_A_CALL = 120


class Decoder:
    """nvdisasm for one target, with what it has told so far."""

    def __init__(self, nvdisasm: Path, target: Target) -> None:
        self._nvdisasm = nvdisasm
        self._target = target
        self._asked = np.zeros(_OPCODES, bool)
        self._multiplies = np.zeros(_OPCODES, bool)

    def count(self, code: bytes | bytearray) -> Counter[str]:
        instructions = np.frombuffer(code, f"V{WIDTH}")
        opcodes = np.frombuffer(code, "<u2")[:: WIDTH // 2] % _OPCODES
        sample_at = np.full(_OPCODES, -1)
        sample_at[opcodes] = np.arange(len(opcodes))
        new = np.flatnonzero((sample_at >= 0) & ~self._asked)
        names = self._names(instructions[sample_at[new]].tolist())
        self._multiplies[new] = [bool(_TENSOR_CORE.match(name)) for name in names]
        self._asked[new] = True

        distinct = Counter(instructions[self._multiplies[opcodes]].tolist())
        counts: Counter[str] = Counter()
        for name, times in zip(self._names(list(distinct)), distinct.values(), strict=True):
            counts[name] += times
        return counts

    def _names(self, instructions: Sequence[bytes]) -> list[str]:
        names: list[str] = []
        for start in range(0, len(instructions), _INSTRUCTIONS_A_CALL):
            batch = instructions[start : start + _INSTRUCTIONS_A_CALL]
            listing = dict(_LINE.findall(self._disassemble(b"".join(batch))))
            if len(listing) != len(batch):
                raise self._failure(f"it named {len(listing)} of {len(batch)} instructions")
            names += listing.values()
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
            "If the file is sound, use an nvdisasm that knows this target: upgrade nvidia-cuda-nvdisasm, "
            "or name a toolkit with --nvcc.",
        )
