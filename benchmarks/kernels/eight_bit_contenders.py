"""The contenders of the INT8 and block-scaled families."""

import ctypes
from ctypes import byref, c_int32, c_void_p

import torch
from entries import on_current_stream, rotating, to_gpu

from blackwell_build.ops import BlockScaledWeights, Int8Weights
from blackwell_build.ops.abi import Layout

_TRANSPOSED, _AS_IS, _R_8I, _R_32I, _COMPUTE_32I, _DEFAULT_ALGORITHM = 1, 0, 3, 10, 72, -1


def _workspace(layer, operands):
    return torch.empty(layer.workspace_bytes(len(operands.x)), dtype=torch.uint8, device="cuda")


class OursInt8:
    def __init__(self, library, source):
        weights = to_gpu(source.codes)
        self.repack = lambda: Int8Weights(library, weights)
        self.layers = rotating(self.repack, weights)

    def enter(self, operands):
        workspace = _workspace(self.layers[0], operands)

        def call(layer, x, y):
            layer.matmul(x, y, workspace=workspace)

        return on_current_stream(self.layers, call, operands, self.layers[0].n, torch.int32, self.repack)


class CublasInt8:
    """cublasGemmEx on PyTorch's handle, which has a workspace and the current stream."""

    def __init__(self, source):
        weights = to_gpu(source.codes)
        self.layers = rotating(weights.clone, weights)
        self._gemm = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}").cublasGemmEx

    def enter(self, operands):
        (m, k), n = operands.x.shape, len(self.layers[0])
        handle = c_void_p(torch.cuda.current_blas_handle())

        def call(weights, x, y):
            status = self._gemm(
                *(handle, _TRANSPOSED, _AS_IS, n, m, k, byref(c_int32(1))),
                *(c_void_p(weights.data_ptr()), _R_8I, k, c_void_p(x.data_ptr()), _R_8I, k),
                *(byref(c_int32(0)), c_void_p(y.data_ptr()), _R_32I, n, _COMPUTE_32I, _DEFAULT_ALGORITHM),
            )
            if status:
                raise RuntimeError(f"cublasGemmEx gave status {status}")

        return on_current_stream(self.layers, call, operands, n, torch.int32)


class OursBlockScaled:
    def __init__(self, library, source):
        weights, scales = map(to_gpu, source.tensors(Layout.ROWS))
        group = source.scales.rows, source.scales.k
        self.repack = lambda: BlockScaledWeights(library, weights, scales, group=group)
        self.layers = rotating(self.repack, weights)

    def enter(self, operands):
        workspace, scales = _workspace(self.layers[0], operands), to_gpu(operands.x_scales.scales)
        group = operands.x_scales.rows, operands.x_scales.k

        def call(layer, x, y):
            layer.matmul(x, y, scales=scales, group=group, workspace=workspace)

        return on_current_stream(self.layers, call, operands, self.layers[0].n, torch.bfloat16, self.repack)


def _padded(array, rows, columns):
    """With zeros, to multiples of `rows` and `columns`."""
    data = to_gpu(array)
    padded = data.new_zeros(-(-len(data) // rows) * rows, -(-data.shape[1] // columns) * columns)
    padded[: len(data), : data.shape[1]] = data
    return padded


class CublasBlockScaled:
    """Groups of 1x128 by 128x128. It needs M padded to 4, N to 128 and K to 512, which is not timed."""

    def __init__(self, source):
        weights, self._scales = _padded(source.codes, 128, 512), _padded(source.scales.scales, 1, 4)
        self.layers, self._n = rotating(weights.clone, weights), len(source.codes)

    def enter(self, operands):
        x, scales = _padded(operands.x, 4, 512), _padded(operands.x_scales.scales, 4, 4).T.contiguous().T
        y = torch.full((len(x), len(self.layers[0])), torch.nan, dtype=torch.bfloat16, device="cuda")

        def call(weights, *_):
            torch._scaled_mm(x, weights.T, scales, self._scales.T, out_dtype=y.dtype, out=y)

        entry = on_current_stream(self.layers, call, operands, self._n, y.dtype)
        entry.result = lambda: y[: len(operands.x), : self._n]
        return entry
