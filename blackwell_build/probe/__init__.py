"""Looks at this machine and changes nothing."""

import os
import platform
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from blackwell_build.machine import Host, HostCompiler, Machine, Toolkit
from blackwell_build.probe import orders
from blackwell_build.probe.asking import Background
from blackwell_build.probe.cmake import probe_cmake
from blackwell_build.probe.compilers import default_compiler, other_compilers, probe_compiler
from blackwell_build.probe.toolkit_search import DEFAULT_ORIGINS, find_nvccs
from blackwell_build.probe.toolkits import mixed_setup_findings, probe_toolkits


def probe_machine(
    nvcc: Path | None = None,
    cmake: Path | None = None,
    *,
    variables: Mapping[str, str] = {},
    environment: Mapping[str, str] = os.environ,
    previous_nvcc: Path | None = None,
    with_gpus: bool = True,
    with_compilers: bool = True,
) -> Machine:
    """`variables` are the user's CMake variables; `previous_nvcc` is that of an existing build folder."""
    host = Background(probe_gpus if with_gpus else Host)
    found_cmake = Background(lambda: probe_cmake(cmake, environment))
    compiler_order = orders.compiler_order(variables, environment)
    first_compiler = Background(
        lambda: (
            (probe_compiler(compiler_order, environment) if compiler_order else default_compiler(environment))
            if with_compilers
            else None
        )
    )

    order = orders.nvcc_order(nvcc, variables, environment)
    previous = [(previous_nvcc, "build folder")] if previous_nvcc and previous_nvcc.exists() else []
    candidates = [*([order] if order else previous), *find_nvccs(environment)]
    toolkits = probe_toolkits(candidates)
    if orders.allows_any_compiler(variables, environment):
        toolkits = tuple(replace(toolkit, host_levels={}) for toolkit in toolkits)
    has_default = bool(order or previous or (candidates and candidates[0][1] in DEFAULT_ORIGINS))

    called = first_compiler.result()
    substitutes = with_compilers and not compiler_order and not _suits_all(called, toolkits)
    # conda puts a compiler that suits its nvcc beside it.
    beside_nvcc = [toolkit.nvcc.parent for toolkit in toolkits]
    return Machine(
        host=host.result(),
        toolkits=toolkits,
        has_default_toolkit=has_default,
        toolkit_is_ordered=bool(order),
        compiles=with_compilers,
        compiler=called,
        compiler_order=compiler_order,
        other_compilers=tuple(other_compilers(environment, beside_nvcc)) if substitutes else (),
        cmake=found_cmake.result(),
        windows=sys.platform == "win32",
        arm=platform.machine().lower() in ("aarch64", "arm64"),
        findings=tuple(mixed_setup_findings(candidates[0][0], toolkits, environment)) if has_default else (),
    )


def probe_gpus() -> Host:
    # A request that names its GPUs never needs these modules.
    from blackwell_build.probe.gpus import probe_host

    return probe_host()


def _suits_all(compiler: HostCompiler | None, toolkits: Sequence[Toolkit]) -> bool:
    return compiler is not None and all(toolkit.accepts(compiler) for toolkit in toolkits)
