"""The header's element types in NumPy, and 4-bit codes."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import DTYPE_NAMES, ElementType

DTYPES: dict[ElementType, np.dtype[Any]] = {
    ElementType.I4: np.dtype(ml_dtypes.int4),
    **{element_type: np.dtype(name) for element_type, name in DTYPE_NAMES.items()},
}

E2M1_VALUES = np.arange(16, dtype=np.uint8).view(ml_dtypes.float4_e2m1fn).astype(np.float64)


def element_type_of(array: NDArray[Any]) -> ElementType:
    return next(element_type for element_type, dtype in DTYPES.items() if dtype == array.dtype)


def round_to_e2m1(values: NDArray[Any]) -> NDArray[np.uint8]:
    """The nearest codes, ties to even."""
    codes: NDArray[np.uint8] = np.clip(values, -6, 6).astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
    return codes


def paired(codes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Byte j holds codes 2j and 2j + 1, the earlier in its low half."""
    return (codes[..., 0::2] & 15 | codes[..., 1::2] << 4).astype(np.uint8)


def unpaired(pairs: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.stack([pairs & 15, pairs >> 4], axis=-1).astype(np.uint8).reshape(*pairs.shape[:-1], -1)
