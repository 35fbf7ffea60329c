"""A plan, for JSON and as labelled lines."""

from blackwell_build.arch.releases import dotted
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
