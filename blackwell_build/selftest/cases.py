"""Which products the self-test runs. Sizes are ragged against every tile, and small enough to be quick."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from blackwell_build.ops.abi import ElementType, Instance, KernelPath, Layout, Precision

Values = Literal["ordinary", "wide range", "tiny weights", "huge weights"]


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

    def __str__(self) -> str:
        shape = f"M={self.m} N={self.n} K={self.k}"
        return f"{self.title}: {shape}, {self.x_type.label} to {self.y_type.label}, {self.layout.label}"


def cases_for(path: KernelPath, instances: Mapping[int, Instance]) -> Iterator[Case]:
    for number, instance in instances.items():
        # Borrowed portable kernels are tested under their own path.
        if instance.path == path:
            yield from _instance_cases(number, instance)
    yield from _DISPATCHED
    if any(instance.precision == Precision.FP4 for instance in instances.values()):
        yield Case("FP4 asked for", m=2, n=96, k=512, precision=Precision.FP4)


def _instance_cases(number: int, instance: Instance) -> Iterator[Case]:
    """Each has a whole tile and a part of one on both sides, and K ends in the middle of a step."""
    name = instance.name.decode()
    base = Case(name, m=instance.tile_m + 3, n=instance.tile_n + 22, k=0, instance=number, splits=1)
    # K goes round every pipeline's ring. With one multiprocessor, a persistent block takes many tiles.
    yield replace(base, k=13 * 128 + 32, multiprocessors=1)
    bf16 = replace(base, x_type=ElementType.BF16, layout=Layout.GPT_OSS)
    yield replace(bf16, title=f"{name}, padded rows", k=96, y_type=ElementType.BF16, padded_rows=True)
    yield replace(bf16, title=f"{name}, odd N, wide range", n=base.n + 1, k=320, values="wide range")
    yield replace(base, title=f"{name}, K split", n=base.n + 1, k=6 * 128 + 64, splits=3)


_DISPATCHED = (
    Case("smallest", m=1, n=1, k=32),
    Case("one token", m=1, n=333, k=2880, x_type=ElementType.BF16, y_type=ElementType.BF16),
    Case("tiny weights", m=16, n=80, k=256, values="tiny weights"),
    Case("huge weights", m=17, n=80, k=256, values="huge weights", layout=Layout.GPT_OSS),
    Case("bf16 asked for", m=70, n=96, k=512, precision=Precision.BF16),
    Case("many row tiles", m=130, n=17 * 256 + 2, k=32),
)
