import os
import tempfile
from pathlib import Path

import click

from blackwell_build.build.checking import check_folder
from blackwell_build.build.cmake_cache import Cache
from blackwell_build.build.configure import choose_cmake, plan_call
from blackwell_build.build.folder import prepare_folder
from blackwell_build.build.preset_writer import read_user_presets, write_preset
from blackwell_build.build.project import Project, open_project
from blackwell_build.build.streaming import stream
from blackwell_build.build.tools import prepare_tools
from blackwell_build.cli.failure import explained
from blackwell_build.cli.options import Shared, resolving_options
from blackwell_build.cli.outcome import finish
from blackwell_build.cli.planning import forced, survey
from blackwell_build.findings import BadInput, excused, has_error
from blackwell_build.machine import CMake
from blackwell_build.report.configure import Configured
from blackwell_build.report.plan import plan_outputs
from blackwell_build.resolve.choosing import resolve


class _SplitAtDashes(click.Command):
    """click would take the first of CMake's arguments for SOURCE."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        try:
            rest = super().parse_args(ctx, args[:split])
        except click.NoSuchOption as unknown:
            raise click.UsageError(f"{unknown.format_message()} CMake's own go after `--`.", ctx) from None
        ctx.params["cmake_arguments"] = args[split + 1 :]
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- CMAKE_ARGS]"]


@click.command("configure", cls=_SplitAtDashes, short_help="Configure a CMake project, and check the result.")
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option("-B", "build", type=click.Path(path_type=Path), help="The build folder. The default is build.")
@click.option("--write-preset", "with_preset", is_flag=True, help="Add a preset to CMakeUserPresets.json.")
@resolving_options
def command(
    shared: Shared, source: Path | None, build: Path | None, with_preset: bool, cmake_arguments: list[str]
) -> None:
    """Configure an unmodified CMake project with the right compiler, toolkit and
    architectures, then read back what will really be built.

    \b
    Examples:
      blackwell-build configure llama.cpp --gpu "RTX 5090" -- -DGGML_CUDA=ON
      blackwell-build configure --write-preset -- --preset release
    """
    project = open_project(source, build, cmake_arguments, shared.cmake)
    is_project = (project.source / "CMakeLists.txt").is_file()
    if not is_project and (source or build or with_preset or cmake_arguments):
        raise BadInput(
            "input-unreadable",
            f"There is no CMakeLists.txt in {project.source}.",
            "name the project's folder.",
        )
    if with_preset:
        read_user_presets(
            project.source
        )  # A file that cannot be extended is refused before anything changes.
    outcome = _configure(project, shared, is_project, with_preset)
    outputs = plan_outputs(outcome.plan, outcome.tools, outcome.findings)
    finish(outcome.findings, shared.as_json, outcome.keys(), outcome.summary(), outputs=outputs)


def _configure(project: Project, shared: Shared, is_project: bool, with_preset: bool) -> Configured:
    machine, request = survey(
        shared,
        folder=project.source,
        variables=project.standing_variables,
        environment=project.environment,
        previous_nvcc=project.previous_nvcc,
        earlier_list=project.cache.our_list,
    )
    plan = forced(resolve(machine, request), shared)
    cmake, cmake_findings = choose_cmake(machine, plan, bool(shared.cmake), project.oldest_cmake)
    outcome = Configured(plan, [*plan.findings, *cmake_findings], cmake)
    if has_error(outcome.findings) or not cmake:
        return outcome

    tools = outcome.tools = prepare_tools(plan, machine)
    call = plan_call(project, plan, tools, cmake)
    if not is_project:
        outcome.command = [_name_of(cmake), "-S", ".", "-B", "build", *call.arguments()]
        return outcome

    outcome.command, changes = prepare_folder(call, plan)
    with tempfile.TemporaryFile() as log:
        status, was_stopped = stream(outcome.command, call.environment, log, keep_stdout_clear=shared.as_json)
        click.echo(err=True)
        if status and was_stopped:
            raise click.Abort
        if status:
            outcome.findings += explained(log, machine)
            return outcome

    outcome.build = project.build
    outcome.compilations, verdicts = check_folder(project.build, plan, tools, call.environment)
    outcome.findings += [*changes, *(excused(verdicts) if shared.force else verdicts)]
    # MSVC works only in the environment that `run` provides.
    through_run = ["blackwell-build", "run", "--"] * bool(tools.environment)
    folder = (
        os.path.relpath(project.build) if project.build.is_relative_to(Path.cwd()) else str(project.build)
    )
    outcome.build_command = [*through_run, _name_of(cmake), "--build", folder]
    if with_preset and not has_error(outcome.findings):
        generator = Cache(project.build).values["CMAKE_GENERATOR"]
        outcome.preset_file = write_preset(project, generator, call.toolset, call.variables)
    return outcome


def _name_of(cmake: CMake) -> str:
    return "cmake" if cmake.on_path else str(cmake.path)
