"""The CMake call that sets a project up for a plan."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from blackwell_build import folders
from blackwell_build.arch.releases import dotted
from blackwell_build.arch.spelling import cmake_list, is_failed_probe
from blackwell_build.build.project import Project
from blackwell_build.build.read_back import ask_for_read_back
from blackwell_build.emit.cmake_variables import (
    HOOK,
    HOOK_VARIABLE,
    OUR_HOST_COMPILER,
    WHOLE_LIST,
    cache_variables,
    definitions,
)
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding, info
from blackwell_build.machine import CMake, Machine
from blackwell_build.probe.cmake import find_ninja, packaged_cmake
from blackwell_build.resolve.cmake import no_fit_cmake, why_unfit
from blackwell_build.resolve.consumers import cmake_suffixes
from blackwell_build.resolve.plan import Plan

_HOOK_FILES = (HOOK, "AddToolchainFlags.cmake")


@dataclass(frozen=True)
class Call:
    """`variables` are this tool's. They come after the user's, and so win."""

    cmake: CMake
    project: Project
    generator_options: list[str]
    variables: dict[str, str]
    environment: dict[str, str]

    def command(self, *, unset: list[str] | None = None, own: dict[str, str] | None = None) -> list[str]:
        variables = self.variables | (own or {})
        replaced = [f"-D{name}{sign}" for name in variables for sign in ":="] + ["-T"] * bool(self.toolset)
        return [
            str(self.cmake.path),
            *("-S", str(self.project.source), "-B", str(self.project.build)),
            *(f"-U{name}" for name in unset or ()),
            *self.project.arguments.without(*replaced),
            *self.generator_options,
            *definitions(variables),
        ]

    @property
    def toolset(self) -> str:
        return next((option[2:] for option in self.generator_options if option.startswith("-T")), "")


def choose_cmake(
    machine: Machine, plan: Plan, ordered: bool, project_needs: tuple[int, ...] = ()
) -> tuple[CMake | None, list[Finding]]:
    reason = why_unfit(machine.cmake, plan, project_needs) if machine.cmake else ""
    if machine.cmake and not reason:
        return machine.cmake, []
    packaged = packaged_cmake() if reason and not ordered else None
    if packaged and not why_unfit(packaged, plan, project_needs):
        return packaged, [
            info("cmake-switched", f"{reason} The packaged {dotted(packaged.version)} is used.")
        ]
    return None, [no_fit_cmake(reason)]


def plan_call(project: Project, plan: Plan, tools: Tools, cmake: CMake) -> Call:
    present = project.cache.values | project.variables
    takes_f = "f" in cmake_suffixes(cmake.version)
    variables = cache_variables(plan.images, tools, takes_f, folders.bundled("cmake") / HOOK, present)
    if "CMAKE_CUDA_HOST_COMPILER" in project.variables:
        variables.pop("CMAKE_CUDA_HOST_COMPILER", None)

    options = []
    has_msbuild_files = bool(plan.toolkit and plan.toolkit.has_msbuild_files)
    generator = project.generator
    if (
        sys.platform == "win32"
        and has_msbuild_files
        and (not generator or generator.startswith("Visual Studio"))
    ):
        # These generators take the toolkit from the toolset, and ignore CMAKE_CUDA_COMPILER.
        toolset = project.arguments.options.get("-T") or project.preset.toolset
        toolset = toolset or project.cache.values.get("CMAKE_GENERATOR_TOOLSET", "")
        fields = [field for field in toolset.split(",") if field and not field.startswith("cuda=")]
        options.append("-T" + ",".join([*fields, f"cuda={tools.root.as_posix()}"]))
    elif not generator and (sys.platform == "win32" or not shutil.which("make")):
        options.append("-GNinja")
        generator = "Ninja"
    needs_ninja = (
        generator.startswith("Ninja") and "CMAKE_MAKE_PROGRAM" not in present and not shutil.which("ninja")
    )
    if needs_ninja and (ninja := find_ninja()):
        variables["CMAKE_MAKE_PROGRAM"] = ninja.as_posix()

    environment = project.environment | tools.environment
    if is_failed_probe(environment.get("CUDAARCHS", "")):
        del environment["CUDAARCHS"]
    return Call(cmake, project, options, variables, environment)


def prepare_folder(call: Call, plan: Plan) -> tuple[list[str], list[Finding]]:
    """Readies the build folder, and gives the command to run in it."""
    project, cached = call.project, call.project.cache.values
    ask_for_read_back(project.build)
    # INTERNAL keeps CMake from calling them unused.
    own = {f"{OUR_HOST_COMPILER}:INTERNAL": call.variables.get("CMAKE_CUDA_HOST_COMPILER", "")}
    if WHOLE_LIST not in call.variables:
        own[f"{WHOLE_LIST}:INTERNAL"] = cmake_list(plan.images)
    if HOOK_VARIABLE in call.variables:
        own[HOOK_VARIABLE] = _copy_hook(project.build).as_posix()

    wanted = project.arguments.variables | call.variables
    unset = []
    if (
        cached.get(OUR_HOST_COMPILER)
        and "CMAKE_CUDA_HOST_COMPILER" not in wanted | project.standing_variables
    ):
        wanted["CMAKE_CUDA_HOST_COMPILER"] = ""
        unset.append("CMAKE_CUDA_HOST_COMPILER")
    changed = project.cache.changed_compilers(wanted)
    findings = []
    if changed:
        project.cache.forget_compilers()
    if "CMAKE_CUDA_COMPILER" in changed:
        unset += project.cache.toolkit_entries() + ["CMAKE_GENERATOR_TOOLSET"] * bool(call.toolset)
        if previous := project.previous_nvcc:
            message = f"The build folder used {previous}. Its toolkit is replaced and its options are kept."
            findings.append(info("build-folder-updated", message))
    earlier = project.earlier_list or cached.get("CMAKE_CUDA_ARCHITECTURES")
    if earlier and earlier != cmake_list(plan.images):
        findings.append(
            info("build-folder-updated", f"The build folder's list was {earlier}, and is replaced.")
        )
    return call.command(unset=unset, own=own), findings


def _copy_hook(build: Path) -> Path:
    """The folder must go on working when this tool is gone. An unchanged copy keeps its time stamp."""
    folder = build / "blackwell-build"
    folder.mkdir(exist_ok=True)
    for name in _HOOK_FILES:
        shutil.copy2(folders.bundled("cmake") / name, folder / name)
    return folder / HOOK
