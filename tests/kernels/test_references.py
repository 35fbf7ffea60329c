"""The NumPy references, against the `gguf` package and against hand-worked values."""

import gguf
import numpy as np
import pytest

from blackwell_build.ops.abi import ElementType
from blackwell_build.selftest.mxfp4 import Mxfp4
from blackwell_build.selftest.operands import quantiser_input

GGML_MXFP4 = gguf.GGMLQuantizationType.MXFP4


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
    operand = Mxfp4.from_gpt_oss(blocks, np.array([[128]], np.uint8))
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


@pytest.mark.parametrize("element_type", ElementType)
def test_the_quantiser_check_reaches_every_code_and_scale(element_type):
    quantized = Mxfp4.quantize(quantiser_input(element_type))
    assert set(quantized.codes.flat) == set(range(16))
    assert set(quantized.scales.flat) == {*range(254), 255}
