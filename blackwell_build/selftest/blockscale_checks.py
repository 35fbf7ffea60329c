"""The checks of the block-scaled family: every kernel in every main loop, and every combination of groups."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, cycle, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType, KernelPath, Layout
from blackwell_build.ops.library import Library
from blackwell_build.selftest import launch
from blackwell_build.selftest.cases import Case, Grouping, Scaling, Values
from blackwell_build.selftest.compare import FP8_NMSE_LIMITS, OUT_OF_BOUNDS, compare
from blackwell_build.selftest.eight_bit import BlockScaled, GroupScales
from blackwell_build.selftest.elements import DTYPES
from blackwell_build.selftest.suite import Suite, Verdicts

_FP8 = (ElementType.E4M3, ElementType.E5M2)
_Y_TYPES = (ElementType.F32, ElementType.F16, ElementType.BF16)
_GROUP_ROWS, _GROUP_K = (1, 8, 16, 32, 64, 128), (64, 128)
_WEIGHTS_AND_SCALES = (
    *((weight_type, ElementType.F32) for weight_type in _FP8),
    *((ElementType.I4, scale_type) for scale_type in (ElementType.F32, *_FP8)),
)
_LARGEST_CODES = {ElementType.E4M3: 0x7E, ElementType.E5M2: 0x7B}


def _instance_cases(case: Case) -> Iterator[Case]:
    """The longest case goes through each of the kernel's main loops.

    Its groups are the least that the kernel takes, so that a scale from the wrong lane shows.
    """
    # Those kernels take only FP8 weights under 64 rows or more, N in fours, and K whole.
    tall = case.title.startswith("tall groups")
    if tall and case.splits > 1:
        case = replace(case, title=case.title.replace("K split", "f16"), splits=1, y_type=ElementType.F16)
    if tall:
        case = replace(case, title=case.title.replace("odd N, ", ""), n=case.n // 4 * 4)
    if not case.multiprocessors:
        yield replace(case, x_type=ElementType.E4M3, scaling=Scaling())
        return
    for weight_type, x_type, k in product(_FP8 if tall else (*_FP8, ElementType.I4), _FP8, _GROUP_K):
        scaling = Scaling(weight_type, Grouping(64 if tall else 1, k), Grouping(1, k))
        yield replace(case, x_type=x_type, scaling=scaling)


def _combinations() -> Iterator[Case]:
    """The last groups are partial on every axis. The types of Y and the rows of x's groups take turns."""
    y_types, x_rows = cycle((*_Y_TYPES, ElementType.F32)), cycle((1, *_GROUP_ROWS))
    for (weight_type, scale_type), x_type, rows, k, x_k in product(
        _WEIGHTS_AND_SCALES, _FP8, _GROUP_ROWS, _GROUP_K, (None, *_GROUP_K)
    ):
        x = Grouping(next(x_rows), x_k, scale_type) if x_k else None
        scaling = Scaling(weight_type, Grouping(rows, k, scale_type), x)
        yield Case(
            "groups", 134 if x and x.rows > 8 else 20, 150, 208, x_type, next(y_types), scaling=scaling
        )


def _edges() -> Iterator[Case]:
    base = Case("", m=19, n=77, k=128, x_type=ElementType.E4M3, scaling=Scaling())
    yield replace(base, title="K to be padded", k=131)
    yield replace(base, title="INT4, K to be padded", k=134, scaling=Scaling(ElementType.I4))
    yield replace(base, title="x at an odd address", x_offset=1)
    yield replace(base, title="partial groups of a real layer", m=3, n=2880 - 2048, k=2880)
    yield replace(base, title="f16, odd N", y_type=ElementType.F16, splits=1)
    yield replace(base, title="f16, K split", k=512, y_type=ElementType.F16, splits=2)
    for values in ("wide range", "tiny weights", "huge weights"):
        scaling = Scaling(ElementType.E5M2)
        yield replace(base, title=values, x_type=ElementType.E5M2, values=values, scaling=scaling)


def _codes(
    random: np.random.Generator, shape: tuple[int, int], of: ElementType, values: Values
) -> NDArray[Any]:
    if of == ElementType.I4:
        return random.integers(-8, 8, shape).astype(DTYPES[of])
    if values == "ordinary":
        return (2 * random.standard_normal(shape)).astype(DTYPES[of])
    largest = _LARGEST_CODES[of]
    least, most = {"tiny weights": (0, 11), "huge weights": (largest - 11, largest)}.get(values, (0, largest))
    signs = 128 * random.integers(0, 2, shape)
    return (random.integers(least, most + 1, shape) + signs).astype(np.uint8).view(DTYPES[of])


def _operands(case: Case) -> launch.Operands:
    random, scaling = np.random.default_rng([case.m, case.n, case.k]), case.scaling or Scaling()
    codes = _codes(random, (case.n, case.k), scaling.weight_type, case.values)
    x = _codes(
        random, (case.m, case.k), case.x_type, "wide range" if case.values == "wide range" else "ordinary"
    )
    if case.values == "wide range":
        codes[0], codes[4, 3], x[0], x[2, 70] = 0, np.nan, 0, np.nan
    weights = BlockScaled(codes, GroupScales.random(random, case.n, case.k, scaling.weights))
    return launch.Operands(
        x, weights, GroupScales.random(random, case.m, case.k, scaling.x) if scaling.x else None
    )


class _BlockscaleSuite(Suite):
    def cases(self, path: KernelPath, common: Iterable[Case]) -> Iterator[Case]:
        cases = chain(_combinations(), _edges(), *map(_instance_cases, common))
        return (replace(case, layout=Layout.ROWS) for case in cases)

    def judge(self, library: Library, path: KernelPath, case: Case) -> Verdicts:
        operands = _operands(case)
        outcome = launch.multiply(library, path, case, operands)
        reference = operands.x_values() @ operands.weights.values().T
        verdict = compare(outcome.y, reference, FP8_NMSE_LIMITS[case.y_type])
        yield str(case), verdict if outcome.in_bounds else OUT_OF_BOUNDS


SUITE = _BlockscaleSuite()
