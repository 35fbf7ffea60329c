"""Checks of the caller's arrays, each with a message that names the array."""

from collections.abc import Sequence

from blackwell_build.ops import abi, arrays
from blackwell_build.ops.arrays import Array, View


def element_type(name: str, dtype: str, allowed: Sequence[abi.ElementType]) -> abi.ElementType:
    for candidate in allowed:
        if abi.DTYPE_NAMES[candidate] == dtype:
            return candidate
    raise TypeError(f"{name} is {dtype}; expected {' or '.join(abi.DTYPE_NAMES[each] for each in allowed)}")


def dense(name: str, array: Array, *dtypes: str) -> View:
    """With no `dtypes`, any will do."""
    view = arrays.view(array)
    if dtypes and view.dtype not in dtypes:
        raise TypeError(f"{name} is {view.dtype}; expected {' or '.join(dtypes)}")
    if not view.contiguous:
        raise ValueError(f"{name} must be contiguous")
    return view


def two_axes(name: str, view: View, expected: str) -> tuple[int, int]:
    if len(view.shape) != 2:
        raise ValueError(f"{name} has shape {tuple(view.shape)}; expected {expected}")
    return view.shape[0], view.shape[1]


def placed(name: str, view: View, shape: tuple[int, ...], device: int) -> View:
    if view.shape != shape:
        raise ValueError(f"{name} has shape {tuple(view.shape)}; expected {shape}")
    if view.device != device:
        raise ValueError(f"{name} is on GPU {view.device}, but the weights are on GPU {device}")
    return view


def matrix(name: str, view: View, allowed: Sequence[abi.ElementType]) -> abi.Matrix:
    """A stride says nothing along an axis of length 1, where frameworks leave any value."""
    (rows, columns), (row_stride, column_stride) = view.shape, view.strides
    if rows and ((columns > 1 and column_stride != 1) or (rows > 1 and row_stride < columns)):
        raise ValueError(f"{name} must be row-major, with rows that do not overlap")
    return abi.Matrix(view.address, row_stride if rows > 1 else 0, element_type(name, view.dtype, allowed))
