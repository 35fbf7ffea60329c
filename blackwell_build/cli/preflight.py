import re
from collections.abc import Sequence
from pathlib import Path

import click

from blackwell_build.build.files import write_atomically
from blackwell_build.build.kernels import OnProgress
from blackwell_build.cli.building import build_bundled
from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.findings import BadInput, Finding, error, has_error
from blackwell_build.kernel_families import FAMILIES
from blackwell_build.machine import Machine
from blackwell_build.preflight import (
    Preflight,
    device_findings,
    device_label,
    find_kernels,
    no_gpu_finding,
    passed_over,
)
from blackwell_build.probe.cublas import alignment_findings, find_cublas
from blackwell_build.report.plan import plan_outputs
from blackwell_build.report.preflight import preflight_keys, preflight_summary
from blackwell_build.report.progress import progress_display
from blackwell_build.resolve.choosing import resolve
from blackwell_build.settings import read_settings


@click.command("preflight", short_help="Compile, inspect and self-test FP4 kernels.")
@click.option(
    "--kernels", multiple=True, metavar="LIST", help=f"{', '.join(FAMILIES)} or all. The default is mxfp4."
)
@click.option(
    "--require-gpu/--no-require-gpu",
    default=None,
    help="Fail unless the self-test runs on every visible GPU.",
)
@click.option(
    "--junit",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write a JUnit report too.",
)
@resolving_options
def command(shared: Shared, kernels: Sequence[str], require_gpu: bool | None, junit: Path | None) -> None:
    """Compile the bundled kernels for the resolved architectures, find the
    expected instruction in their machine code, and test them on each visible GPU.

    \b
    Examples:
      blackwell-build preflight --arch 120
      blackwell-build preflight --gpu "DGX Spark" --kernels mxfp4,nvfp4
      blackwell-build preflight --require-gpu --junit preflight.xml
    """
    # However this run ends, an earlier run's pass must not stand for it.
    _write_junit(junit, [error("interrupted", "The preflight did not finish.")])
    try:
        preflight = _preflight(shared, kernels, require_gpu)
    except BadInput as bad:
        _write_junit(junit, [bad.finding])
        raise
    _write_junit(junit, preflight.findings, preflight)
    outputs = plan_outputs(preflight.plan, preflight.tools, preflight.findings)
    finish(
        preflight.findings,
        shared.as_json,
        preflight_keys(preflight),
        preflight_summary(preflight),
        outputs=outputs,
    )


def _preflight(shared: Shared, kernels: Sequence[str], require_gpu: bool | None) -> Preflight:
    settings = read_settings(Path())
    families = _families(",".join(kernels or settings.kernels or ["mxfp4"]))
    machine, request = survey(shared, always_probe_gpus=True)
    plan = forced(resolve(machine, request), shared)
    preflight = Preflight(plan, list(plan.findings))
    with progress_display() as progress:
        if not has_error(preflight.findings):
            _build(preflight, machine, families, bool(shared.cmake), progress)
        if preflight.library:
            required = settings.require_gpu if require_gpu is None else require_gpu
            _selftest(preflight, machine, families, required, progress)
    return preflight


def _write_junit(path: Path | None, findings: Sequence[Finding], preflight: Preflight | None = None) -> None:
    if path is None:
        return
    from blackwell_build.report.junit import to_junit

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, to_junit(findings, preflight))
    except OSError as refused:
        raise BadInput("system-error", f"--junit {path} cannot be written: {refused.strerror}.") from None


def _families(listed: str) -> list[str]:
    names = set(re.findall(r"[^\s,;]+", listed.lower()))
    unknown = names - {"all", *FAMILIES}
    if unknown or not names:
        message = f"--kernels: there is no family {min(unknown, default='')!r}."
        raise BadInput("usage", message, f"choose among {', '.join(FAMILIES)} and all.")
    return [name for name in FAMILIES if name in names or "all" in names]


def _build(
    preflight: Preflight,
    machine: Machine,
    families: Sequence[str],
    cmake_is_ordered: bool,
    progress: OnProgress,
) -> None:
    findings, preflight.tools, library = build_bundled(
        preflight.plan, machine, families, cmake_is_ordered, progress
    )
    preflight.findings += findings
    if library:
        preflight.library, preflight.was_cached = library.path, library.was_cached
        preflight.kernels, findings = find_kernels(preflight.plan.images, library.instructions)
        preflight.findings += findings


def _selftest(
    preflight: Preflight, machine: Machine, families: Sequence[str], require_gpu: bool, progress: OnProgress
) -> None:
    gpus, images = machine.host.gpus, preflight.plan.images
    if not gpus:
        preflight.findings += no_gpu_finding(require_gpu)
        return

    from blackwell_build.selftest import run_selftest

    assert preflight.library and preflight.plan.toolkit
    cublas = find_cublas(preflight.plan.toolkit) if "int8" in families else None
    # CUDA may number the GPUs differently, so each one is tried and says which it is.
    for ordinal in range(len(gpus)):
        progress(f"Testing GPU {ordinal}", 0.99)
        device = passed_over(run_selftest(preflight.library, families, device=ordinal), images)
        preflight.devices.append(device)
        preflight.findings += device_findings(device, images, require_gpu)
        if cublas and device.status != "not-run":
            preflight.findings += alignment_findings(cublas, ordinal, device_label(device))
