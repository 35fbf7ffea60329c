"""Gaussian operands on the GPU, with enough copies of the weights that none is still in L2 at its turn."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops import abi
from blackwell_build.ops.library import Library
from blackwell_build.selftest.launch import repack
from blackwell_build.selftest.memory import Arena
from blackwell_build.selftest.mxfp4 import BLOCK, Mxfp4
from blackwell_build.selftest.operands import DTYPES

_ROTATION_BYTES = 300e6
# Operands repeat this many blocks. It is prime, so that neighbouring rows differ.
_POOL_BLOCKS = 32749


@cache
def _gaussian_pool(seed: int) -> NDArray[np.float32]:
    return np.random.default_rng(seed).standard_normal((_POOL_BLOCKS, BLOCK), np.float32)


@cache
def _weight_pool() -> Mxfp4:
    return Mxfp4.quantize(_gaussian_pool(0) * 0.02)


def gaussian_weights(n: int, k: int) -> Mxfp4:
    pool = _weight_pool()
    return Mxfp4(np.resize(pool.codes, (n, k // BLOCK, BLOCK)), np.resize(pool.scales, (n, k // BLOCK)))


def gaussian_activations(m: int, k: int, element_type: abi.ElementType) -> NDArray[Any]:
    return np.resize(_gaussian_pool(1).astype(DTYPES[element_type]), (m, k))


def copies_to_rotate(weight_bytes: int) -> int:
    return min(int(_ROTATION_BYTES / weight_bytes) + 1, 512)


class RotatingWeights:
    def __init__(self, library: Library, arena: Arena, path: abi.KernelPath, source: Mxfp4) -> None:
        self._library = library
        rows, blocks = source.scales.shape
        first = library.describe_weights("mxfp4", path, rows, blocks * BLOCK)
        repack(library, arena, first, source, abi.Layout.GPT_OSS)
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


def dense_product(arena: Arena, x: NDArray[Any], n: int, element_type: abi.ElementType) -> abi.Product:
    """Uploads x, and makes room for a poisoned Y of the same type."""
    y = arena.poisoned(len(x) * n * x.itemsize)
    return abi.Product(
        len(x), abi.Matrix(arena.upload(x).address, 0, element_type), abi.Matrix(y.address, 0, element_type)
    )
