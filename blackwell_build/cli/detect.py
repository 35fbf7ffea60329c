import os
from dataclasses import replace

import click

from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import Exit, finish
from blackwell_build.cli.planning import survey
from blackwell_build.findings import BadInput, Finding
from blackwell_build.machine import Machine
from blackwell_build.report.detect import machine_keys, machine_summary
from blackwell_build.report.findings import echo
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.cmake import cmake_findings
from blackwell_build.resolve.plan import Plan

_VARIABLES_THAT_GIVE_ORDERS = ("CUDACXX", "CUDAARCHS")


@click.command("detect", short_help="Show GPUs, driver and toolchain, and what is wrong.")
@click.option("--markdown", is_flag=True, help="Print it for a bug report, without your name or GPU UUIDs.")
@resolving_options
def command(shared: Shared, markdown: bool) -> None:
    """Show the GPUs, driver, toolkits, C++ compiler and CMake, what is wrong with
    them, and the architectures that would be built.

    \b
    Examples:
      blackwell-build detect
      blackwell-build detect --json > gpu.json     # a machine file, for --machine
      blackwell-build detect --markdown
    """
    if markdown and shared.as_json:
        raise click.UsageError("Choose --markdown or --json.")
    machine, plan = _survey_despite_bad_variables(shared)
    plan = replace(plan, findings=(*plan.findings, *cmake_findings(machine, plan)))
    summary = machine_summary(machine, plan)
    if markdown:
        from blackwell_build.report.bug_report import bug_report

        echo(bug_report(summary, plan.findings))
    else:
        finish(plan.findings, shared.as_json, machine_keys(machine, plan), summary, status=Exit.FINE)


def _survey_despite_bad_variables(shared: Shared) -> tuple[Machine, Plan]:
    """A bad variable is a fault of the machine, which `detect` reports rather than refuses."""
    environment = dict(os.environ)
    faults: list[Finding] = []
    while True:
        try:
            machine, request = survey(shared, environment=environment, always_probe_gpus=True)
            plan = resolve(machine, request)
            return machine, replace(plan, findings=(*faults, *plan.findings))
        except BadInput as bad:
            culprit = next((name for name in _VARIABLES_THAT_GIVE_ORDERS if str(bad).startswith(name)), None)
            if culprit is None:
                raise
            del environment[culprit]
            faults.append(bad.finding)
