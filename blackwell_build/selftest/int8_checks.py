"""The checks of the INT8 family, which must be exact."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from blackwell_build.ops.abi import ElementType, KernelPath, Layout
from blackwell_build.ops.library import Library
from blackwell_build.selftest import launch
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.compare import OUT_OF_BOUNDS, compare_exactly
from blackwell_build.selftest.eight_bit import Int8
from blackwell_build.selftest.suite import Suite, Verdicts

_OWN_CASES = (
    Case("a single product", m=1, n=1, k=1),
    *(Case("K to be padded", m=19, n=77, k=k) for k in (15, 17, 130, 1025, 1028)),
    Case("padded rows to be padded", m=19, n=77, k=40, padded_rows=True),
    Case("x at an odd address", m=19, n=77, k=128, x_offset=1),
    Case("Whisper's vocabulary", m=5, n=51865, k=40),
    # Sums far beyond 2^24 show any step that goes through a float.
    *(Case("large sums", m=3, n=70, k=8200, values="huge weights", splits=splits) for splits in (1, 2)),
)


def _operands(case: Case) -> launch.Operands:
    random = np.random.default_rng([case.m, case.n, case.k])
    beyond = -120 if case.values == "huge weights" else 128
    x, weights = (random.integers(-128, beyond, (rows, case.k), np.int8) for rows in (case.m, case.n))
    return launch.Operands(x, Int8(weights))


class _Int8Suite(Suite):
    def cases(self, path: KernelPath, common: Iterable[Case]) -> Iterator[Case]:
        for case in chain(common, _OWN_CASES):
            yield replace(case, x_type=ElementType.I8, y_type=ElementType.I32, layout=Layout.ROWS)

    def judge(self, library: Library, path: KernelPath, case: Case) -> Verdicts:
        operands = _operands(case)
        outcome = launch.multiply(library, path, case, operands)
        verdict = compare_exactly(outcome.y, operands.x_values() @ operands.weights.values().T)
        yield str(case), verdict if outcome.in_bounds else OUT_OF_BOUNDS


SUITE = _Int8Suite()
