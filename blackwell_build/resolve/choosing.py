"""Chooses the toolkit, and so the plan."""

from collections.abc import Sequence
from dataclasses import replace

from blackwell_build import advice, shell
from blackwell_build.arch.releases import KNOWN_NUMBERS
from blackwell_build.arch.spelling import not_an_architecture
from blackwell_build.findings import Finding, error, warning
from blackwell_build.machine import Machine, Toolkit
from blackwell_build.resolve.consumers import ANYTHING, Consumer
from blackwell_build.resolve.coverage import uncovered_findings
from blackwell_build.resolve.plan import Plan, plan_for
from blackwell_build.resolve.request import Request
from blackwell_build.resolve.toolchain import miscompiles

# Errors that another toolkit could cure.
_TOOLKITS_FAULT = frozenset(
    {
        "nvcc-missing",
        "toolkit-too-old",
        "arch-dropped",
        "driver-older-than-runtime",
        "ptx-newer-than-driver",
        "toolkit-incomplete",
        "toolkit-version-skew",
        "glibc-header-clash",
        "host-compiler-too-new",
        "host-compiler-too-old",
    }
)


def resolve(
    machine: Machine, request: Request, consumer: Consumer = ANYTHING, *, may_switch: bool = True
) -> Plan:
    """Without `may_switch`, a default toolkit that cannot serve is an error that names the better one."""
    _reject_unheard_of(request, machine.toolkits)
    plan = _choose(machine, request, consumer, may_switch)
    findings = [*request.findings, *plan.findings, *machine.host.findings, *machine.findings]
    if plan.images and request.source in ("CUDAARCHS", "CMAKE_CUDA_ARCHITECTURES"):
        findings += uncovered_findings(machine.host, request.source, plan.images)
    return replace(plan, findings=tuple(findings))


def _reject_unheard_of(request: Request, toolkits: Sequence[Toolkit]) -> None:
    accepted = {number for toolkit in toolkits for number in toolkit.numbers}
    typed = [(entry.text, image.target.number) for entry in request.entries for image in entry.images]
    for text, number in typed + [(str(gpu), gpu.number) for gpu in request.gpus]:
        if number not in accepted and number not in KNOWN_NUMBERS:
            note = "No installed toolkit knows it. It may be a CUDA version, which is another thing."
            note = note if 110 < number < 140 else ""
            raise not_an_architecture(text, accepted or KNOWN_NUMBERS, note).blaming(request.source)


def _choose(machine: Machine, request: Request, consumer: Consumer, may_switch: bool) -> Plan:
    if not machine.toolkits:
        return Plan(request.source, findings=(_no_toolkit(request),))

    def plan_with(toolkit: Toolkit) -> Plan:
        if toolkit.problem:
            message = f"{toolkit.nvcc} does not work as nvcc: {toolkit.problem}"
            return Plan(request.source, findings=(error("nvcc-missing", message, "repair or remove it."),))
        return plan_for(toolkit, machine, request, consumer)

    default = plan_with(machine.toolkits[0])
    if machine.has_default_toolkit and not _obstacles(default):
        return default
    plans = [default, *map(plan_with, machine.toolkits[1:])]
    best = max(plans, key=_merit)
    if not machine.has_default_toolkit:
        return best
    if _obstacles(best) or not best.toolkit:
        return default

    old, new = machine.toolkits[0], best.toolkit
    obstacle = _obstacles(default)[0]
    if may_switch and not machine.toolkit_is_ordered:
        message = f"Toolkit {new.release} ({new.nvcc}) is used instead of the default one. {obstacle.message}"
        code = "old-nvcc-shadows-new" if obstacle.code == "toolkit-too-old" else "toolkit-switched"
        fix = "for builds without this tool, set:", shell.set_variable("CUDACXX", new.nvcc)
        return replace(best, findings=(warning(code, message, *fix), *best.findings))

    if machine.toolkit_is_ordered:
        fix = f"toolkit {new.release} is installed and would serve; pass:", f"--nvcc {shell.quote(new.nvcc)}"
    else:
        fix = (
            f"toolkit {new.release} is installed and would serve. `configure` and `run` switch to it; "
            "or set:",
            shell.set_variable("CUDACXX", new.nvcc),
        )
    findings = [
        replace(each, fix="\n".join(fix)) if each in _obstacles(default) else each
        for each in default.findings
    ]
    if obstacle.code == "toolkit-too-old" and not machine.toolkit_is_ordered:
        message = f"nvcc {old.release} comes first in {old.origin}, and hides {new.release} ({new.nvcc})."
        findings.append(warning("old-nvcc-shadows-new", message))
    return replace(default, findings=tuple(findings))


def _obstacles(plan: Plan) -> list[Finding]:
    return [each for each in plan.findings if each.severity == "error" and each.code in _TOOLKITS_FAULT]


def _merit(plan: Plan) -> tuple[object, ...]:
    toolkit = plan.toolkit
    if not toolkit:
        return (False, False, False, False, ())
    complete = not (toolkit.missing_parts or toolkit.mismatched_parts)
    native = all(finding.code != "jit-only" for finding in plan.findings)
    return (not _obstacles(plan), complete, native, not miscompiles(toolkit, plan.images), toolkit.version)


def _no_toolkit(request: Request) -> Finding:
    majors = [host.driver.cuda_major for host in request.hosts if host.driver]
    release = advice.LAST_CUDA_12 if advice.LAST_CUDA_12[0] in majors else advice.FIRST_IN_WHEELS
    return error(
        "nvcc-missing",
        "No CUDA toolkit was found on PATH, in CUDA_HOME, in the usual folders, "
        "in conda or among the wheels.",
        "install one, or name it with --nvcc:",
        advice.install_command(release),
    )
