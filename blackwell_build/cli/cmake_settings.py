"""What the CMake package calls. Not for users: both ends ship together, so it may change."""

import json

import click

from blackwell_build.arch.spelling import cmake_list
from blackwell_build.build.tools import prepare_tools
from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.emit.cmake_variables import toolchain_variables
from blackwell_build.findings import has_error
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.consumers import consumer_for


@click.command("cmake-settings", hidden=True)
@click.option("--variable", multiple=True, metavar="NAME=VALUE")
@resolving_options
def command(shared: Shared, variable: tuple[str, ...]) -> None:
    machine, request = survey(shared, variables=dict(each.partition("=")[::2] for each in variable))
    plan = forced(resolve(machine, request, consumer_for("cmake", machine)), shared)

    def show() -> None:
        if not has_error(plan.findings):
            tools = prepare_tools(plan, machine)
            settings = {
                "architectures": cmake_list(plan.images),
                "toolchain": toolchain_variables(tools),
                "linker_flags": ";".join(tools.linker_flags),
                "cuda_flags": ";".join(tools.cuda_flags),
            }
            click.echo(json.dumps(settings))

    finish(plan.findings, False, {}, show, findings_to_stderr=True)
