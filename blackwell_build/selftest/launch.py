"""Runs one case on the GPU through the C header."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops import abi
from blackwell_build.ops.library import Library
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.eight_bit import GroupScales
from blackwell_build.selftest.elements import DTYPES, element_type_of
from blackwell_build.selftest.memory import POISON, Arena, Buffer

_ROW_PADDING = 16


class Source(Protocol):
    """Weights on the host, in any family."""

    def values(self) -> NDArray[np.float64]: ...

    def tensors(self, layout: abi.Layout) -> tuple[NDArray[Any], ...]:
        """The codes as a checkpoint holds them, and the scales if they travel apart."""

    def describe(self, library: Library, path: abi.KernelPath) -> abi.Weights: ...


@dataclass(frozen=True)
class Operands:
    x: NDArray[Any]
    weights: Source
    x_scales: GroupScales | None = None

    def x_values(self) -> NDArray[np.float64]:
        values = self.x.astype(np.float64)
        return self.x_scales.applied_to(values) if self.x_scales else values


@dataclass(frozen=True)
class Outcome:
    y: NDArray[np.float64]
    precision: abi.Precision
    """Of the instance that ran."""
    in_bounds: bool


def repack(
    library: Library, arena: Arena, weights: abi.Weights, source: Source, layout: abi.Layout
) -> Buffer:
    packed = arena.poisoned(weights.bytes)
    weights.data = packed.address
    codes, *scales = (arena.upload(tensor).address for tensor in source.tensors(layout))
    library.call("bwk_repack", weights, layout, codes, scales[0] if scales else None, None)
    return packed


def upload_product(
    arena: Arena, operands: Operands, y: abi.Matrix, padding: int = 0, x_offset: int = 0
) -> abi.Product:
    """Poison follows each row of x, `padding` values of it, and `x_offset` bytes of it come first."""
    (m, k), size = operands.x.shape, operands.x.itemsize
    rows = np.hstack([operands.x.view(np.uint8), np.full((m, padding * size), POISON, np.uint8)])
    x = arena.upload(np.append(np.full(x_offset, POISON, np.uint8), rows))
    product = abi.Product(m, abi.Matrix(x.address + x_offset, k + padding, element_type_of(operands.x)), y)
    if scales := operands.x_scales:
        product.x_scales, product.x_groups = arena.upload(scales.scales).address, scales.groups()
    return product


def multiply(library: Library, path: abi.KernelPath, case: Case, operands: Operands) -> Outcome:
    weights = operands.weights.describe(library, path)
    weights.multiprocessors = case.multiprocessors or weights.multiprocessors
    padding = _ROW_PADDING if case.padded_rows else 0
    y_type = DTYPES[case.y_type]

    with Arena(library) as arena:
        packed = repack(library, arena, weights, operands.weights, case.layout)
        y = arena.poisoned(case.m * (case.n + padding) * y_type.itemsize)
        y_matrix = abi.Matrix(y.address, case.n + padding, case.y_type)
        product = upload_product(arena, operands, y_matrix, padding, case.x_offset)
        product.precision, product.instance, product.splits = case.precision, case.instance, case.splits
        plan = library.plan(weights, product)
        workspace = arena.poisoned(plan.workspace_bytes)
        library.call("bwk_matmul", weights, product, workspace.address, workspace.size, None)
        results, between_rows = np.hsplit(arena.download(y).reshape(case.m, -1), [case.n * y_type.itemsize])
        in_bounds = arena.guards_intact(packed, y, workspace) and bool((between_rows == POISON).all())

    precision = abi.Precision(library.instances(weights)[plan.instance].precision)
    return Outcome(np.ascontiguousarray(results).view(y_type).astype(np.float64), precision, in_bounds)
