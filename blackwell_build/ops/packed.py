"""What the weights of every family do alike: repack once, then multiply PyTorch or CuPy arrays."""

import math
from collections.abc import Callable
from typing import ClassVar

from blackwell_build.ops import abi, arrays, checks
from blackwell_build.ops.arrays import Array, View
from blackwell_build.ops.library import Library


class PackedWeights:
    """W[N,K], repacked for the GPU that holds it.

    A product is enqueued on the current stream of x's framework, whose current GPU must be that one. `out`
    and the uint8 `workspace` come from the framework's pool when they are needed and not given.
    """

    _X_TYPES: ClassVar[tuple[abi.ElementType, ...]]
    _Y_TYPES: ClassVar[tuple[abi.ElementType, ...]]

    def __init__(
        self,
        library: Library,
        describe: Callable[[], abi.Weights],
        layout: abi.Layout,
        codes: Array,
        scales: View | None,
    ) -> None:
        framework = arrays.framework_of(codes)
        source = framework.view(codes)
        self._library, self._device = library, source.device
        with framework.on_device(self._device):
            self._weights = describe()
            self._packed = framework.empty(codes, (self._weights.bytes,), "uint8")
            self._weights.data = framework.view(self._packed).address
            stream = framework.current_stream(self._device)
            library.call(
                "bwk_repack", self._weights, layout, source.address, scales and scales.address, stream
            )
        self.n: int = self._weights.n
        self.k: int = self._weights.k

    @property
    def path(self) -> str:
        return abi.KernelPath(self._weights.path).label

    def _workspace_bytes(self, m: int, x: abi.Matrix, precision: abi.Precision = abi.Precision.AUTO) -> int:
        product = abi.Product(m, x, abi.Matrix(None, 0, self._Y_TYPES[0]), precision)
        return int(self._library.plan(self._weights, product).workspace_bytes)

    def _product(self, x: Array, out: Array, out_dtype: str | None) -> tuple[abi.Product, Array]:
        """Without an `out_dtype`, a new `out` is of x's."""
        framework = arrays.framework_of(x)
        source = framework.view(x)
        m, _ = checks.two_axes("x", source, f"(M, {self.k})")
        x_matrix = checks.matrix("x", checks.placed("x", source, (m, self.k), self._device), self._X_TYPES)
        if out is None:
            out = framework.empty(x, (m, self.n), out_dtype or source.dtype)
        result = checks.placed("out", arrays.view(out), (m, self.n), self._device)
        return abi.Product(m, x_matrix, checks.matrix("out", result, self._Y_TYPES)), out

    def _enqueue(self, product: abi.Product, x: Array, workspace: Array) -> None:
        framework = arrays.framework_of(x)
        if workspace is None and (size := self._library.plan(self._weights, product).workspace_bytes):
            workspace = framework.empty(x, (size,), "uint8")
        address, size = None, 0
        if workspace is not None:
            scratch = checks.dense("workspace", workspace, "uint8")
            address = checks.placed("workspace", scratch, scratch.shape, self._device).address
            size = math.prod(scratch.shape)
        stream = framework.current_stream(self._device)
        self._library.call("bwk_matmul", self._weights, product, address, size, stream)
