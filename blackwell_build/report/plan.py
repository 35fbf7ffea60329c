"""A plan, for JSON, for later CI steps and as labelled lines."""

from collections.abc import Sequence

from blackwell_build.arch.releases import dotted
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding, has_error
from blackwell_build.resolve.plan import Plan


def plan_keys(plan: Plan) -> dict[str, object]:
    toolkit = plan.toolkit
    return {
        "architectures": plan.architectures,
        "architectures_from": plan.source,
        "toolkit": toolkit and {"nvcc": str(toolkit.nvcc), "version": dotted(toolkit.version)},
    }


def plan_facts(plan: Plan) -> list[tuple[str, str]]:
    facts = [("Architectures", f"{';'.join(plan.architectures) or 'none'}  (from {plan.source})")]
    if plan.toolkit:
        facts.append(("Toolkit", f"{dotted(plan.toolkit.version)}  {plan.toolkit.nvcc}"))
    if plan.compiler:
        facts.append(("C++ compiler", f"{plan.compiler}  {plan.compiler.path}"))
    return facts


def plan_outputs(plan: Plan, tools: Tools | None, findings: Sequence[Finding]) -> dict[str, str]:
    if has_error(findings):
        return {}
    paths = {"nvcc": str(tools.nvcc), "toolkit-root": str(tools.root)} if tools else {}
    return {"architectures": ";".join(plan.architectures), **paths}
