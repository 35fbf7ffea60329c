"""The `bench` command. Nothing here depends on how fast the GPU is."""

import pytest

from blackwell_build.bench.results import Bench, Ceilings, judge
from blackwell_build.bench.workload import gaussian_weights, stored_bytes
from blackwell_build.kernel_families import FAMILIES, expected_path
from blackwell_build.report.bench import bench_summary
from blackwell_build.report.terminal import print_summary
from blackwell_build.selftest import DeviceResult

CEILINGS = Ceilings(1000, {"native": 800, "portable": 200})


def test_few_tokens_are_judged_against_memory():
    timing = judge((1, 3200, 3200), "native", "portable", "decode", 10, CEILINGS, 5_452_800)
    assert timing.bound == "memory"
    assert timing.fraction_of_ceiling == pytest.approx(0.54528)


def test_many_tokens_are_judged_against_the_instruction_that_ran():
    timing = judge((1000, 4000, 4000), "native", "native", "prefill", 80, CEILINGS, 10**7)
    assert (timing.bound, timing.tflop_per_s, timing.fraction_of_ceiling) == ("tensor", 400, 0.5)


def test_the_table_shows_what_the_native_path_buys(capsys):
    timings = (
        judge((1, 4000, 4000), "native", "portable", "decode", 10, CEILINGS, 10**7),
        judge((1, 4000, 4000), "portable", "portable", "decode", 10, CEILINGS, 10**7),
        judge((1000, 4000, 4000), "native", "native", "prefill", 80, CEILINGS, 10**7),
        judge((1000, 4000, 4000), "portable", "portable", "prefill", 240, CEILINGS, 10**7),
    )
    device = DeviceResult("passed", "A GPU", "12.0", (), None, None)
    print_summary(bench_summary([], device, Bench("mxfp4", CEILINGS, timings)))
    shown = capsys.readouterr().out
    assert "native kernels run 3.0 times as fast" in shown
    assert "native, bf16" in shown
    assert "######......  50%" in shown


@pytest.mark.parametrize("shape", ["4096", "0x32", "64x48", "999999x999968"])
def test_a_bad_shape_is_a_wrong_call(cli, shape):
    ran = cli("bench", "--shape", shape, "--json")
    assert (ran.status, ran.codes()) == (2, ["usage"])


@pytest.mark.parametrize(("family", "code"), [("nvfp4", "usage"), ("INT8", "no-gpu")])
def test_the_family_decides_which_k_is_allowed(cli, family, code):
    ran = cli(
        "bench", "--kernels", family, "--shape", "51865x1001", "--json", env={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert ran.codes() == [code]


@pytest.mark.parametrize(
    ("family", "size"), [("mxfp4", 17408), ("nvfp4", 18432), ("int8", 32768), ("blockscale", 32776)]
)
def test_weights_count_as_their_format_stores_them(family, size):
    assert stored_bytes(family, gaussian_weights(family, 128, 256)) == size


def test_it_needs_a_gpu(cli):
    ran = cli("bench", "--json", env={"CUDA_VISIBLE_DEVICES": ""})
    assert (ran.status, ran.codes(), ran.json["timings"]) == (1, ["no-gpu"], [])


@pytest.mark.parametrize("family", FAMILIES)
def test_it_times_the_best_path_and_the_portable_one(cli, gpu_target, family):
    ran = cli(
        "bench", "--kernels", family, "--shape", "2880x2880", "--tokens", "1", "--tokens", "2048", "--json"
    )
    assert ran.status == 0, ran.stdout
    paths = {expected_path(family, gpu_target), "portable"}
    assert set(ran.json["ceilings"]["tensor_tflop_per_s"]) == paths
    timings = ran.json["timings"]
    assert {(each["m"], each["path"]) for each in timings} == {(m, path) for m in (1, 2048) for path in paths}
    assert all(each["microseconds"] > 0 for each in timings)
