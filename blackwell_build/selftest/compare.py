"""Judges a product against its reference."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType

# Rounding a result to bf16 alone gives 2.8e-6; truncating it would give 1.1e-5.
NMSE_LIMITS = {ElementType.F32: 1e-7, ElementType.BF16: 6e-6}
# FP8 tensor cores keep only about 14 bits while they add up a group.
FP8_NMSE_LIMITS = {ElementType.F32: 1e-6, ElementType.F16: 1e-6, ElementType.BF16: 6e-6}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    nmse: float | None
    detail: str


OUT_OF_BOUNDS = Verdict(False, None, "a kernel wrote outside its buffer")


def compare_exactly(y: NDArray[np.float64], reference: NDArray[np.float64]) -> Verdict:
    wrong = np.count_nonzero(y != reference)
    return Verdict(not wrong, None, f"{wrong} of {y.size} results differ from the reference")


def compare(y: NDArray[np.float64], reference: NDArray[np.float64], limit: float) -> Verdict:
    expected_nan = np.isnan(reference)
    if count := np.count_nonzero(~np.isfinite(y) & ~expected_nan):
        return Verdict(False, None, f"{count} of {y.size} results are unwritten or not finite")
    if not np.isnan(y[expected_nan]).all():
        return Verdict(False, None, "a NaN scale gave a number")
    y, reference = np.where(expected_nan, 0, y), np.where(expected_nan, 0, reference)

    if y[:, ~reference.any(axis=0)].any() or y[~reference.any(axis=1)].any():
        return Verdict(False, None, "a product of zeros is not zero")
    nmse = float(np.sum((y - reference) ** 2) / np.sum(reference**2))
    passed = nmse <= limit
    return Verdict(
        passed, nmse, f"NMSE {nmse:.1e} is {'within' if passed else 'over'} the limit of {limit:g}"
    )
