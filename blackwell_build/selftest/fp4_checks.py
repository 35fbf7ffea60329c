"""The checks of the FP4 families. References use the operands as the kernel rounded them, so that
quantisation noise cannot hide a mistake; the quantiser is checked apart, bit for bit."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.ops.abi import ElementType, KernelPath, Layout, Precision
from blackwell_build.ops.library import Library
from blackwell_build.selftest import launch, quantiser_checks
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.compare import NMSE_LIMITS, OUT_OF_BOUNDS, Verdict, compare
from blackwell_build.selftest.elements import DTYPES
from blackwell_build.selftest.fp4_operands import mxfp4_operands, nvfp4_operands
from blackwell_build.selftest.mxfp4 import Mxfp4
from blackwell_build.selftest.nvfp4 import Nvfp4
from blackwell_build.selftest.suite import Suite, Verdicts

_FEW_TOKENS = 16
_FP4_PATHS = (KernelPath.NATIVE, KernelPath.TWIN)


@dataclass(frozen=True)
class _Fp4Suite(Suite):
    operands: Callable[[Case], launch.Operands]
    quantize: Callable[[NDArray[Any]], launch.Source]
    quantiser_verdict: Callable[[Library, ElementType], Verdict]
    adapted: Callable[[Case], Case] = replace

    def cases(self, path: KernelPath, common: Iterable[Case]) -> Iterator[Case]:
        yield from map(self.adapted, common)
        yield Case("bf16 asked for", m=70, n=96, k=512, precision=Precision.BF16)
        if path in _FP4_PATHS:
            yield Case("FP4 asked for", m=2, n=96, k=512, precision=Precision.FP4)

    def judge(self, library: Library, path: KernelPath, case: Case) -> Verdicts:
        operands, limit = self.operands(case), NMSE_LIMITS[case.y_type]
        outcome = launch.multiply(library, path, case, operands)
        if (_promised_precision(path, case) or outcome.precision) == Precision.FP4:
            x = self.quantize(operands.x).values()
        else:
            x = operands.x.astype(DTYPES[ElementType.BF16]).astype(np.float64)
        verdict = compare(outcome.y, x @ operands.weights.values().T, limit)
        yield str(case), verdict if outcome.in_bounds else OUT_OF_BOUNDS

        if (
            path == KernelPath.NATIVE
            and outcome.precision == Precision.FP4
            and case.y_type == ElementType.F32
        ):
            twin = launch.multiply(library, KernelPath.TWIN, case, operands)
            yield f"against the twin, {case}", compare(outcome.y, twin.y, limit)

    def judge_quantiser(self, library: Library) -> Verdicts:
        for element_type in (ElementType.F32, ElementType.BF16):
            yield f"from {element_type.label}", self.quantiser_verdict(library, element_type)


def _promised_precision(path: KernelPath, case: Case) -> Precision | None:
    """What the header says dispatch does. A forced instance has its own precision."""
    if case.instance:
        return None
    return case.precision or (
        Precision.FP4 if path in _FP4_PATHS and case.m > _FEW_TOKENS else Precision.BF16
    )


def _for_nvfp4(case: Case) -> Case:
    """ggml's blocks hold 64 values. In ModelOpt's layout, K can end after half of 32."""
    if case.layout == Layout.GGML:
        return replace(case, k=case.k + case.k % 64)
    return replace(case, k=case.k + 16, layout=Layout.MODELOPT)


MXFP4 = _Fp4Suite(mxfp4_operands, Mxfp4.quantize, quantiser_checks.judge_mxfp4)
NVFP4 = _Fp4Suite(nvfp4_operands, Nvfp4.quantize, quantiser_checks.judge_nvfp4, _for_nvfp4)
