"""NVFP4 in NumPy: E2M1 codes with a UE4M3 scale for each 16, and an F32 factor."""

from dataclasses import dataclass
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import KernelPath, Layout, Weights
from blackwell_build.ops.library import Library
from blackwell_build.selftest.elements import E2M1_VALUES, paired, round_to_e2m1

BLOCK = 16
NAN_SCALE = 127

_SCALE_VALUES = np.arange(128, dtype=np.uint8).view(ml_dtypes.float8_e4m3fn).astype(np.float32)


@dataclass(frozen=True)
class Nvfp4:
    codes: NDArray[np.uint8]
    """[rows, blocks, 16], one code a byte."""
    scales: NDArray[np.uint8]
    """[rows, blocks]."""
    factors: NDArray[np.float32]
    """[rows]. Those of weights are all the same."""

    @classmethod
    def quantize(cls, values: NDArray[Any]) -> Self:
        """The rule for activations, in F32 as on the GPU.

        A row's factor is the power of two that puts its largest in [1024, 2048). A block's scale is the
        nearest to a sixth of its largest. A row that is not all finite is zeros with a NaN factor.
        """
        rows = values.astype(np.float32)
        finite = np.isfinite(rows).all(axis=1)
        rows[~finite] = 0
        _, exponents = np.frexp(np.maximum(np.abs(rows).max(axis=1), np.float32(2.0**-116)))
        factors = np.ldexp(np.float32(1), exponents - 11)
        blocks = (rows / factors[:, None]).reshape(len(rows), -1, BLOCK)
        scales = (
            (np.abs(blocks).max(axis=-1) * np.float32(1 / 6)).astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
        )
        inverses = np.divide(
            1, _SCALE_VALUES[scales], out=np.zeros(scales.shape, np.float32), where=scales > 0
        )
        return cls(
            round_to_e2m1(blocks * inverses[..., None]), scales, np.where(finite, factors, np.float32("nan"))
        )

    def values(self) -> NDArray[np.float64]:
        scaled = E2M1_VALUES[self.codes] * _SCALE_VALUES[self.scales][..., None]
        values: NDArray[np.float64] = scaled.reshape(len(self.codes), -1) * self.factors[:, None]
        return values

    def ggml_blocks(self) -> NDArray[np.uint8]:
        """Four scales, then 8 bytes for each of them in which byte j holds codes j and j + 8."""
        rows = len(self.codes)
        packed = (self.codes[..., :8] | self.codes[..., 8:] << 4).reshape(rows, -1, 32)
        return np.concatenate([self.scales.reshape(rows, -1, 4), packed], axis=-1).astype(np.uint8)

    def tensors(self, layout: Layout) -> tuple[NDArray[Any], ...]:
        return (self.ggml_blocks(),) if layout == Layout.GGML else (paired(self.codes), self.scales)

    def describe(self, library: Library, path: KernelPath) -> Weights:
        weights = library.describe_weights("nvfp4", path, len(self.codes), self.codes[0].size)
        weights.factor = self.factors[0]
        return weights
