"""The CMake call that sets a project up for a plan."""

import shutil
import sys
from dataclasses import dataclass

from blackwell_build import folders
from blackwell_build.arch.releases import dotted
from blackwell_build.arch.spelling import is_failed_probe
from blackwell_build.build.project import Project
from blackwell_build.emit.cmake_variables import (
    HOOK,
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


@dataclass(frozen=True)
class Call:
    """`variables` are this tool's. They come after the user's, and so win."""

    cmake: CMake
    project: Project
    generator_options: list[str]
    variables: dict[str, str]
    environment: dict[str, str]

    def arguments(self) -> list[str]:
        replaced = [f"-D{name}{sign}" for name in self.variables for sign in ":="] + ["-T"] * bool(
            self.toolset
        )
        return [
            *self.project.arguments.without(*replaced),
            *self.generator_options,
            *definitions(self.variables),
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
