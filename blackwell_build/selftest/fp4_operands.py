"""Seeded inputs for the checks of the FP4 families."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType
from blackwell_build.selftest import nvfp4
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.elements import DTYPES
from blackwell_build.selftest.launch import Operands
from blackwell_build.selftest.mxfp4 import BLOCK, NAN_SCALE, UNIT_SCALE, Mxfp4


def mxfp4_operands(case: Case) -> Operands:
    """Neighbouring rows, tokens and blocks all differ in scale, so a scale from the wrong place shows."""
    random = np.random.default_rng([case.m, case.n, case.k])
    blocks = case.k // BLOCK
    codes = random.integers(0, 16, (case.n, blocks, BLOCK), dtype=np.uint8)
    scales = UNIT_SCALE + random.integers(-3, 4, (case.n, blocks))
    x = random.standard_normal((case.m, blocks, BLOCK)) * 2.0 ** random.integers(-2, 3, (case.m, blocks, 1))

    if case.values == "tiny weights":
        scales, x = scales - (UNIT_SCALE - 3), x * 2.0**60
    elif case.values == "huge weights":
        scales, x = scales + (UNIT_SCALE - 3), x * 2.0**-60
    elif case.values == "wide range":
        # The activations undo each block's offset, so the smallest weights count as much as the largest.
        offsets = random.integers(-30, 31, blocks)
        scales, x = scales + offsets, x * 2.0 ** -offsets[:, None]
        codes[0], codes[1, 0], codes[2, 1] = 0, 0, 8
        scales[1, 0], scales[2, 1], scales[3, 2], scales[4, 3] = 254, 0, 0, NAN_SCALE
        x[0], x[1, 0] = 0, 0
    return Operands(
        x.reshape(case.m, case.k).astype(DTYPES[case.x_type]), Mxfp4(codes, scales.astype(np.uint8))
    )


def nvfp4_operands(case: Case) -> Operands:
    random = np.random.default_rng([case.m, case.n, case.k])
    blocks = case.k // nvfp4.BLOCK
    codes = random.integers(0, 16, (case.n, blocks, nvfp4.BLOCK), dtype=np.uint8)
    # Tiny scales are subnormal or nearly so, and huge ones reach the largest, 448.
    least = {"tiny weights": 0, "huge weights": nvfp4.NAN_SCALE - 24}.get(case.values, 44)
    scales = least + random.integers(0, 12 if case.values == "tiny weights" else 24, (case.n, blocks))
    x = random.standard_normal((case.m, blocks, nvfp4.BLOCK)) * 2.0 ** random.integers(
        -2, 3, (case.m, blocks, 1)
    )

    if case.values == "wide range":
        offsets = random.integers(-4, 8, blocks)
        scales, x = scales + 8 * offsets, x * 2.0 ** -offsets[:, None]
        codes[0], scales[1], scales[2, 1], scales[4, 3] = 0, 0, 0, nvfp4.NAN_SCALE
        x[0], x[1, 0] = 0, 0
    weights = nvfp4.Nvfp4(codes, scales.astype(np.uint8), np.full(case.n, 0.37, np.float32))
    return Operands(x.reshape(case.m, case.k).astype(DTYPES[case.x_type]), weights)


def quantiser_input(element_type: ElementType) -> NDArray[Any]:
    """Blocks at every exponent, every rounding tie and its neighbours, and values that are not finite."""
    random = np.random.default_rng(0)
    dtype = DTYPES[element_type]
    ordinary = random.uniform(-1, 1, (264, BLOCK))
    ordinary *= 1.9 * 2.0 ** np.arange(-136, 128)[:, None] / np.abs(ordinary).max(axis=1, keepdims=True)
    ties = np.array([0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5, 6.5])
    nudge = 2.0**-23 if element_type == ElementType.F32 else 2.0**-7
    near_ties = np.concatenate([ties, -ties, ties * (1 + nudge), ties * (1 - nudge)])
    largest = np.array([0, 3.5, 3.5 * (1 - nudge), 7, 7 * (1 - nudge), 4, np.inf, np.nan])
    edges = np.where(np.arange(BLOCK) == 5, largest[:, None], np.nan_to_num(largest, posinf=1)[:, None] / 3)
    return np.vstack([ordinary, near_ties, edges]).reshape(-1, 3 * BLOCK).astype(dtype)


def nvfp4_quantiser_input(element_type: ElementType) -> NDArray[Any]:
    """The same tokens, then some whose blocks fall through every scale. Each ends in half of 32."""
    random = np.random.default_rng(1)
    falling = random.uniform(-1, 1, (200, 5, nvfp4.BLOCK)) * 2.0 ** random.uniform(-21, 0, (200, 5, 1))
    tokens = quantiser_input(element_type)[:, : 5 * nvfp4.BLOCK]
    return np.vstack([tokens, falling.reshape(200, -1).astype(tokens.dtype)])
