import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from blackwell_build.bench.results import Bench
from blackwell_build.build.kernels import OnProgress
from blackwell_build.cli.building import build_bundled
from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.findings import BadInput, Finding, error, has_error
from blackwell_build.kernel_families import FAMILIES
from blackwell_build.preflight import device_findings
from blackwell_build.report.bench import bench_keys, bench_summary
from blackwell_build.report.plan import plan_facts
from blackwell_build.report.progress import progress_display
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.plan import Plan
from blackwell_build.selftest import DeviceResult, run_selftest


@dataclass
class _Run:
    """Filled in as far as the command got."""

    family: str
    plan: Plan
    findings: list[Finding]
    device: DeviceResult | None = None
    bench: Bench | None = None


@click.command("bench", short_help="Time the bundled kernels against this GPU's ceilings.")
@click.option(
    "--kernels",
    type=click.Choice(list(FAMILIES), case_sensitive=False),
    default="mxfp4",
    show_default=True,
    help="The family to time.",
)
@click.option(
    "--shape",
    multiple=True,
    default=("4096x14336", "2880x2880"),
    show_default=True,
    metavar="NxK",
    help="The weights' rows and columns. Repeatable.",
)
@click.option(
    "--tokens",
    multiple=True,
    type=click.IntRange(1, 65536),
    default=(1, 16, 64, 512, 4096),
    show_default=True,
    metavar="M",
    help="Rows of activations. Repeatable.",
)
@click.option("--device", type=click.IntRange(0, 1023), default=0, metavar="N", help="The GPU's CUDA number.")
@resolving_options
def command(shared: Shared, kernels: str, shape: Sequence[str], tokens: Sequence[int], device: int) -> None:
    """Measure this GPU's memory and tensor-core ceilings, and time a family of
    kernels against them, on the GPU's best path and on the portable one.

    \b
    Examples:
      blackwell-build bench
      blackwell-build bench --shape 5760x2880 --tokens 1 --tokens 256 --json
      blackwell-build bench --kernels int8 --shape 51865x1280 --tokens 1500
    """
    shapes = [_parse_shape(text, FAMILIES[kernels].k_multiple) for text in shape]
    machine, request = survey(shared, always_probe_gpus=True)
    plan = forced(resolve(machine, request), shared)
    run = _Run(kernels, plan, list(plan.findings))
    if not machine.host.gpus:
        fix = "run it where a GPU is visible. This shows what was seen:", "blackwell-build detect"
        run.findings = [error("no-gpu", "bench needs a GPU, and none is visible.", *fix)]
    with progress_display() as progress:
        library = None
        if not has_error(run.findings):
            findings, _, library = build_bundled(
                plan, machine, [kernels, "ceilings"], bool(shared.cmake), progress
            )
            run.findings += findings
        if library:
            # A wrong kernel's speed means nothing, and a crash is better met in the self-test's child.
            progress(f"Testing GPU {device}", 0.99)
            run.device = run_selftest(library.path, [kernels], device=device)
            run.findings += device_findings(run.device, plan.images, require_gpu=True)
            if run.device.status == "passed":
                _measure(run, library.path, device, shapes, tokens, progress)
    summary = bench_summary(plan_facts(plan), run.device, run.bench) if run.device and run.bench else None
    finish(run.findings, shared.as_json, bench_keys(plan, run.device, run.bench), summary)


def _parse_shape(text: str, k_multiple: int) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,5})x([1-9]\d{0,5})", text.lower())
    if not match or int(match[2]) % k_multiple or int(match[1]) * int(match[2]) > 2**31:
        message = f"--shape {text!r} is not NxK, with K a multiple of {k_multiple} and at most 2^31 weights."
        raise BadInput("usage", message, "write it like 4096x14336.")
    return int(match[1]), int(match[2])


def _measure(
    run: _Run,
    library: Path,
    device: int,
    shapes: Sequence[tuple[int, int]],
    tokens: Sequence[int],
    progress: OnProgress,
) -> None:
    from blackwell_build.bench.measure import measure
    from blackwell_build.bench.timing import DriverError
    from blackwell_build.ops import KernelError

    try:
        run.bench = measure(library, run.family, device, shapes, tokens, progress)
    except (KernelError, DriverError) as failure:
        fix = "if memory ran out, free some on the GPU, or give a smaller --shape or fewer --tokens."
        run.findings.append(error("system-error", f"The timing stopped: {failure}.", fix))
