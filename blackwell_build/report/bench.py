"""The outcome of `bench`: each kernel against the ceiling that bounds it."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import geometric_mean

from blackwell_build.bench.results import Bench, Timing
from blackwell_build.kernel_families import FAMILIES
from blackwell_build.report.plan import plan_keys
from blackwell_build.report.summary import Summary, Table, labelled
from blackwell_build.resolve.plan import Plan
from blackwell_build.selftest.results import DeviceResult

_BAR_WIDTH = 12


def bench_keys(plan: Plan, device: DeviceResult | None, bench: Bench | None) -> dict[str, object]:
    return {
        **plan_keys(plan),
        "gpu": device and {"name": device.device_name, "compute_capability": device.compute_capability},
        **(asdict(bench) if bench else {"family": None, "ceilings": None, "timings": []}),
    }


def bench_summary(plan_lines: Sequence[tuple[str, str]], device: DeviceResult, bench: Bench) -> Summary:
    rates = [
        f"{rate:.0f} TFLOP/s on the {path} path" for path, rate in bench.ceilings.tensor_tflop_per_s.items()
    ]
    facts = [
        *plan_lines,
        ("Memory", f"{bench.ceilings.memory_gb_per_s:.0f} GB/s"),
        *labelled("Tensor cores", rates),
        *_gain(bench),
    ]
    table = Table(("N x K", "M", "Path", "us", "Rate", "Of the ceiling"), list(map(_row, bench.timings)))
    sentence = (
        f"{FAMILIES[bench.family].timed_product}, on {device.device_name} ({device.compute_capability})."
    )
    return Summary("TIMED", True, sentence, facts, [table])


def _gain(bench: Bench) -> list[tuple[str, str]]:
    portable = {(t.m, t.n, t.k): t.microseconds for t in bench.timings if t.path == "portable"}
    special = [t for t in bench.timings if t.kernel_path != "portable"]
    if not special:
        return []
    gain = geometric_mean(portable[t.m, t.n, t.k] / t.microseconds for t in special)
    return [("Gain", f"{special[0].path} kernels run {gain:.1f} times as fast as portable ones")]


def _row(timing: Timing) -> tuple[str, ...]:
    path = timing.path if timing.kernel_path == timing.path else f"{timing.path}, bf16"
    rate = (
        f"{timing.gb_per_s:4.0f} GB/s" if timing.bound == "memory" else f"{timing.tflop_per_s:4.0f} TFLOP/s"
    )
    bar = ("#" * round(min(timing.fraction_of_ceiling, 1) * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
    share = f"{bar} {timing.fraction_of_ceiling:4.0%}"
    return f"{timing.n}x{timing.k}", f"{timing.m:4}", path, f"{timing.microseconds:7.1f}", rate, share
