"""Tries INT8 products of many sizes through cuBLAS. Runs alone, on the standard library only.

Arguments: the driver library, cuBLAS and the GPU's ordinal. Prints the multiple that M, N and K each need.
"""

import ctypes
import json
import struct
import sys
from ctypes import byref, c_int, c_size_t, c_void_p

_TRANSPOSED, _AS_STORED = 1, 0
_INT8, _INT32, _COMPUTE_INT32, _DEFAULT_ALGORITHM = 3, 10, 72, -1
_MULTIPLES = (1, 2, 4, 8, 16)
# cuBLAS picks its kernel by size, so a decoder's vocabulary and an ordinary layer are both tried.
_SHAPES = ({"M": 32, "N": 51840, "K": 1280}, {"M": 512, "N": 1024, "K": 1024})
_BUFFER_BYTES = 72 << 20


def _check(status: int, what: str) -> None:
    if status:
        sys.exit(f"{what} gave error {status}")


class _Products:
    def __init__(self, cuda: ctypes.CDLL, cublas: ctypes.CDLL, ordinal: int) -> None:
        self._cuda, self._cublas = cuda, cublas
        device, context, self._handle = c_int(), c_void_p(), c_void_p()
        _check(cuda.cuInit(0) or cuda.cuDeviceGet(byref(device), ordinal), "finding the GPU")
        _check(
            cuda.cuDevicePrimaryCtxRetain(byref(context), device) or cuda.cuCtxSetCurrent(context),
            "opening it",
        )
        _check(cublas.cublasCreate_v2(byref(self._handle)), "starting cuBLAS")
        self._ones, self._result = c_void_p(), c_void_p()
        for buffer in (self._ones, self._result):
            _check(cuda.cuMemAlloc_v2(byref(buffer), c_size_t(_BUFFER_BYTES)), "allocating")
        _check(cuda.cuMemsetD8_v2(self._ones, 1, c_size_t(_BUFFER_BYTES)), "filling")

    def is_right(self, shape: dict[str, int]) -> bool:
        m, n, k = shape["M"], shape["N"], shape["K"]
        result = ctypes.create_string_buffer(m * n * 4)
        _check(self._cuda.cuMemsetD8_v2(self._result, 0xFF, c_size_t(len(result))), "filling")
        operand = (self._ones, _INT8, k)
        refused = self._cublas.cublasGemmEx(
            *(self._handle, _TRANSPOSED, _AS_STORED, n, m, k),
            *(byref(c_int(1)), *operand, *operand),
            *(byref(c_int(0)), self._result, _INT32, n),
            *(_COMPUTE_INT32, _DEFAULT_ALGORITHM),
        )
        _check(self._cuda.cuMemcpyDtoH_v2(result, self._result, c_size_t(len(result))), "the product")
        return not refused and result.raw == struct.pack("i", k) * (m * n)

    def multiple_needed(self, size: str) -> int | None:
        needed = None
        for multiple in reversed(_MULTIPLES):
            if not all(self.is_right(shape | {size: shape[size] + multiple}) for shape in _SHAPES):
                break
            needed = multiple
        return needed


if __name__ == "__main__":
    products = _Products(ctypes.CDLL(sys.argv[1]), ctypes.CDLL(sys.argv[2]), int(sys.argv[3]))
    print(json.dumps({size: products.multiple_needed(size) for size in "MNK"}))
