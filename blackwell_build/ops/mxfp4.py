"""MXFP4 weights that multiply PyTorch or CuPy arrays."""

import math

from blackwell_build.ops import abi, arrays
from blackwell_build.ops.arrays import Array, View
from blackwell_build.ops.library import Library

_BLOCK = 32
_TYPES = {"float32": abi.ElementType.F32, "bfloat16": abi.ElementType.BF16}


class Mxfp4Weights:
    """W[N,K], repacked once for the GPU that holds it.

    Give gpt-oss's `blocks` [N, K/32, 16] with `scales` [N, K/32], or ggml's `blocks` [N, K/32, 17] alone.
    All are uint8, and the last two axes of `blocks` may be merged.
    """

    def __init__(self, library: Library, blocks: Array, scales: Array = None, *, path: str = "best") -> None:
        layout = abi.Layout.GGML if scales is None else abi.Layout.GPT_OSS
        codes = _bytes("blocks", blocks)
        self.n, self.k = _weight_shape(codes, layout)
        self._device = codes.device
        scales_address = None
        if scales is not None:
            scales_view = self._placed("scales", _bytes("scales", scales), (self.n, self.k // _BLOCK))
            scales_address = scales_view.address

        framework = arrays.framework_of(blocks)
        self._library = library
        with framework.on_device(self._device):
            self._weights = library.describe_weights("mxfp4", abi.KernelPath.parse(path), self.n, self.k)
            self._packed = framework.empty(blocks, (self._weights.bytes,), "uint8")
            self._weights.data = framework.view(self._packed).address
            stream = framework.current_stream(self._device)
            library.call("bwk_repack", self._weights, layout, codes.address, scales_address, stream)

    @property
    def path(self) -> str:
        return abi.KernelPath(self._weights.path).label

    def workspace_bytes(self, m: int, dtype: str, precision: str = "auto") -> int:
        """The scratch memory that `matmul` needs for M tokens of "float32" or "bfloat16"."""
        matrix = abi.Matrix(None, 0, _element_type("x", dtype))
        product = abi.Product(m, matrix, matrix, abi.Precision.parse(precision))
        return int(self._library.plan(self._weights, product).workspace_bytes)

    def matmul(
        self, x: Array, out: Array = None, *, precision: str = "auto", workspace: Array = None
    ) -> Array:
        """x[M,K] . W^T, enqueued on the current stream of x's framework. Its GPU must be the current one.

        `out` and the uint8 `workspace` come from the framework's pool when they are needed and not given.
        `precision` is what x is rounded to: "bf16", "fp4", or "auto" for FP4 beyond 16 tokens where the GPU
        has the instruction.
        """
        framework = arrays.framework_of(x)
        source = framework.view(x)
        if len(source.shape) != 2:
            raise ValueError(f"x has shape {tuple(source.shape)}; expected (M, {self.k})")
        m = source.shape[0]
        x_matrix = _matrix("x", self._placed("x", source, (m, self.k)))
        if out is None:
            out = framework.empty(x, (m, self.n), source.dtype)
        y_matrix = _matrix("out", self._placed("out", arrays.view(out), (m, self.n)))
        product = abi.Product(m, x_matrix, y_matrix, abi.Precision.parse(precision))

        if workspace is None and (size := self._library.plan(self._weights, product).workspace_bytes):
            workspace = framework.empty(x, (size,), "uint8")
        address, size = None, 0
        if workspace is not None:
            scratch = _bytes("workspace", workspace)
            address, size = (
                self._placed("workspace", scratch, scratch.shape).address,
                math.prod(scratch.shape),
            )
        stream = framework.current_stream(self._device)
        self._library.call("bwk_matmul", self._weights, product, address, size, stream)
        return out

    def _placed(self, name: str, view: View, shape: tuple[int, ...]) -> View:
        if view.shape != shape:
            raise ValueError(f"{name} has shape {tuple(view.shape)}; expected {shape}")
        if view.device != self._device:
            raise ValueError(f"{name} is on GPU {view.device}, but the weights are on GPU {self._device}")
        return view


def _bytes(name: str, array: Array) -> View:
    view = arrays.view(array)
    if view.dtype != "uint8":
        raise TypeError(f"{name} is {view.dtype}; expected uint8")
    if not view.contiguous:
        raise ValueError(f"{name} must be contiguous")
    return view


def _weight_shape(blocks: View, layout: abi.Layout) -> tuple[int, int]:
    block_bytes = 17 if layout == abi.Layout.GGML else 16
    match tuple(blocks.shape):
        case (n, count, size) if size == block_bytes:
            return n, count * _BLOCK
        case (n, row_bytes) if row_bytes % block_bytes == 0:
            return n, row_bytes // block_bytes * _BLOCK
    expected = f"(N, K/32, {block_bytes}) for the {layout.label} layout"
    raise ValueError(f"blocks has shape {tuple(blocks.shape)}; expected {expected}")


def _element_type(name: str, dtype: str) -> abi.ElementType:
    if dtype not in _TYPES:
        raise TypeError(f"{name} is {dtype}; expected float32 or bfloat16")
    return _TYPES[dtype]


def _matrix(name: str, view: View) -> abi.Matrix:
    """A stride says nothing along an axis of length 1, where frameworks leave any value."""
    (rows, columns), (row_stride, column_stride) = view.shape, view.strides
    if rows and ((columns > 1 and column_stride != 1) or (rows > 1 and row_stride < columns)):
        raise ValueError(f"{name} must be row-major, with rows that do not overlap")
    return abi.Matrix(view.address, row_stride if rows > 1 else 0, _element_type(name, view.dtype))
