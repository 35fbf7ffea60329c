"""Gaussian operands on the GPU, with enough copies of the weights that none is still in L2 at its turn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops import abi
from blackwell_build.ops.abi import ElementType, Layout
from blackwell_build.ops.library import Library
from blackwell_build.selftest import mxfp4, nvfp4
from blackwell_build.selftest.cases import Scaling
from blackwell_build.selftest.eight_bit import BlockScaled, GroupScales, Int8
from blackwell_build.selftest.elements import DTYPES
from blackwell_build.selftest.launch import Operands, Source, repack, upload_product
from blackwell_build.selftest.memory import Arena

_ROTATION_BYTES = 300e6
# Operands repeat this many blocks of 32. It is prime, so that neighbouring rows differ.
_POOL_BLOCKS = 32749
# The standard deviation of 8-bit values, as a quantiser that fills their range leaves it.
_SPREADS = {ElementType.I8: 24, ElementType.E4M3: 80}


@dataclass(frozen=True)
class Workload:
    x_type: ElementType
    y_type: ElementType
    layout: Layout


WORKLOADS = {
    "mxfp4": Workload(ElementType.BF16, ElementType.BF16, Layout.GPT_OSS),
    "nvfp4": Workload(ElementType.BF16, ElementType.BF16, Layout.MODELOPT),
    "int8": Workload(ElementType.I8, ElementType.I32, Layout.ROWS),
    "blockscale": Workload(ElementType.E4M3, ElementType.BF16, Layout.ROWS),
}


@cache
def _gaussian_pool(seed: int, element_type: ElementType = ElementType.F32) -> NDArray[Any]:
    values = np.random.default_rng(seed).standard_normal((_POOL_BLOCKS, 32), np.float32)
    return np.asarray(values.clip(-5, 5) * _SPREADS.get(element_type, 1)).astype(DTYPES[element_type])


def gaussian_weights(family: str, n: int, k: int) -> Source:
    if family == "int8":
        return Int8(np.resize(_gaussian_pool(0, ElementType.I8), (n, k)))
    if family == "blockscale":
        scales = GroupScales.random(np.random.default_rng(0), n, k, Scaling().weights)
        return BlockScaled(np.resize(_gaussian_pool(0, ElementType.E4M3), (n, k)), scales)
    if family == "nvfp4":
        pool = nvfp4.Nvfp4.quantize(_gaussian_pool(0).reshape(1, -1) * 0.02)
        return nvfp4.Nvfp4(*_repeated(pool.codes, pool.scales, n, k), np.resize(pool.factors, n))
    blocks = mxfp4.Mxfp4.quantize(_gaussian_pool(0) * 0.02)
    return mxfp4.Mxfp4(*_repeated(blocks.codes, blocks.scales, n, k))


def _repeated(
    codes: NDArray[np.uint8], scales: NDArray[np.uint8], n: int, k: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    block = codes.shape[-1]
    return np.resize(codes, (n, k // block, block)), np.resize(scales, (n, k // block))


def gaussian_operands(family: str, weights: Source, m: int, k: int) -> Operands:
    x = np.resize(_gaussian_pool(1, WORKLOADS[family].x_type), (m, k))
    grouping = Scaling().x if family == "blockscale" else None
    return Operands(
        x, weights, GroupScales.random(np.random.default_rng(1), m, k, grouping) if grouping else None
    )


def stored_bytes(family: str, weights: Source) -> int:
    return sum(tensor.nbytes for tensor in weights.tensors(WORKLOADS[family].layout))


def copies_to_rotate(weight_bytes: int) -> int:
    return min(int(_ROTATION_BYTES / weight_bytes) + 1, 512)


class RotatingWeights:
    def __init__(
        self, library: Library, arena: Arena, path: abi.KernelPath, family: str, source: Source
    ) -> None:
        self._library = library
        first = source.describe(library, path)
        repack(library, arena, first, source, WORKLOADS[family].layout)
        self.copies = [first]
        for _ in range(copies_to_rotate(first.bytes) - 1):
            copy = abi.Weights.from_buffer_copy(first)
            copy.data = arena.uninitialised(first.bytes).address
            library.call("bwk_copy", copy.data, first.data, first.bytes)
            self.copies.append(copy)

    def multiplier(self, arena: Arena, product: abi.Product, stream: int) -> Callable[[int], None]:
        """A function that enqueues the product with the copy that it is given."""
        workspace = arena.uninitialised(self._library.plan(self.copies[0], product).workspace_bytes)
        return lambda copy: self._library.call(
            "bwk_matmul", self.copies[copy], product, workspace.address, workspace.size, stream
        )


def dense_product(arena: Arena, operands: Operands, n: int, y_type: ElementType) -> abi.Product:
    """Uploads x, and makes room for Y."""
    y = arena.uninitialised(len(operands.x) * n * DTYPES[y_type].itemsize)
    return upload_product(arena, operands, abi.Matrix(y.address, 0, y_type))
