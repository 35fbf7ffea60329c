"""The list of toolkits, with the one that a plain build would take first."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from blackwell_build import shell
from blackwell_build.findings import BadInput, Finding, warning
from blackwell_build.machine import Toolkit
from blackwell_build.probe.asking import Background, find_program
from blackwell_build.probe.toolkit import probe_toolkit, usable_path
from blackwell_build.probe.toolkit_search import HOME_VARIABLES, NVCC


def ordered_nvcc(given: str | Path, origin: str, environment: Mapping[str, str]) -> Path:
    """Takes the program, its folder, the toolkit's folder, or a name on PATH."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (pathlib's raises for an unknown user)
    for candidate in (path, path / NVCC, path / "bin" / NVCC):
        if found := find_program(candidate, environment):
            return found
    raise BadInput(
        "nvcc-missing",
        f"{origin} names {given}, where there is no nvcc.",
        f"correct or remove {origin}. This lists the installed toolkits:",
        "blackwell-build detect",
    )


def probe_toolkits(candidates: Iterable[tuple[Path, str]]) -> tuple[Toolkit, ...]:
    distinct: dict[str, tuple[Path, str]] = {}
    for nvcc, origin in candidates:
        distinct.setdefault(os.path.realpath(nvcc), (usable_path(nvcc), origin))
    probes = [Background(partial(probe_toolkit, *candidate)) for candidate in distinct.values()]
    # A wrapper script and the nvcc that it starts are one toolkit.
    by_root: dict[Path, Toolkit] = {}
    for toolkit in (probe.result() for probe in probes):
        by_root.setdefault(toolkit.nvcc if toolkit.problem else toolkit.root, toolkit)
    return tuple(by_root.values())


def mixed_setup_findings(
    found_as: Path, toolkits: Sequence[Toolkit], environment: Mapping[str, str]
) -> list[Finding]:
    """What would go wrong in a build that takes the default toolkit without this tool's help."""
    default = toolkits[0]
    findings = []
    if found_as != default.nvcc and not found_as.with_name("nvcc.profile").exists():
        findings.append(
            warning(
                "toolkit-incomplete",
                f"{found_as} is a link to nvcc. Called by that name, nvcc does not find its headers.",
                "use the real path:",
                shell.set_variable("CUDACXX", default.nvcc),
            )
        )
    for variable in HOME_VARIABLES:
        home = environment.get(variable) and Path(os.path.realpath(environment[variable]))
        other = next((toolkit for toolkit in toolkits[1:] if toolkit.root == home), None)
        if other and default.version and other.version[:2] != default.version[:2]:
            findings.append(
                warning(
                    "toolkit-version-skew",
                    f"nvcc is {default.release}, but {variable} points at toolkit {other.release}. "
                    "A build that mixes the two links, and then fails at launch with `invalid argument`.",
                    "point both at one toolkit, as `configure` and `run` do:",
                    shell.set_variable(variable, default.root),
                )
            )
    return findings
