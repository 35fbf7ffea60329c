"""PyTorch and CuPy arrays behind one face. Neither is imported here: the caller's array brings its own."""

import sys
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

Array = Any


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""
    dtype: str
    device: int
    contiguous: bool


class Framework(Protocol):
    def view(self, array: Array) -> View: ...

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array: ...

    def current_stream(self, device: int) -> int: ...

    def on_device(self, device: int) -> AbstractContextManager[object]: ...


class _Torch:
    def view(self, array: Array) -> View:
        if not array.is_cuda:
            raise ValueError(f"expected a tensor on a GPU, got one on {array.device}")
        dtype = str(array.dtype).removeprefix("torch.")
        return View(
            array.data_ptr(), array.shape, array.stride(), dtype, array.get_device(), array.is_contiguous()
        )

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))

    def current_stream(self, device: int) -> int:
        # What Triton calls too: the public function builds a Stream object, which takes longer than a launch.
        return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(device))

    def on_device(self, device: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = sys.modules["torch"].cuda.device(device)
        return context


class _Cupy:
    def view(self, array: Array) -> View:
        strides = tuple(stride // array.itemsize for stride in array.strides)
        return View(
            array.data.ptr, array.shape, strides, array.dtype.name, array.device.id, array.flags.c_contiguous
        )

    def empty(self, like: Array, shape: tuple[int, ...], dtype: str) -> Array:
        with like.device:
            return sys.modules["cupy"].empty(shape, dtype)

    def current_stream(self, device: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)

    def on_device(self, device: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = sys.modules["cupy"].cuda.Device(device)
        return context


_FRAMEWORKS: tuple[tuple[str, str, Framework], ...] = (
    ("torch", "Tensor", _Torch()),
    ("cupy", "ndarray", _Cupy()),
)


def framework_of(array: Array) -> Framework:
    for module, class_name, framework in _FRAMEWORKS:
        if module in sys.modules and isinstance(array, getattr(sys.modules[module], class_name)):
            return framework
    raise TypeError(f"expected a PyTorch tensor or a CuPy array, got {type(array).__name__}")


def view(array: Array) -> View:
    return framework_of(array).view(array)
