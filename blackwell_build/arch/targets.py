import re
from typing import Literal, NamedTuple

Kind = Literal["sass", "ptx"]

FIRST_WITH_A = 90
FIRST_WITH_F = 100


class Capability(NamedTuple):
    """A GPU's compute capability, such as 12.0."""

    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> "Capability":
        match = re.fullmatch(r"([1-9][0-9]?)\.([0-9])", text.strip())
        if not match:
            raise ValueError(f"{text!r} is not a compute capability such as 12.0")
        return cls(int(match[1]), int(match[2]))

    @classmethod
    def of(cls, number: int) -> "Capability":
        return cls(*divmod(number, 10))

    @property
    def number(self) -> int:
        return self.major * 10 + self.minor

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Target(NamedTuple):
    """What nvcc compiles for: plain (120), one GPU (120a) or its family (120f)."""

    number: int
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Target":
        match = re.fullmatch(r"(?:sm_|compute_|lto_)?([1-9][0-9]{1,2})([af]?)", text)
        if not match:
            raise ValueError(f"{text!r} is not a target such as 120a")
        return cls(int(match[1]), match[2])

    @classmethod
    def best_for(cls, gpu: Capability) -> "Target":
        """The target that has every instruction of this GPU."""
        return cls(gpu.number, "a" if gpu.number >= FIRST_WITH_A else "")

    @property
    def lacks_such_suffix(self) -> bool:
        return self.number < {"": 0, "a": FIRST_WITH_A, "f": FIRST_WITH_F}[self.suffix]

    @property
    def capability(self) -> Capability:
        return Capability.of(self.number)

    def __str__(self) -> str:
        return f"{self.number}{self.suffix}"


class Image(NamedTuple):
    """One piece of GPU code in a binary: machine code or PTX for a target."""

    target: Target
    kind: Kind

    def __str__(self) -> str:
        return f"{self.target}-{'real' if self.kind == 'sass' else 'virtual'}"


def sass(number: int, suffix: str = "") -> Image:
    return Image(Target(number, suffix), "sass")


def ptx(number: int, suffix: str = "") -> Image:
    return Image(Target(number, suffix), "ptx")
