"""The C header's argument checks and dispatch, which need no GPU."""

import itertools

import pytest

from blackwell_build.ops import KernelError, Library
from blackwell_build.ops.abi import ElementType, KernelPath, Matrix, Precision, Product, Status, Weights

F32 = Matrix(None, 0, ElementType.F32)


@pytest.fixture(scope="module")
def library(build_library):
    return Library(build_library("89-virtual"))


def weights_for(path, n=4096, k=4096):
    """As bwk_weights_init would describe them on a GPU that has the path."""
    return Weights(data=16, bytes=n * k * 17 // 32, n=n, k=k, path=path, multiprocessors=132)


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


@pytest.mark.parametrize("path", [KernelPath.PORTABLE, KernelPath.HOPPER, KernelPath.NATIVE])
def test_every_instance_is_the_choice_for_some_shape(library, path):
    shapes = itertools.product((1, 16, 32, 64, 512, 4096), (2880, 4096, 14336), (2880, 14336))
    picked = [chosen(library, weights_for(path, n, k), Product(m, F32, F32)) for m, n, k in shapes]
    offered = library.instances(weights_for(path)).values()
    assert {i.name for i in picked if i.path == path} == {i.name for i in offered if i.path == path}


@pytest.mark.parametrize("path", [KernelPath.PORTABLE, KernelPath.NATIVE])
def test_no_shared_memory_is_beyond_sm_120(library, path):
    assert all(0 < i.shared_bytes <= 99 * 1024 for i in library.instances(weights_for(path)).values())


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
