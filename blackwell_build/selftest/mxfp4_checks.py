"""The checks of the MXFP4 family. References use the operands as the kernel rounded them, so that
quantisation noise cannot hide a mistake; the quantiser is checked apart, bit for bit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType, KernelPath, Precision
from blackwell_build.ops.library import KernelError, Library
from blackwell_build.selftest import launch
from blackwell_build.selftest.cases import Case, cases_for
from blackwell_build.selftest.compare import NMSE_LIMITS, Verdict, compare
from blackwell_build.selftest.mxfp4 import BLOCK, NAN_SCALE, Mxfp4
from blackwell_build.selftest.operands import DTYPES, product_operands, quantiser_input
from blackwell_build.selftest.results import Check

_FEW_TOKENS = 16
_OUT_OF_BOUNDS = Verdict(False, None, "a kernel wrote outside its buffer")


def run(library: Library) -> Iterator[Check]:
    for path in library.paths("mxfp4"):
        instances = library.instances(library.describe_weights("mxfp4", path, n=1, k=BLOCK))
        for case in cases_for(path, instances):
            try:
                yield from _check_product(library, path, case)
            except KernelError as error:
                error.add_note(f"on the {path.label} path, {case}")
                raise
    for element_type in ElementType:
        yield _check("quantiser", f"from {element_type.label}", _judge_quantiser(library, element_type))


def _check(path: str, case: str, verdict: Verdict) -> Check:
    return Check("mxfp4", path, case, verdict.passed, verdict.nmse, verdict.detail)


def _check_product(library: Library, path: KernelPath, case: Case) -> Iterator[Check]:
    x, weights = product_operands(case)
    outcome = launch.multiply(library, path, case, x, weights)
    reference = _rounded(x, _promised_precision(path, case) or outcome.precision) @ weights.values().T
    verdict = compare(outcome.y, reference, NMSE_LIMITS[case.y_type])
    yield _check(path.label, str(case), verdict if outcome.in_bounds else _OUT_OF_BOUNDS)

    if path == KernelPath.NATIVE and outcome.precision == Precision.FP4 and case.y_type == ElementType.F32:
        twin = launch.multiply(library, KernelPath.TWIN, case, x, weights)
        yield _check(
            path.label, f"against the twin, {case}", compare(outcome.y, twin.y, NMSE_LIMITS[case.y_type])
        )


def _promised_precision(path: KernelPath, case: Case) -> Precision | None:
    """What the header says dispatch does. A forced instance has its own precision."""
    if case.instance:
        return None
    has_fp4 = path in (KernelPath.NATIVE, KernelPath.TWIN)
    return case.precision or (Precision.FP4 if has_fp4 and case.m > _FEW_TOKENS else Precision.BF16)


def _rounded(x: NDArray[Any], precision: Precision) -> NDArray[np.float64]:
    if precision == Precision.FP4:
        return Mxfp4.quantize(x).values()
    return x.astype(DTYPES[ElementType.BF16]).astype(np.float64)


def _judge_quantiser(library: Library, element_type: ElementType) -> Verdict:
    x = quantiser_input(element_type)
    got, in_bounds = launch.quantize(library, x, element_type)
    if not in_bounds:
        return _OUT_OF_BOUNDS
    expected = Mxfp4.quantize(x)
    # Codes under a NaN scale mean nothing.
    wrong_codes = (got.codes != expected.codes).any(axis=-1) & (expected.scales != NAN_SCALE)
    wrong = np.count_nonzero(wrong_codes | (got.scales != expected.scales))
    return Verdict(not wrong, None, f"{wrong} of {expected.scales.size} blocks differ from the reference")
