"""The Python call on a GPU, with PyTorch and with CuPy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from blackwell_build.ops import (
    BlockScaledWeights,
    Int8Weights,
    KernelError,
    Library,
    Mxfp4Weights,
    Nvfp4Weights,
)
from blackwell_build.ops.abi import Layout
from blackwell_build.selftest.mxfp4 import Mxfp4
from blackwell_build.selftest.nvfp4 import Nvfp4

N, K = 200, 448
SOURCE = Mxfp4.quantize(np.random.default_rng(0).standard_normal((N, K)))


@pytest.fixture(scope="module")
def library(gpu_library):
    return Library(gpu_library)


@pytest.fixture
def torch(gpu_target):
    return pytest.importorskip("torch")


@pytest.fixture
def weights(library, torch):
    blocks, scales = (torch.from_numpy(array).cuda() for array in (SOURCE.gpt_oss_blocks(), SOURCE.scales))
    return Mxfp4Weights(library, blocks, scales)


def assert_product(y, x, values=None):
    reference = np.array(x.tolist()) @ (SOURCE.values() if values is None else values).T
    assert np.sum((np.array(y.tolist()) - reference) ** 2) / np.sum(reference**2) < 1e-5


@pytest.mark.parametrize("m", [1, 13, 300])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_torch_product(torch, weights, m, dtype):
    x = torch.randn(m, K, device="cuda", dtype=getattr(torch, dtype))
    y = weights.matmul(x, precision="bf16")
    assert y.dtype == x.dtype
    assert_product(y, x)


def test_slices_of_wider_tensors_are_used_in_place(torch, weights):
    x = torch.randn(9, 2 * K, device="cuda")[:, K:]
    wide = torch.zeros(9, N + 3, device="cuda")
    weights.matmul(x, wide[:, 1:-2])
    assert_product(wide[:, 1:-2], x)
    assert not wide[:, 0].any() and not wide[:, -2:].any()


def test_a_thread_that_has_never_used_cuda(torch, weights):
    x, y = torch.randn(4, K, device="cuda").bfloat16(), torch.zeros(4, N, device="cuda")
    workspace = torch.empty(weights.workspace_bytes(4, "bfloat16"), dtype=torch.uint8, device="cuda")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(weights.matmul, x, y, workspace=workspace).result()
    assert_product(y, x)


def test_no_tokens(torch, weights):
    assert weights.matmul(torch.empty(0, K, device="cuda")).shape == (0, N)


def test_a_captured_call_allocates_nothing_and_replays_on_new_data(torch, weights):
    x, y = torch.zeros(100, K, device="cuda"), torch.zeros(100, N, device="cuda")
    workspace = torch.empty(weights.workspace_bytes(100, "float32", "bf16"), dtype=torch.uint8, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        allocations = torch.cuda.memory_stats()["allocation.all.allocated"]
        weights.matmul(x, y, precision="bf16", workspace=workspace)
        assert torch.cuda.memory_stats()["allocation.all.allocated"] == allocations
    x.normal_()
    graph.replay()
    assert_product(y, x)


@pytest.mark.parametrize("path", ["best", "portable"])
@pytest.mark.parametrize("m", [1, 40, 300])
def test_chained_products_wait_for_each_other(torch, library, m, path):
    """Each kernel may start before the last has finished, and must not read its input that early."""
    size = 2048
    square = Mxfp4.quantize(np.random.default_rng(1).standard_normal((size, size)) / size**0.5)
    layer = Mxfp4Weights(library, torch.from_numpy(square.ggml_blocks()).cuda(), path=path)
    start = torch.randn(m, size, device="cuda")

    def chain(after_each):
        buffers = [start.clone(), torch.empty_like(start)]
        for step in range(20):
            layer.matmul(buffers[step % 2], buffers[1 - step % 2])
            after_each()
        return buffers[0]

    expected = chain(torch.cuda.synchronize)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        overlapped = chain(lambda: None)
    graph.replay()
    assert torch.equal(overlapped, expected)


def test_cupy_product_on_its_current_stream(library):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        weights = Mxfp4Weights(library, cupy.asarray(SOURCE.ggml_blocks().reshape(N, -1)))
        x = cupy.asarray(np.random.default_rng(2).standard_normal((40, K), np.float32))
        y = weights.matmul(x, precision="bf16")
        stream.synchronize()
        assert_product(y, x)


@pytest.mark.parametrize("layout", [Layout.GGML, Layout.MODELOPT])
def test_nvfp4_product(torch, library, layout):
    whole = Nvfp4.quantize(np.random.default_rng(3).standard_normal((1, N * K)))
    source = Nvfp4(whole.codes.reshape(N, -1, 16), whole.scales.reshape(N, -1), whole.factors.repeat(N))
    tensors = (torch.from_numpy(tensor).cuda() for tensor in source.tensors(layout))
    x = torch.randn(40, K, device="cuda").bfloat16()
    y = Nvfp4Weights(library, *tensors, factor=source.factors[0]).matmul(x, precision="bf16")
    assert_product(y, x, source.values())


@pytest.mark.parametrize("k", [1280, 1001])
def test_int8_product_of_a_slice_at_an_odd_address(torch, library, k):
    w, wide = (
        torch.randint(-128, 128, shape, device="cuda", dtype=torch.int8)
        for shape in ((1865, k), (150, k + 16))
    )
    x = wide[:, 1 : k + 1]
    weights = Int8Weights(library, w)
    workspace = torch.empty(weights.workspace_bytes(150, aligned=False), dtype=torch.uint8, device="cuda")
    assert torch.equal(weights.matmul(x, workspace=workspace), (x.double() @ w.double().T).int())


def expanded(scales, group, shape):
    return (
        scales.float().repeat_interleave(group[0], 0).repeat_interleave(group[1], 1)[: shape[0], : shape[1]]
    )


@pytest.mark.parametrize("int4", [False, True])
def test_block_scaled_product_with_partial_groups(torch, library, int4):
    values = torch.randint(-8, 8, (N, K), device="cuda")
    scales, x_scales = torch.rand(7, 4, device="cuda"), torch.rand(300, 7, device="cuda")
    codes = values.float().to(torch.float8_e4m3fn)
    if int4:
        codes, scales = (values[:, ::2] & 15 | values[:, 1::2] << 4).byte(), scales.to(torch.float8_e4m3fn)
    x = torch.randn(300, K, device="cuda").to(torch.float8_e5m2)
    weights = BlockScaledWeights(library, codes, scales, group=(32, 128))
    y = weights.matmul(x, scales=x_scales, group=(1, 64))
    scaled = values * expanded(scales, (32, 128), values.shape)
    assert_product(y, x.float() * expanded(x_scales, (1, 64), x.shape), scaled.cpu().numpy())
    with pytest.raises(ValueError, match=r"x's scales has shape \(300, 7\); expected \(300, 4\)"):
        weights.matmul(x, scales=x_scales)


MISTAKES = {
    "expected a PyTorch tensor or a CuPy array": lambda w, x: w.matmul(x.cpu().numpy()),
    "on a GPU": lambda w, x: w.matmul(x.cpu()),
    r"x has shape \(100, 416\)": lambda w, x: w.matmul(x[:, :-32]),
    r"x has shape \(448,\)": lambda w, x: w.matmul(x[0]),
    "x is float16": lambda w, x: w.matmul(x.half()),
    "x must be row-major": lambda w, x: w.matmul(x.T.contiguous().T),
    "x must be aligned to 16": lambda w, x: w.matmul(x.flatten()[1 : K + 1][None]),
    "out has shape": lambda w, x: w.matmul(x, x),
    "the workspace has 16 bytes": lambda w, x: w.matmul(x.repeat(200, 1), workspace=x[0, :16].byte()),
    "not one of: auto, bf16, fp4": lambda w, x: w.matmul(x, precision="int8"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(torch, weights, message):
    with pytest.raises((TypeError, ValueError, KernelError), match=message):
        MISTAKES[message](weights, torch.zeros(100, K, device="cuda"))
