"""Each of these mistakes, made in a copy of the kernels, must fail the self-test on a real GPU."""

import pytest

from blackwell_build.selftest import run_selftest
from support.tools import ROOT

# The family, a path whose checks must fail, and the edit as (file, old, new).
FAULTS = {
    "swapped nibbles in the weights": (
        "mxfp4",
        "portable",
        "fp4/block.cuh",
        "bytes[i / 2] >> i % 2",
        "bytes[i / 2] >> (i + 1) % 2",
    ),
    "swapped nibbles in the quantiser": (
        "mxfp4",
        "quantiser",
        "fp4/block.cuh",
        "<< i % 8 * 4",
        "<< (i % 8 ^ 1) * 4",
    ),
    "wrong scale lane": (
        "mxfp4",
        "twin",
        "fp4/fp4_math.cuh",
        "lane_index() % 2 * 8",
        "lane_index() / 2 % 2 * 8",
    ),
    "swapped scale rows": (
        "mxfp4",
        "portable",
        "fp4/bf16_weights.cuh",
        "scales_[half][",
        "scales_[1 - half][",
    ),
    "missing tail of K": ("mxfp4", "twin", "fp4/block.cuh", "start >= k)", "start >= k / kStepK * kStepK)"),
    "missing tail of N": (
        "mxfp4",
        "portable",
        "common/epilogue.cuh",
        "octets = row <",
        "octets = row + 1 <",
    ),
    "store past the last token": (
        "mxfp4",
        "twin",
        "common/epilogue.cuh",
        "y.rows - token + 7",
        "y.rows - token + 8",
    ),
    "wrong rotation of the codes": ("mxfp4", "hopper", "fp4/codes.cuh", "bits, 3 * i)", "bits, 3 * (i % 2))"),
    "a part of K left out": ("mxfp4", "hopper", "common/hopper/merge.cuh", "int part = 0;", "int part = 1;"),
    "values under the other scale": (
        "nvfp4",
        "twin",
        "nvfp4/format.cuh",
        "0x6240, kLaterPairs = 0x3715",
        "0x3210, kLaterPairs = 0x3210",
    ),
    "a token's neighbour's factor": (
        "nvfp4",
        "twin",
        "fp4/fp4_math.cuh",
        "factors.y : factors.x",
        "factors.x : factors.y",
    ),
    "the tensor's factor left out": ("nvfp4", "portable", "nvfp4/family.cu", "factor * kRowGain", "kRowGain"),
    "subnormal scales misread": (
        "nvfp4",
        "hopper",
        "nvfp4/format.cuh",
        "kLeastExponent = -9",
        "kLeastExponent = -6",
    ),
    "scales rounded down": ("nvfp4", "quantiser", "nvfp4/quantize.cuh", "bits + 0x7FFFF +", "bits +"),
    "the last of K lost in padding": (
        "int8",
        "portable",
        "eight_bit/padding.cuh",
        "+ i < bytes.columns",
        "+ (i | 1) < bytes.columns",
    ),
    "sums through a float": (
        "int8",
        "portable",
        "common/epilogue.cuh",
        "float) { return sum; }",
        "float) { return int(float(int(sum))); }",
    ),
    "half of a step skipped": ("int8", "hopper", "int8/hopper.cu", "first < 8", "first < 4"),
    "a partial last group dropped": (
        "blockscale",
        "portable",
        "common/scale_grid.cuh",
        "int(divide_up(k, groups.k))",
        "int(k > groups.k ? k / groups.k : 1)",
    ),
    "groups of 8 rows taken for 16": (
        "blockscale",
        "portable",
        "common/scale_grid.cuh",
        "__ffs(groups.rows)",
        "__ffs(groups.rows == 8 ? 16 : groups.rows)",
    ),
    "INT4 read as sign and magnitude": ("blockscale", "portable", "blockscale/int4.cuh", "code ^ 7", "code"),
    "one strip's scale for two": (
        "blockscale",
        "hopper",
        "blockscale/turned_math.cuh",
        "(operand + strip)",
        "operand",
    ),
    "x's groups of 64 taken for 128": (
        "blockscale",
        "hopper",
        "blockscale/hopper.cu",
        " || scaling.x_scales.halves_steps()",
        "",
    ),
}


def test_every_fault_can_still_be_planted():
    """This needs no GPU, so a change that strands an edit is seen wherever the tests run."""
    for _, _, name, old, _ in FAULTS.values():
        assert (ROOT / "kernels" / name).read_text().count(old) == 1, (name, old)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails(build_library, twin_target, fault):
    family, path, *edit = FAULTS[fault]
    if path == "hopper" and twin_target != "90a-real":
        pytest.skip("needs a Hopper GPU")
    result = run_selftest(build_library(twin_target, edit, families=[family]), [family], device=0)
    assert result.status == "failed"
    assert path in {check.path for check in result.checks if not check.passed}
