"""From what each module does on a GPU to one word for a file, a wheel or all the inputs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from blackwell_build.arch import Image
from blackwell_build.arch.compatibility import same_family
from blackwell_build.arch.releases import Version
from blackwell_build.binary.loading import Device, Obstacle, loads
from blackwell_build.binary.model import Binary, Module

Word = Literal["native", "jit", "partial", "none"]
WORST_FIRST: tuple[Word, ...] = ("none", "partial", "jit", "native")


@dataclass
class Verdict:
    """Counts of modules. Those `specialised` for other GPUs are `excused` beside a general one that loads."""

    native: int = 0
    jit: int = 0
    general: int = 0
    specialised: int = 0
    excused: int = 0
    obstacles: Counter[Obstacle] = field(default_factory=Counter)
    loaded: Counter[Image] = field(default_factory=Counter)
    unusable_general: set[Image] = field(default_factory=set)
    unusable_specialised: set[Image] = field(default_factory=set)
    newest_ptx: Version = ()

    @property
    def missing(self) -> int:
        return self.obstacles.total() - self.excused

    @property
    def unusable(self) -> set[Image]:
        """What the missing modules hold."""
        return self.unusable_general | (
            self.unusable_specialised if self.specialised > self.excused else set()
        )

    @property
    def modules(self) -> int:
        return self.native + self.jit + self.missing

    @property
    def word(self) -> Word:
        if not self.native + self.jit:
            return "none"
        return "partial" if self.missing else "jit" if self.jit else "native"


def judge(binary: Binary, device: Device) -> Verdict:
    verdict = Verdict()
    for module, entries, needs_jit, obstacle in loads(binary, device):
        verdict.newest_ptx = max((verdict.newest_ptx, *(entry.ptx_version for entry in entries)))
        if obstacle:
            verdict.obstacles[obstacle] += 1
            specialised = obstacle == "no-image" and _is_specialised(module)
            verdict.specialised += specialised
            unusable = verdict.unusable_specialised if specialised else verdict.unusable_general
            unusable.update(entry.image for entry in module.entries)
            continue
        verdict.native += not needs_jit
        verdict.jit += needs_jit
        verdict.general += _is_general(module)
        verdict.loaded.update({entry.image for entry in entries})
    return as_one_product(verdict)


def add_up(verdicts: Iterable[Verdict]) -> Verdict:
    total = Verdict()
    for each in verdicts:
        total.native += each.native
        total.jit += each.jit
        total.general += each.general
        total.specialised += each.specialised
        total.excused += each.excused
        total.obstacles += each.obstacles
        total.loaded += each.loaded
        total.unusable_general |= each.unusable_general
        total.unusable_specialised |= each.unusable_specialised
        total.newest_ptx = max(total.newest_ptx, each.newest_ptx)
    return total


def as_one_product(verdict: Verdict) -> Verdict:
    """Within one file, wheel or folder, a program can choose between general and specialised code."""
    verdict.excused = verdict.specialised if verdict.general else 0
    return verdict


def _is_specialised(module: Module) -> bool:
    return bool(module.entries) and all(entry.image.target.suffix for entry in module.entries)


def _is_general(module: Module) -> bool:
    """Its source also compiles without one family's special instructions."""
    first = module.entries[0].image.target.number
    return not _is_specialised(module) or not all(
        same_family(first, entry.image.target.number) for entry in module.entries
    )
