from pathlib import Path

import click

from blackwell_build.binary.diagnosis import Requirement, diagnose
from blackwell_build.binary.document import as_json
from blackwell_build.binary.inspection import devices_of, inspect
from blackwell_build.cli.options import Shared, shared_options
from blackwell_build.cli.outcome import Exit, finish
from blackwell_build.cli.planning import chosen_hosts
from blackwell_build.findings import BadInput, info
from blackwell_build.resolve.request import BY_DEFAULT

_NO_GPU = info(
    "no-gpu",
    "No GPU is visible and none was named, so the verdicts are for the portable list.",
    'name the GPU that will run the code, such as --gpu "RTX 5090".',
)


@click.command(short_help="Say which GPU code a binary holds, and where it runs.")
@click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="PATH...")
@click.option("--package", "packages", multiple=True, metavar="NAME", help="An installed Python package.")
@click.option(
    "--require",
    type=click.Choice(["native", "jit"], case_sensitive=False),
    help="Fail unless every GPU gets this verdict or a better one.",
)
@click.option("--instructions", is_flag=True, help="Look for FP4 and other tensor-core instructions.")
@shared_options
def command(
    paths: tuple[str, ...],
    packages: tuple[str, ...],
    require: Requirement,
    instructions: bool,
    shared: Shared,
) -> None:
    """Say which GPU code a binary holds, and where it runs.

    PATH is a program, library, object, cubin, fatbin, PTX file, wheel or folder. It is read, never run.
    Each GPU gets a verdict: native (machine code), jit (the driver compiles PTX), partial (only some
    modules load) or none.

    \b
    Examples:
      blackwell-build inspect build/bin
      blackwell-build inspect --package torch --gpu "RTX 5090"
      blackwell-build inspect dist/*.whl --portable --require native
      blackwell-build inspect libggml-cuda.so --gpu GB10 --instructions
    """
    # An unset variable in a script must not stand for the current folder.
    if not (paths or packages) or "" in paths:
        raise click.UsageError("Give a PATH, or --package NAME.")
    hosts, source, findings = chosen_hosts(shared)
    devices = devices_of(hosts)
    if not devices:
        cause = next((finding for finding in findings if finding.severity == "error"), _NO_GPU)
        raise BadInput(cause.code, cause.message, cause.fix)
    inspection = inspect(
        list(map(Path, paths)),
        packages,
        devices,
        with_instructions=instructions,
        toolkit_bin=shared.nvcc.parent if shared.nvcc else None,
    )
    findings = [*diagnose(inspection, require), *findings]
    if source == BY_DEFAULT:
        findings.append(_NO_GPU)

    def show() -> None:
        from blackwell_build.report.inspect import show  # rich is slow to import, and JSON does without.

        show(inspection, source)

    finish(
        findings,
        shared.as_json,
        as_json(inspection, source) if shared.as_json else {},
        show,
        status=Exit.BAD_INPUT if inspection.unreadable else None,
    )
