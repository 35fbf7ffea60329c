"""MXFP4 and NVFP4 weights."""

from blackwell_build.ops import abi, checks
from blackwell_build.ops.arrays import Array, View
from blackwell_build.ops.library import Library
from blackwell_build.ops.packed import PackedWeights


class _Fp4Weights(PackedWeights):
    _X_TYPES = _Y_TYPES = (abi.ElementType.F32, abi.ElementType.BF16)

    def workspace_bytes(self, m: int, dtype: str, precision: str = "auto") -> int:
        """The scratch memory that `matmul` needs for M tokens of "float32" or "bfloat16"."""
        x = abi.Matrix(None, 0, checks.element_type("x", dtype, self._X_TYPES))
        return self._workspace_bytes(m, x, abi.Precision.parse(precision))

    def matmul(
        self, x: Array, out: Array = None, *, precision: str = "auto", workspace: Array = None
    ) -> Array:
        """x[M,K] . W^T.

        `precision` is what x is rounded to: "bf16", "fp4", or "auto" for FP4 beyond 16 tokens where the GPU
        has the instruction.
        """
        product, out = self._product(x, out, None)
        product.precision = abi.Precision.parse(precision)
        self._enqueue(product, x, workspace)
        return out


class Mxfp4Weights(_Fp4Weights):
    """Give gpt-oss's `blocks` [N, K/32, 16] with `scales` [N, K/32], or ggml's `blocks` [N, K/32, 17] alone.

    All are uint8, and the last two axes of `blocks` may be merged.
    """

    def __init__(self, library: Library, blocks: Array, scales: Array = None, *, path: str = "best") -> None:
        layout, block_bytes = (abi.Layout.GGML, 17) if scales is None else (abi.Layout.GPT_OSS, 16)
        codes = checks.dense("blocks", blocks, "uint8")
        n, k = _weight_shape(codes, layout, 32, block_bytes)
        if scales is not None:
            scales = checks.placed(
                "scales", checks.dense("scales", scales, "uint8"), (n, k // 32), codes.device
            )

        def describe() -> abi.Weights:
            return library.describe_weights("mxfp4", abi.KernelPath.parse(path), n, k)

        super().__init__(library, describe, layout, blocks, scales)


class Nvfp4Weights(_Fp4Weights):
    """Give ModelOpt's `blocks` [N, K/2] with `scales` [N, K/16], or ggml's `blocks` [N, K/64, 36] alone.

    All are uint8, but `scales` may be float8_e4m3fn. `factor` multiplies the whole tensor.
    """

    def __init__(
        self, library: Library, blocks: Array, scales: Array = None, *, factor: float = 1, path: str = "best"
    ) -> None:
        layout, *block = (abi.Layout.GGML, 64, 36) if scales is None else (abi.Layout.MODELOPT, 16, 8)
        codes = checks.dense("blocks", blocks, "uint8")
        n, k = _weight_shape(codes, layout, *block)
        if scales is not None:
            scales = checks.dense("scales", scales, "uint8", "float8_e4m3fn")
            checks.placed("scales", scales, (n, k // 16), codes.device)

        def describe() -> abi.Weights:
            weights = library.describe_weights("nvfp4", abi.KernelPath.parse(path), n, k)
            weights.factor = float(factor)
            return weights

        super().__init__(library, describe, layout, blocks, scales)


def _weight_shape(blocks: View, layout: abi.Layout, block_k: int, block_bytes: int) -> tuple[int, int]:
    match tuple(blocks.shape):
        case (n, count, size) if size == block_bytes:
            return n, count * block_k
        case (n, row_bytes) if row_bytes % block_bytes == 0:
            return n, row_bytes // block_bytes * block_k
    expected = f"(N, K/{block_k}, {block_bytes}) for the {layout.label} layout"
    raise ValueError(f"blocks has shape {tuple(blocks.shape)}; expected {expected}")
