"""Compares a configured folder with its plan."""

import os
from collections.abc import Mapping
from pathlib import Path

from blackwell_build import shell
from blackwell_build.build.read_back import Reply
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding, error
from blackwell_build.resolve.overrides import Compilation, override_findings
from blackwell_build.resolve.plan import Plan


def check_folder(
    build: Path, plan: Plan, tools: Tools, environment: Mapping[str, str]
) -> tuple[list[Compilation], list[Finding]]:
    assert plan.toolkit
    host = ["-ccbin", str(plan.compiler.path)] if plan.compiler else []
    try:
        reply = Reply(build)
        used = reply.nvcc or tools.nvcc
        built = reply.compilations([used, *host], environment)
    except (OSError, ValueError, KeyError) as problem:
        message = (
            f"CMake left no usable description of {build}, so what it will build is unchecked: {problem}"
        )
        return [], [error("read-back-failed", message, "leave out options that stop CMake from generating.")]

    if os.path.realpath(used) != os.path.realpath(tools.nvcc):
        message = f"The project compiles with {used}, but takes headers and libraries from {tools.root}."
        fix = "use its compiler throughout; pass:", f"--nvcc {shell.quote(used)}"
        return built, [error("project-overrides-toolkit", message, *fix)]
    return built, override_findings(plan.images, plan.toolkit, built)
