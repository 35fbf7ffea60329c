"""The NumPy references, against the `gguf` package and against hand-worked values."""

import itertools

import gguf
import numpy as np
import pytest

from blackwell_build.ops.abi import ElementType, KernelPath, Layout
from blackwell_build.selftest.checks import SUITES
from blackwell_build.selftest.eight_bit import BlockScaled, GroupScales
from blackwell_build.selftest.elements import DTYPES, unpaired
from blackwell_build.selftest.fp4_operands import nvfp4_quantiser_input, quantiser_input
from blackwell_build.selftest.mxfp4 import Mxfp4
from blackwell_build.selftest.nvfp4 import Nvfp4

GGML_MXFP4 = gguf.GGMLQuantizationType.MXFP4
FLOATS = (ElementType.F32, ElementType.BF16)


@pytest.fixture
def operand():
    random = np.random.default_rng(0)
    codes = random.integers(0, 16, (23, 11, 32), dtype=np.uint8)
    # Every scale whose values F32, which gguf gives, can hold.
    return Mxfp4(codes, np.arange(253, dtype=np.uint8).reshape(23, 11))


def one_block(*values):
    return Mxfp4.quantize(np.array([[*values, *[0] * (32 - len(values))]], np.float32))


def test_gguf_reads_our_ggml_blocks_as_the_same_values(operand):
    decoded = gguf.quants.dequantize(operand.ggml_blocks().reshape(23, -1), GGML_MXFP4)
    np.testing.assert_array_equal(decoded, operand.values())


def test_the_quantiser_agrees_with_gguf_where_their_rules_do():
    """gguf always puts a block's largest in [4, 8). Ours moves it down from 7."""
    blocks = np.random.default_rng(1).standard_normal((4000, 32), np.float32)
    blocks = blocks[np.frexp(np.abs(blocks).max(axis=1))[0] < 7 / 8]
    assert len(blocks) > 3000
    theirs = gguf.quants.dequantize(gguf.quants.quantize(blocks, GGML_MXFP4), GGML_MXFP4)
    np.testing.assert_array_equal(Mxfp4.quantize(blocks).values(), theirs)


def test_gpt_oss_bytes_hold_the_earlier_value_in_the_low_nibble():
    blocks = np.array([[[0x21, 0xF8, *[0] * 14]]], np.uint8)
    operand = Mxfp4(unpaired(blocks), np.array([[128]], np.uint8))
    assert operand.values()[0, :4].tolist() == [1, 2, 0, -12]
    np.testing.assert_array_equal(operand.gpt_oss_blocks(), blocks)


def test_ties_go_to_the_even_code():
    values = one_block(6.5, 0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5).values()
    assert values[0, :8].tolist() == [6, 0, 1, 1, 2, 2, 4, 4]


@pytest.mark.parametrize(
    ("largest", "scale"),
    [
        (0, 0),
        (1e-45, 0),
        (3.49, 126),
        (3.5, 127),
        (6.99, 127),
        (7, 128),
        (3e38, 253),
        (np.inf, 255),
        (np.nan, 255),
    ],
)
def test_the_scale_of_a_block(largest, scale):
    assert one_block(largest).scales.item() == scale


@pytest.mark.parametrize("element_type", FLOATS)
def test_the_quantiser_check_reaches_every_code_and_scale(element_type):
    quantized = Mxfp4.quantize(quantiser_input(element_type))
    assert set(quantized.codes.flat) == set(range(16))
    assert set(quantized.scales.flat) == {*range(254), 255}


def test_gguf_reads_our_nvfp4_blocks_as_the_same_values():
    codes = np.random.default_rng(0).integers(0, 16, (8, 16, 16), dtype=np.uint8)
    # Every scale but the NaN, which gguf reads as zero.
    operand = Nvfp4(codes, np.arange(128, dtype=np.uint8).reshape(8, 16) % 127, np.ones(8, np.float32))
    decoded = gguf.quants.dequantize(operand.ggml_blocks().reshape(8, -1), gguf.GGMLQuantizationType.NVFP4)
    np.testing.assert_array_equal(decoded, operand.values())


def test_an_nvfp4_token_worked_by_hand():
    """3 is 1536 x 2^-9, a sixth of which is the scale 256. 0.1 asks for 8.53 and gets 9."""
    quantized = Nvfp4.quantize(np.array([[3, -1, 0.625, *[0] * 13, 0.1, *[0] * 15]]))
    assert (quantized.factors.tolist(), quantized.scales.tolist()) == ([2**-9], [[0x78, 0x51]])
    assert quantized.values()[0, [0, 1, 2, 16]].tolist() == [3, -1, 0.5, 6 * 9 / 512]
    assert quantized.tensors(Layout.MODELOPT)[0][0, 0, :2].tolist() == [0xC7, 0x02]


@pytest.mark.parametrize("element_type", FLOATS)
def test_the_nvfp4_quantiser_check_reaches_every_kind_of_scale(element_type):
    quantized = Nvfp4.quantize(nvfp4_quantiser_input(element_type))
    assert set(quantized.codes.flat) == set(range(16))
    assert set(quantized.scales.flat) >= {*range(9), 0x7A}
    assert np.isnan(quantized.factors).any()


def test_partial_groups_and_int4_bytes_worked_by_hand():
    codes = np.tile(np.array([-8, 7], DTYPES[ElementType.I4]), (9, 33))
    weights = BlockScaled(codes, GroupScales(np.array([[1, 2], [3, 4]], np.float32), 8, 64))
    assert weights.values()[7:, 63:65].tolist() == [[7, -16], [21, -32]]
    assert (weights.tensors(Layout.ROWS)[0] == 0x78).all()


def test_the_self_test_has_every_block_scaled_combination():
    cases = list(SUITES["blockscale"].cases(KernelPath.PORTABLE, ()))
    shapes = set(itertools.product((1, 8, 16, 32, 64, 128), (64, 128)))
    kinds = {("e4m3", "f32"), ("e5m2", "f32"), ("i4", "f32"), ("i4", "e4m3"), ("i4", "e5m2")}
    seen = {
        (
            (s.weight_type.label, s.weights.scale_type.label),
            (s.weights.rows, s.weights.k),
            case.x_type.label,
            s.x and s.x.k,
        )
        for case in cases
        if (s := case.scaling)
    }
    assert seen == set(itertools.product(kinds, shapes, ("e4m3", "e5m2"), (None, 64, 128)))
    assert {(case.scaling.x.rows, case.scaling.x.k) for case in cases if case.scaling.x} == shapes
    assert {case.y_type.label for case in cases} == {"f32", "f16", "bf16"}
