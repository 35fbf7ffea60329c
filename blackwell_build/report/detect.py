"""The survey of a machine."""

from blackwell_build.arch.releases import dotted
from blackwell_build.findings import has_error
from blackwell_build.machine import Gpu, Machine, Toolkit
from blackwell_build.machine_file import host_to_json
from blackwell_build.report.plan import plan_facts, plan_keys
from blackwell_build.report.summary import Summary, labelled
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


def machine_summary(machine: Machine, plan: Plan) -> Summary:
    host, cmake = machine.host, machine.cmake
    gpus = [line for gpu in host.gpus for line in _gpu_lines(gpu)]
    gpus += [f"{_gpu_lines(gpu)[0]}, hidden" for gpu in host.hidden_gpus]
    compilers = dict.fromkeys(filter(None, [machine.compiler, plan.compiler]))
    facts = [
        plan_facts(plan)[0],
        *labelled("GPUs", gpus),
        ("Driver", str(host.driver or "none")),
        *labelled("Toolkits", [line for each in machine.toolkits for line in _toolkit_lines(each, plan)]),
        *labelled("C++ compiler", [f"{each}  {each.path}" for each in compilers]),
        (
            "CMake",
            f"{dotted(cmake.version)}  {'packaged' if cmake.packaged else cmake.path}" if cmake else "none",
        ),
    ]
    if has_error(plan.findings):
        return Summary("NOT READY", False, "A build would fail, or make code that does not run.", facts)
    return Summary("READY", True, "This machine has what a build needs.", facts)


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
