"""INT8 and block-scaled operands in NumPy."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType, Groups, KernelPath, Layout, Weights
from blackwell_build.ops.library import Library
from blackwell_build.selftest.cases import Grouping
from blackwell_build.selftest.elements import DTYPES, element_type_of, paired


@dataclass(frozen=True)
class Int8:
    codes: NDArray[np.int8]

    def values(self) -> NDArray[np.float64]:
        return self.codes.astype(np.float64)

    def tensors(self, layout: Layout) -> tuple[NDArray[Any], ...]:
        return (self.codes,)

    def describe(self, library: Library, path: KernelPath) -> Weights:
        return library.describe_weights("int8", path, *self.codes.shape)


@dataclass(frozen=True)
class GroupScales:
    """A scale for each `rows` x `k` values. The last groups of either axis may be partial."""

    scales: NDArray[Any]
    rows: int
    k: int

    @classmethod
    def random(cls, random: np.random.Generator, rows: int, k: int, grouping: Grouping) -> Self:
        """They differ enough that a scale from the wrong place shows."""
        shape = (-(-rows // grouping.rows), -(-k // grouping.k))
        scales = 2.0 ** random.uniform(-3, 1, shape) * random.choice([-1, 1], shape)
        return cls(scales.astype(DTYPES[grouping.scale_type]), grouping.rows, grouping.k)

    def applied_to(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        rows, k = np.ogrid[: len(values), : values.shape[1]]
        scaled: NDArray[np.float64] = values * self.scales.astype(np.float64)[rows // self.rows, k // self.k]
        return scaled

    def groups(self) -> Groups:
        return Groups(self.rows, self.k, element_type_of(self.scales))


@dataclass(frozen=True)
class BlockScaled:
    codes: NDArray[Any]
    """[N, K] of E4M3, E5M2 or INT4, one a byte."""
    scales: GroupScales

    def values(self) -> NDArray[np.float64]:
        return self.scales.applied_to(self.codes.astype(np.float64))

    def tensors(self, layout: Layout) -> tuple[NDArray[Any], ...]:
        is_int4 = element_type_of(self.codes) == ElementType.I4
        return paired(self.codes.view(np.uint8)) if is_int4 else self.codes, self.scales.scales

    def describe(self, library: Library, path: KernelPath) -> Weights:
        n, k = self.codes.shape
        return library.describe_blockscale_weights(
            path, n, k, element_type_of(self.codes), self.scales.groups()
        )
