"""MXFP4 in NumPy: E2M1 codes with an E8M0 scale for each 32."""

from dataclasses import dataclass
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import KernelPath, Layout, Weights
from blackwell_build.ops.library import Library
from blackwell_build.selftest.elements import E2M1_VALUES, paired, round_to_e2m1

BLOCK = 32
UNIT_SCALE = 127
NAN_SCALE = 255

_SCALE_VALUES = np.arange(256, dtype=np.uint8).view(ml_dtypes.float8_e8m0fnu).astype(np.float64)


@dataclass(frozen=True)
class Mxfp4:
    codes: NDArray[np.uint8]
    """[rows, blocks, 32], one code a byte."""
    scales: NDArray[np.uint8]
    """[rows, blocks]."""

    @classmethod
    def quantize(cls, values: NDArray[Any]) -> Self:
        """The rule for activations: the largest of a block lands in [3.5, 7), and ties go to even."""
        blocks = values.astype(np.float64).reshape(len(values), -1, BLOCK)
        largest = np.abs(blocks).max(axis=-1)
        _, exponents = np.frexp(largest / 7)
        scales = np.where(largest == 0, 0, np.maximum(exponents + UNIT_SCALE, 0))
        scales = np.where(np.isfinite(largest), scales, NAN_SCALE).astype(np.uint8)
        return cls(round_to_e2m1(np.nan_to_num(blocks / _SCALE_VALUES[scales][..., None])), scales)

    def values(self) -> NDArray[np.float64]:
        scaled: NDArray[np.float64] = E2M1_VALUES[self.codes] * _SCALE_VALUES[self.scales][..., None]
        return scaled.reshape(len(self.codes), -1)

    def gpt_oss_blocks(self) -> NDArray[np.uint8]:
        """Byte j holds codes 2j and 2j + 1. The scales travel apart."""
        return paired(self.codes)

    def ggml_blocks(self) -> NDArray[np.uint8]:
        """The scale, then 16 bytes in which byte j holds codes j and j + 16."""
        packed = self.codes[..., :16] | self.codes[..., 16:] << 4
        return np.concatenate([self.scales[..., None], packed], axis=-1).astype(np.uint8)

    def tensors(self, layout: Layout) -> tuple[NDArray[Any], ...]:
        return (self.ggml_blocks(),) if layout == Layout.GGML else (self.gpt_oss_blocks(), self.scales)

    def describe(self, library: Library, path: KernelPath) -> Weights:
        return library.describe_weights("mxfp4", path, len(self.codes), self.codes[0].size)
