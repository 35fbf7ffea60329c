"""The C header's argument checks and dispatch, which need no GPU."""

import itertools

import pytest

from blackwell_build.kernel_families import FAMILIES
from blackwell_build.ops import KernelError, Library
from blackwell_build.ops.abi import (
    ElementType,
    Groups,
    KernelPath,
    Layout,
    Matrix,
    Precision,
    Product,
    Status,
    Weights,
)

F32 = Matrix(None, 0, ElementType.F32)


@pytest.fixture(scope="module")
def library(build_library):
    return Library(build_library("89-virtual"))


def weights_for(path, n=4096, k=4096, family="mxfp4"):
    """As bwk_weights_init would describe them on a GPU that has the path."""
    size = n * k * {"mxfp4": 34, "nvfp4": 36, "int8": 64, "blockscale": 66}[family] // 64
    weights = Weights(16, size, n, k, FAMILIES[family].number, path, multiprocessors=132)
    if family == "blockscale":
        weights.type, weights.groups = ElementType.E4M3, Groups(128, 128)
    return weights


def product_for(family, m, **fields):
    types = {"int8": (ElementType.I8, ElementType.I32), "blockscale": (ElementType.E4M3, ElementType.F32)}
    return Product(m, *(Matrix(1024, 0, each) for each in types.get(family, [ElementType.F32] * 2)), **fields)


def chosen(library, weights, product):
    return library.instances(weights)[library.plan(weights, product).instance]


@pytest.mark.parametrize(
    ("m", "asked", "got"),
    [
        (1, Precision.AUTO, Precision.BF16),
        (16, Precision.AUTO, Precision.BF16),
        (17, Precision.AUTO, Precision.FP4),
        (4096, Precision.BF16, Precision.BF16),
        (1, Precision.FP4, Precision.FP4),
    ],
)
def test_the_precision_of_native_products(library, m, asked, got):
    assert chosen(library, weights_for(KernelPath.NATIVE), Product(m, F32, F32, asked)).precision == got


PATHS = [(family, KernelPath.parse(path)) for family in FAMILIES for path in FAMILIES[family].instructions]


@pytest.mark.parametrize(("family", "path"), PATHS)
def test_every_instance_is_the_choice_for_some_shape(library, family, path):
    shapes = itertools.product((1, 16, 32, 64, 512, 4096), (2880, 4096, 14336), (2880, 14336))
    picked = [chosen(library, weights_for(path, n, k, family), product_for(family, m)) for m, n, k in shapes]
    if family == "blockscale":
        # An odd N rules out the kernels for tall groups.
        picked += [
            chosen(library, weights_for(path, n, 4096, family), product_for(family, 4096))
            for n in (2881, 4095)
        ]
    offered = library.instances(weights_for(path, family=family)).values()
    assert {i.name for i in picked if i.path == path} == {i.name for i in offered if i.path == path}


@pytest.mark.parametrize(("family", "path"), [each for each in PATHS if each[1] != KernelPath.HOPPER])
def test_no_shared_memory_is_beyond_sm_120(library, family, path):
    sizes = [
        instance.shared_bytes for instance in library.instances(weights_for(path, family=family)).values()
    ]
    assert 0 < min(sizes) <= max(sizes) <= 99 * 1024


def test_fp4_activations_need_the_instruction(library):
    with pytest.raises(KernelError, match="no kernel of that precision") as raised:
        library.plan(weights_for(KernelPath.PORTABLE), Product(64, F32, F32, Precision.FP4))
    assert raised.value.status == Status.UNSUPPORTED


X, Y = Matrix(1024, 0, ElementType.F32), Matrix(1024, 0, ElementType.F32)
MISTAKES = {
    "M is -1": Product(-1, X, Y),
    "x is NULL": Product(1, F32, Y),
    "x must be aligned to 16 bytes": Product(1, Matrix(1028, 0, ElementType.F32), Y),
    "y must be aligned to 4 bytes": Product(1, X, Matrix(1026, 0, ElementType.F32)),
    "x must be F32 or bf16": Product(1, Matrix(1024, 0, 7), Y),
    "y has a stride of 100": Product(1, X, Matrix(1024, 100, ElementType.F32)),
    "multiple of 16 bytes apart": Product(1, Matrix(1024, 4097, ElementType.F32), Y),
    "x spans too many elements": Product(2, Matrix(1024, 2**62, ElementType.F32), Y),
    "instance is 99": Product(1, X, Y, instance=99),
    "splits is 9": Product(1, X, Y, splits=9),
    "the workspace has 0 bytes": Product(64, X, Y),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_bad_product_is_refused_before_any_launch(library, message):
    with pytest.raises(KernelError, match=message) as raised:
        library.call("bwk_matmul", weights_for(KernelPath.PORTABLE), MISTAKES[message], None, 0, None)
    assert (raised.value.status, raised.value.cuda_error) == (Status.INVALID_ARGUMENT, None)


def test_weights_that_were_never_described_are_refused(library):
    with pytest.raises(KernelError, match="did not come from bwk_weights_init"):
        library.plan(Weights(), Product(1, F32, F32))


@pytest.mark.parametrize(
    ("k", "address", "padded_k"), [(1280, 1024, 0), (1281, 1024, 1296), (1280, 1025, 1280)]
)
def test_int8_activations_are_padded_only_if_they_must_be(library, k, address, padded_k):
    product = product_for("int8", 1500, splits=1)
    product.x.data = address
    plan = library.plan(weights_for(KernelPath.PORTABLE, 51865, k, "int8"), product)
    assert plan.workspace_bytes == 1500 * padded_k


BAD_GROUPS = {
    "have 4 rows; they must have 1, 8, 16, 32, 64 or 128": (ElementType.E4M3, Groups(4, 128), 256),
    "span 32 of K; they must span 64 or 128": (ElementType.E4M3, Groups(8, 32), 256),
    "must be F32, or with I4 weights": (ElementType.E5M2, Groups(8, 64, ElementType.E4M3), 256),
    "must be E4M3, E5M2 or I4": (ElementType.I8, Groups(8, 64), 256),
    "K is 255; it must be a multiple of 2": (ElementType.I4, Groups(8, 64), 255),
}


@pytest.mark.parametrize("message", BAD_GROUPS)
def test_unsupported_block_scaled_weights_are_refused(library, message):
    weight_type, groups, k = BAD_GROUPS[message]
    with pytest.raises(KernelError, match=message):
        library.describe_blockscale_weights(KernelPath.BEST, 64, k, weight_type, groups)


FAMILY_MISTAKES = {
    "x must be I8": ("int8", Product(1, X, Y)),
    "x must be E4M3 or E5M2": ("blockscale", Product(1, X, Y)),
    "y must be I32": ("int8", Product(1, Matrix(1024, 0, ElementType.I8), Y)),
    "no kernel of that precision": ("int8", product_for("int8", 1, precision=Precision.BF16)),
    "only block-scaled products take scales": ("nvfp4", Product(1, X, Y, x_scales=1024)),
    "the groups of x have 0 rows": ("blockscale", product_for("blockscale", 1, x_scales=1024)),
    "x_scales is NULL": ("blockscale", product_for("blockscale", 1, x_groups=Groups(1, 128))),
}


@pytest.mark.parametrize("message", FAMILY_MISTAKES)
def test_a_product_that_is_not_the_familys_is_refused(library, message):
    family, product = FAMILY_MISTAKES[message]
    with pytest.raises(KernelError, match=message):
        library.call("bwk_matmul", weights_for(KernelPath.PORTABLE, family=family), product, None, 0, None)


@pytest.mark.parametrize(
    ("family", "layout", "scales", "message"),
    [
        ("nvfp4", Layout.GPT_OSS, 1024, "not one of this family's"),
        ("nvfp4", Layout.GGML, None, "K is 48; in ggml's NVFP4 it must be a multiple of 64"),
        ("nvfp4", Layout.MODELOPT, None, "scales is NULL"),
        ("int8", Layout.ROWS, 1024, "take no scales"),
        ("blockscale", Layout.ROWS, 1025, "scales must be aligned to 4"),
    ],
)
def test_a_checkpoint_that_is_not_the_familys_is_refused(library, family, layout, scales, message):
    with pytest.raises(KernelError, match=message):
        library.call(
            "bwk_repack", weights_for(KernelPath.PORTABLE, 8, 48, family), layout, 1024, scales, None
        )


def test_only_the_fp4_families_have_a_native_path(library):
    with pytest.raises(KernelError, match="only the FP4 families") as raised:
        library.describe_weights("int8", KernelPath.NATIVE, 8, 8)
    assert raised.value.status == Status.UNSUPPORTED


@pytest.mark.parametrize(
    ("weight_type", "rows", "n", "y_address", "tall"),
    [
        (ElementType.E5M2, 64, 4096, 1024, True),
        (ElementType.E5M2, 32, 4096, 1024, False),
        (ElementType.I4, 128, 4096, 1024, False),
        (ElementType.E4M3, 128, 4098, 1024, False),
        (ElementType.E4M3, 128, 4096, 1032, False),
    ],
)
def test_the_kernels_for_tall_groups_get_only_what_they_can_run(
    library, weight_type, rows, n, y_address, tall
):
    weights, product = weights_for(KernelPath.HOPPER, n, family="blockscale"), product_for("blockscale", 4096)
    weights.type, weights.groups.rows, product.y.data = weight_type, rows, y_address
    assert chosen(library, weights, product).name.startswith(b"tall groups") == tall
