import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence

import click

from blackwell_build.build.cmake_arguments import parse_arguments
from blackwell_build.build.installers import installer_findings
from blackwell_build.build.streaming import stream
from blackwell_build.build.tools import prepare_tools
from blackwell_build.cli.failure import explained
from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import Exit, finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.emit.environment import LIST_VARIABLES, build_environment
from blackwell_build.emit.lists import SPELLINGS
from blackwell_build.findings import BadInput, Finding, error, has_error
from blackwell_build.machine import Machine
from blackwell_build.report.findings import print_findings
from blackwell_build.report.plan import plan_keys
from blackwell_build.report.run import show_settings, shown_values
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.consumers import CONSUMERS, UNKNOWN_CMAKE
from blackwell_build.resolve.plan import Plan, plan_for
from blackwell_build.resolve.request import Request


@click.command(
    "run",
    short_help="Run any build with the right settings.",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND")
@resolving_options
def command(shared: Shared, words: tuple[str, ...]) -> None:
    """Run a build with the resolved settings in its environment, and explain a
    failure. The exit status is the command's.

    \b
    Examples:
      export CMAKE_ARGS=-DGGML_CUDA=on
      blackwell-build run --gpu "DGX Spark" -- pip install llama-cpp-python
      blackwell-build run -- make -j8
    """
    machine, request = survey(shared, variables=_users_cmake_variables())
    plan = forced(resolve(machine, request, UNKNOWN_CMAKE), shared)
    if has_error(plan.findings):
        finish(plan.findings, shared.as_json, plan_keys(plan), findings_to_stderr=True)

    changes = _changes(plan, machine, request)
    if not shared.as_json:
        print_findings(plan.findings, err=True)
        click.echo(err=True, nl=bool(plan.findings))
        show_settings(plan, changes, os.environ)
    status, findings = _run(words, {**os.environ, **changes}, machine, shared.as_json)
    keys = {**plan_keys(plan), "environment": shown_values(changes, os.environ), "status": status}
    findings += plan.findings if shared.as_json else ()
    finish(findings, shared.as_json, keys, status=status, findings_to_stderr=True)


def _users_cmake_variables() -> dict[str, str]:
    try:
        words = shlex.split(
            os.environ.get("CMAKE_ARGS", "").replace("\\", "/" if sys.platform == "win32" else "\\")
        )
    except ValueError as problem:
        raise BadInput("usage", f"CMAKE_ARGS cannot be split into arguments: {problem}.") from None
    return parse_arguments(words).variables


def _changes(plan: Plan, machine: Machine, request: Request) -> dict[str, str]:
    assert plan.toolkit
    lists = {}
    for spelling in LIST_VARIABLES:
        consumer = CONSUMERS[spelling]
        images = plan_for(plan.toolkit, machine, request, consumer).images
        if not consumer.one_gpu or len({image.target.number for image in images}) == 1:
            lists[spelling] = SPELLINGS[spelling](images)
    changes = build_environment(plan.images, lists, prepare_tools(plan, machine), os.environ)
    if machine.windows and not plan.toolkit.has_msbuild_files and "CMAKE_GENERATOR" not in os.environ:
        changes["CMAKE_GENERATOR"] = "Ninja"
    return changes


def _run(
    words: Sequence[str], environment: Mapping[str, str], machine: Machine, as_json: bool
) -> tuple[int, list[Finding]]:
    # Windows looks for a program on this process's PATH, not on the child's.
    program = shutil.which(words[0], path=environment.get("PATH")) if sys.platform == "win32" else None
    with tempfile.TemporaryFile() as log:
        try:
            status, was_stopped = stream(
                [program or words[0], *words[1:]], environment, log, keep_stdout_clear=as_json
            )
        except OSError as refused:
            status = Exit.NOT_FOUND if isinstance(refused, FileNotFoundError) else Exit.CANNOT_RUN
            return status, [error("system-error", f"{words[0]} cannot be started: {refused.strerror}.")]
        if status == 0:
            return status, installer_findings(words, log)
        return status, [] if was_stopped else explained(log, machine)
