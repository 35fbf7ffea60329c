"""Which products the self-test runs. Sizes are ragged against every tile, and small enough to be quick."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from blackwell_build.ops.abi import ElementType, Instance, Layout, Precision

Values = Literal["ordinary", "wide range", "tiny weights", "huge weights"]


@dataclass(frozen=True)
class Grouping:
    rows: int
    k: int
    scale_type: ElementType = ElementType.F32

    def __str__(self) -> str:
        return f"{self.rows}x{self.k} {self.scale_type.label}"


@dataclass(frozen=True)
class Scaling:
    """The choices of a block-scaled product."""

    weight_type: ElementType = ElementType.E4M3
    weights: Grouping = Grouping(128, 128)
    x: Grouping | None = Grouping(1, 128)

    def __str__(self) -> str:
        return f"{self.weight_type.label} weights by {self.weights}, x by {self.x or 'nothing'}"


@dataclass(frozen=True)
class Case:
    title: str
    m: int
    n: int
    k: int
    x_type: ElementType = ElementType.F32
    y_type: ElementType = ElementType.F32
    layout: Layout = Layout.GGML
    values: Values = "ordinary"
    padded_rows: bool = False
    precision: Precision = Precision.AUTO
    instance: int = 0
    splits: int = 0
    multiprocessors: int | None = None
    x_offset: int = 0
    scaling: Scaling | None = None

    def __str__(self) -> str:
        shape, stored = f"M={self.m} N={self.n} K={self.k}", self.scaling or self.layout.label
        return f"{self.title}: {shape}, {self.x_type.label} to {self.y_type.label}, {stored}"


def instance_cases(number: int, instance: Instance) -> Iterator[Case]:
    """Each has a whole tile and a part of one on both sides, and K ends in the middle of a step.

    They are written for MXFP4. The other families put in their own types and layouts.
    """
    name = instance.name.decode()
    base = Case(name, m=instance.tile_m + 3, n=instance.tile_n + 22, k=0, instance=number, splits=1)
    # K goes round every pipeline's ring. With one multiprocessor, a persistent block takes many tiles.
    yield replace(base, k=13 * 128 + 32, multiprocessors=1)
    bf16 = replace(base, x_type=ElementType.BF16, layout=Layout.GPT_OSS)
    yield replace(bf16, title=f"{name}, padded rows", k=96, y_type=ElementType.BF16, padded_rows=True)
    yield replace(bf16, title=f"{name}, odd N, wide range", n=base.n + 1, k=320, values="wide range")
    yield replace(base, title=f"{name}, K split", n=base.n + 1, k=6 * 128 + 64, splits=3)


DISPATCHED = (
    Case("smallest", m=1, n=1, k=32),
    Case("one token", m=1, n=333, k=2880, x_type=ElementType.BF16, y_type=ElementType.BF16),
    Case("tiny weights", m=16, n=80, k=256, values="tiny weights"),
    Case("huge weights", m=17, n=80, k=256, values="huge weights", layout=Layout.GPT_OSS),
    Case("many row tiles", m=130, n=17 * 256 + 2, k=32),
)
