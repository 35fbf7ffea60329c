"""Device buffers that notice a write outside their bounds, and a value that was never written."""

import ctypes
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.library import KernelError, Library

POISON = 0xFF
"""A NaN in every float type here, so reading a stray byte spoils the result too."""

_GUARD_BYTES = 4096


@dataclass(frozen=True)
class Buffer:
    address: int
    size: int


class Arena:
    """Owns buffers, each between two guard bands, until the end of a `with` block."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._buffers: list[Buffer] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # After a kernel fault every call fails, and the first error is the one to report.
        with suppress(KernelError):
            for buffer in self._buffers:
                self._library.call("bwk_free", buffer.address - _GUARD_BYTES)

    def uninitialised(self, size: int) -> Buffer:
        start = ctypes.c_void_p()
        self._library.call("bwk_allocate", start, size + 2 * _GUARD_BYTES)
        self._buffers.append(Buffer((start.value or 0) + _GUARD_BYTES, size))
        return self._buffers[-1]

    def upload(self, array: NDArray[Any]) -> Buffer:
        guard = np.full(_GUARD_BYTES, POISON, np.uint8)
        image = np.concatenate([guard, np.ascontiguousarray(array).reshape(-1).view(np.uint8), guard])
        buffer = self.uninitialised(array.nbytes)
        self._library.call("bwk_copy", buffer.address - _GUARD_BYTES, image.ctypes.data, image.size)
        return buffer

    def poisoned(self, size: int) -> Buffer:
        return self.upload(np.full(size, POISON, np.uint8))

    def download(self, buffer: Buffer) -> NDArray[np.uint8]:
        contents = np.empty(buffer.size, np.uint8)
        self._library.call("bwk_copy", contents.ctypes.data, buffer.address, buffer.size)
        return contents

    def guards_intact(self, *buffers: Buffer) -> bool:
        starts = [start for b in buffers for start in (b.address - _GUARD_BYTES, b.address + b.size)]
        return all((self.download(Buffer(start, _GUARD_BYTES)) == POISON).all() for start in starts)
