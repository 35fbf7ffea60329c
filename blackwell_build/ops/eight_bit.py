"""INT8 and block-scaled weights, whose activations are 8 bits wide."""

from blackwell_build.ops import abi, checks
from blackwell_build.ops.abi import ElementType
from blackwell_build.ops.arrays import Array, View
from blackwell_build.ops.library import Library
from blackwell_build.ops.packed import PackedWeights

_FP8 = (ElementType.E4M3, ElementType.E5M2)


class _EightBitWeights(PackedWeights):
    def workspace_bytes(self, m: int, *, aligned: bool = True) -> int:
        """The scratch memory for M tokens. x is `aligned` if its rows all start at multiples of 16 bytes."""
        return self._workspace_bytes(m, abi.Matrix(None if aligned else 1, 0, self._X_TYPES[0]))


class Int8Weights(_EightBitWeights):
    """Give int8 `weights` [N, K], of any size."""

    _X_TYPES, _Y_TYPES = (ElementType.I8,), (ElementType.I32,)

    def __init__(self, library: Library, weights: Array, *, path: str = "best") -> None:
        n, k = checks.two_axes("weights", checks.dense("weights", weights, "int8"), "(N, K)")

        def describe() -> abi.Weights:
            return library.describe_weights("int8", abi.KernelPath.parse(path), n, k)

        super().__init__(library, describe, abi.Layout.ROWS, weights, None)

    def matmul(self, x: Array, out: Array = None, *, workspace: Array = None) -> Array:
        """x[M,K] . W^T, from int8 to int32."""
        product, out = self._product(x, out, "int32")
        self._enqueue(product, x, workspace)
        return out


class BlockScaledWeights(_EightBitWeights):
    """Give FP8 `weights` [N, K], or INT4 ones as uint8 [N, K/2], and a scale for each `group` of (N, K).

    `scales` are float32, or FP8 with INT4 weights.
    """

    _X_TYPES, _Y_TYPES = _FP8, (ElementType.BF16, ElementType.F16, ElementType.F32)

    def __init__(
        self,
        library: Library,
        weights: Array,
        scales: Array,
        *,
        group: tuple[int, int] = (128, 128),
        path: str = "best",
    ) -> None:
        codes = checks.dense("weights", weights, "uint8", *(abi.DTYPE_NAMES[each] for each in _FP8))
        n, k = checks.two_axes("weights", codes, "(N, K), or (N, K/2) for INT4")
        if codes.dtype == "uint8":
            weight_type, k = ElementType.I4, 2 * k
        else:
            weight_type = checks.element_type("weights", codes.dtype, _FP8)
        grid, groups = _scale_grid("scales", scales, (n, k), group, codes.device)

        def describe() -> abi.Weights:
            return library.describe_blockscale_weights(abi.KernelPath.parse(path), n, k, weight_type, groups)

        super().__init__(library, describe, abi.Layout.ROWS, weights, grid)

    def matmul(
        self,
        x: Array,
        out: Array = None,
        *,
        scales: Array = None,
        group: tuple[int, int] = (1, 128),
        workspace: Array = None,
    ) -> Array:
        """x[M,K] . W^T, from FP8 with a scale for each `group` of (M, K), if any. A new `out` is bfloat16."""
        product, out = self._product(x, out, "bfloat16")
        if scales is not None:
            grid, product.x_groups = _scale_grid(
                "x's scales", scales, (product.m, self.k), group, self._device
            )
            product.x_scales = grid.address
        self._enqueue(product, x, workspace)
        return out


def _scale_grid(
    name: str, scales: Array, covered: tuple[int, int], group: tuple[int, int], device: int
) -> tuple[View, abi.Groups]:
    """The library judges the group's shape."""
    if len(group) != 2 or not all(0 < side < 2**31 for side in group):
        raise ValueError(f"group is {group}; expected two positive sizes")
    shape = tuple(-(-size // side) for size, side in zip(covered, group, strict=True))
    grid = checks.placed(name, checks.dense(name, scales), shape, device)
    return grid, abi.Groups(*group, checks.element_type(name, grid.dtype, (ElementType.F32, *_FP8)))
