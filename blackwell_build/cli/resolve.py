import click

from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.emit.lists import SPELLINGS
from blackwell_build.findings import has_error
from blackwell_build.report.findings import echo
from blackwell_build.report.plan import plan_keys, plan_outputs
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.consumers import consumer_for


@click.command("resolve", short_help="Print the architectures to build for.")
@click.option(
    "--format",
    "spelling",
    type=click.Choice(list(SPELLINGS), case_sensitive=False),
    default="cmake",
    metavar="F",
    help=f"One of {', '.join(SPELLINGS)}. The default is cmake.",
)
@resolving_options
def command(shared: Shared, spelling: str) -> None:
    """Print the architectures alone on stdout. Findings go to stderr.

    \b
    Examples:
      cmake -B build -DCMAKE_CUDA_ARCHITECTURES="$(blackwell-build resolve)"
      nvcc $(blackwell-build resolve --format nvcc --gpu "RTX 5090") -c kernel.cu
      blackwell-build resolve --exact --arch "89;120"
    """
    machine, request = survey(shared, compiles=False)
    plan = forced(resolve(machine, request, consumer_for(spelling, machine), may_switch=False), shared)
    value = None if has_error(plan.findings) else SPELLINGS[spelling](plan.images)

    def show() -> None:
        if value is not None:
            echo(value)
        if plan.images and plan.toolkit:
            described = f"{';'.join(plan.architectures)} from {plan.source}, for nvcc {plan.toolkit.release}"
            echo(click.style(described, dim=True), err=True)

    keys = {**plan_keys(plan), "format": spelling, "value": value}
    finish(
        plan.findings,
        shared.as_json,
        keys,
        show,
        findings_to_stderr=True,
        outputs=plan_outputs(plan, None, plan.findings),
    )
