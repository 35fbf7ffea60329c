"""Builds the bundled kernels for a command, and explains a failure."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from blackwell_build.build.configure import choose_cmake
from blackwell_build.build.kernel_cache import Library
from blackwell_build.build.kernels import BuildFailed, OnProgress, build_kernels
from blackwell_build.build.tools import prepare_tools
from blackwell_build.cli.failure import explained
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding
from blackwell_build.machine import Machine
from blackwell_build.resolve.plan import Plan


class Built(NamedTuple):
    findings: list[Finding]
    tools: Tools | None = None
    library: Library | None = None


def build_bundled(
    plan: Plan, machine: Machine, families: Sequence[str], cmake_is_ordered: bool, progress: OnProgress
) -> Built:
    cmake, findings = choose_cmake(machine, plan, cmake_is_ordered)
    if not cmake:
        return Built(findings)
    tools = prepare_tools(plan, machine)
    try:
        return Built(findings, tools, build_kernels(plan, tools, cmake, families, progress))
    except BuildFailed as failure:
        return Built(findings + explained(io.BytesIO(failure.log), machine), tools)
