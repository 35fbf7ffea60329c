"""Runs one case on the GPU through the C header."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.kernel_families import FAMILIES
from blackwell_build.ops import abi
from blackwell_build.ops.library import Library
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.memory import POISON, Arena, Buffer
from blackwell_build.selftest.mxfp4 import BLOCK, Mxfp4
from blackwell_build.selftest.operands import DTYPES

_ROW_PADDING = 8


@dataclass(frozen=True)
class Outcome:
    y: NDArray[np.float64]
    precision: abi.Precision
    """Of the instance that ran."""
    in_bounds: bool


def repack(library: Library, arena: Arena, weights: abi.Weights, source: Mxfp4, layout: abi.Layout) -> Buffer:
    packed = arena.poisoned(weights.bytes)
    weights.data = packed.address
    if layout == abi.Layout.GGML:
        codes, scales = arena.upload(source.ggml_blocks()).address, None
    else:
        codes, scales = arena.upload(source.gpt_oss_blocks()).address, arena.upload(source.scales).address
    library.call("bwk_repack", weights, layout, codes, scales, None)
    return packed


def multiply(library: Library, path: abi.KernelPath, case: Case, x: NDArray[Any], source: Mxfp4) -> Outcome:
    weights = library.describe_weights("mxfp4", path, case.n, case.k)
    weights.multiprocessors = case.multiprocessors or weights.multiprocessors
    padding = _ROW_PADDING if case.padded_rows else 0
    x_rows = np.hstack([x, np.full((case.m, padding), np.nan, x.dtype)])
    y_type = DTYPES[case.y_type]

    with Arena(library) as arena:
        packed = repack(library, arena, weights, source, case.layout)
        y = arena.poisoned(case.m * (case.n + padding) * y_type.itemsize)
        product = abi.Product(
            m=case.m,
            x=abi.Matrix(arena.upload(x_rows).address, case.k + padding, case.x_type),
            y=abi.Matrix(y.address, case.n + padding, case.y_type),
            precision=case.precision,
            instance=case.instance,
            splits=case.splits,
        )
        plan = library.plan(weights, product)
        workspace = arena.poisoned(plan.workspace_bytes)
        library.call("bwk_matmul", weights, product, workspace.address, workspace.size, None)
        results, between_rows = np.hsplit(arena.download(y).reshape(case.m, -1), [case.n * y_type.itemsize])
        in_bounds = arena.guards_intact(packed, y, workspace) and bool((between_rows == POISON).all())

    precision = abi.Precision(library.instances(weights)[plan.instance].precision)
    return Outcome(np.ascontiguousarray(results).view(y_type).astype(np.float64), precision, in_bounds)


def quantize(library: Library, x: NDArray[Any], element_type: abi.ElementType) -> tuple[Mxfp4, bool]:
    """The GPU's quantisation of x, and whether it wrote only within its buffers."""
    m, k = x.shape
    with Arena(library) as arena:
        matrix = abi.Matrix(arena.upload(x).address, 0, element_type)
        codes, scales = arena.poisoned(m * k // 2), arena.poisoned(m * k // BLOCK)
        library.call(
            "bwk_quantize", FAMILIES["mxfp4"].number, matrix, m, k, codes.address, scales.address, None
        )
        quantized = Mxfp4.from_gpt_oss(arena.download(codes), arena.download(scales).reshape(m, -1))
        return quantized, arena.guards_intact(codes, scales)
