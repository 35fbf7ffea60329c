"""The GPU's quantisers of activations against their references, bit for bit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from blackwell_build.kernel_families import FAMILIES
from blackwell_build.ops.abi import ElementType, Matrix
from blackwell_build.ops.library import Library
from blackwell_build.selftest.compare import OUT_OF_BOUNDS, Verdict
from blackwell_build.selftest.elements import unpaired
from blackwell_build.selftest.fp4_operands import nvfp4_quantiser_input, quantiser_input
from blackwell_build.selftest.memory import Arena, Buffer
from blackwell_build.selftest.mxfp4 import NAN_SCALE, Mxfp4
from blackwell_build.selftest.nvfp4 import Nvfp4


def judge_mxfp4(library: Library, element_type: ElementType) -> Verdict:
    x = quantiser_input(element_type)
    expected = Mxfp4.quantize(x)
    with Arena(library) as arena:
        matrix = Matrix(arena.upload(x).address, 0, element_type)
        codes, scales = arena.poisoned(x.size // 2), arena.poisoned(expected.scales.size)
        number = FAMILIES["mxfp4"].number
        library.call("bwk_quantize", number, matrix, *x.shape, codes.address, scales.address, None)
        # Codes under a NaN scale mean nothing.
        wrong = _wrong_codes(arena, codes, expected.codes) & (expected.scales != NAN_SCALE)
        wrong |= arena.download(scales).reshape(wrong.shape) != expected.scales
        return _verdict(wrong) if arena.guards_intact(codes, scales) else OUT_OF_BOUNDS


def judge_nvfp4(library: Library, element_type: ElementType) -> Verdict:
    x = nvfp4_quantiser_input(element_type)
    expected = Nvfp4.quantize(x)
    with Arena(library) as arena:
        matrix = Matrix(arena.upload(x).address, 0, element_type)
        buffers = [arena.poisoned(size) for size in (x.size // 2, expected.scales.size, 4 * len(x))]
        library.call("bwk_quantize_nvfp4", matrix, *x.shape, *(buffer.address for buffer in buffers), None)
        codes, scales, factors = buffers
        wrong = _wrong_codes(arena, codes, expected.codes)
        wrong |= arena.download(scales).reshape(wrong.shape) != expected.scales
        wrong |= (arena.download(factors).view(np.uint32) != expected.factors.view(np.uint32))[:, None]
        return _verdict(wrong) if arena.guards_intact(*buffers) else OUT_OF_BOUNDS


def _wrong_codes(arena: Arena, codes: Buffer, expected: NDArray[np.uint8]) -> NDArray[Any]:
    return np.asarray((unpaired(arena.download(codes)).reshape(expected.shape) != expected).any(axis=-1))


def _verdict(wrong: NDArray[Any]) -> Verdict:
    count = np.count_nonzero(wrong)
    return Verdict(not count, None, f"{count} of {wrong.size} blocks differ from the reference")
