"""The survey of a machine."""

from blackwell_build.arch.releases import dotted
from blackwell_build.machine import Gpu, Machine, Toolkit
from blackwell_build.machine_file import host_to_json
from blackwell_build.report.plan import plan_keys
from blackwell_build.resolve.plan import Plan

# What code written for another GPU trips over.
_NOTES = {
    9: "wgmma",
    10: "FP4 through tcgen05",
    11: "FP4 through tcgen05",
    12: "FP4 through mma.sync; 99 KiB of shared memory a block; no wgmma or tcgen05",
}


def machine_keys(machine: Machine, plan: Plan) -> dict[str, object]:
    compiler, cmake = machine.compiler, machine.cmake
    return {
        **host_to_json(machine.host),
        "toolkits": [
            {
                "nvcc": str(toolkit.nvcc),
                "version": dotted(toolkit.version) or None,
                "origin": toolkit.origin,
                "problems": _problems(toolkit),
            }
            for toolkit in machine.toolkits
        ],
        "host_compiler": compiler
        and {"path": str(compiler.path), "family": compiler.family, "version": dotted(compiler.version)},
        "cmake": cmake
        and {"path": str(cmake.path), "version": dotted(cmake.version), "packaged": cmake.packaged},
        **plan_keys(plan),
    }


def show_machine(machine: Machine, plan: Plan) -> None:
    from blackwell_build.report import terminal

    errors = sum(finding.severity == "error" for finding in set(plan.findings))
    if errors:
        terminal.print_verdict(
            "NOT READY", "red", f"{errors} error{'s' * (errors > 1)} below would spoil a build."
        )
    else:
        terminal.print_verdict("READY", "green", f"This machine can build for {plan.source}.")

    host, compiler, cmake = machine.host, machine.compiler, machine.cmake
    gpus = [line for gpu in host.gpus for line in _gpu_lines(gpu)]
    gpus += [f"{_gpu_lines(gpu)[0]}, hidden" for gpu in host.hidden_gpus]
    sections = {
        "Architectures": [";".join(plan.architectures) or "none"],
        "GPUs": gpus or ["none"],
        "Driver": [str(host.driver or "none")],
        "Toolkits": [line for each in machine.toolkits for line in _toolkit_lines(each, plan)] or ["none"],
        "C++ compiler": [f"{each}  {each.path}" for each in dict.fromkeys([compiler, plan.compiler]) if each]
        or ["none"],
        "CMake": [
            f"{dotted(cmake.version)}  {'packaged' if cmake.packaged else cmake.path}" if cmake else "none"
        ],
    }
    terminal.console().print()
    terminal.print_facts(
        ("" if index else label, line)
        for label, lines in sections.items()
        for index, line in enumerate(lines)
    )


def _gpu_lines(gpu: Gpu) -> list[str]:
    note = gpu.capability and _NOTES.get(gpu.capability.major)
    return [f"{gpu.capability or '?'}  {gpu.name}  ({gpu.source})", *([f"  {note}"] if note else [])]


def _toolkit_lines(toolkit: Toolkit, plan: Plan) -> list[str]:
    origin = f"{toolkit.origin}, chosen" if toolkit == plan.toolkit else toolkit.origin
    return [
        f"{dotted(toolkit.version) or '?'}  {toolkit.nvcc}  ({origin})",
        *(f"  {each}" for each in _problems(toolkit)),
    ]


def _problems(toolkit: Toolkit) -> list[str]:
    return [
        *filter(None, [toolkit.problem]),
        *(f"lacks {part}" for part in toolkit.missing_parts),
        *(f"mixed with {part}" for part in toolkit.mismatched_parts),
        *(f"clashes with glibc over {function}" for function in toolkit.glibc_clashes),
    ]
