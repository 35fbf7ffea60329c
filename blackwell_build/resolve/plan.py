"""The plan for one toolkit."""

from dataclasses import dataclass

from blackwell_build.arch import Image
from blackwell_build.arch.spelling import cmake_entries
from blackwell_build.findings import Finding, has_error
from blackwell_build.machine import HostCompiler, Machine, Toolkit
from blackwell_build.resolve.consumers import ANYTHING, Consumer
from blackwell_build.resolve.coverage import narrowing_findings, rewrite_findings
from blackwell_build.resolve.drivers import driver_findings
from blackwell_build.resolve.expansion import expand
from blackwell_build.resolve.feasibility import feasible
from blackwell_build.resolve.judging import judge
from blackwell_build.resolve.limits import limit_findings
from blackwell_build.resolve.request import Request
from blackwell_build.resolve.rewriting import rewrite
from blackwell_build.resolve.toolchain import choose_compiler, toolkit_findings


@dataclass(frozen=True)
class Plan:
    """`images` is empty unless it serves the whole request."""

    source: str
    images: tuple[Image, ...] = ()
    toolkit: Toolkit | None = None
    compiler: HostCompiler | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def architectures(self) -> list[str]:
        return cmake_entries(self.images)


def plan_for(toolkit: Toolkit, machine: Machine, request: Request, consumer: Consumer) -> Plan:
    images, findings = _architectures(toolkit, machine, request, consumer)
    hosts = (*request.hosts, machine.host) if request.says("native") else request.hosts
    compiler, compiler_findings = choose_compiler(toolkit, machine)
    findings = [
        *driver_findings(hosts, toolkit, images),
        *findings,
        *toolkit_findings(toolkit, images, machine.compiles),
        *compiler_findings,
    ]
    return Plan(request.source, images, toolkit, compiler, tuple(findings))


def _architectures(
    toolkit: Toolkit, machine: Machine, request: Request, consumer: Consumer
) -> tuple[tuple[Image, ...], list[Finding]]:
    known = [number for number in toolkit.numbers if number not in consumer.lacks]
    entries, findings = expand(request, machine.host, known, machine.arm)
    entries, refusals = feasible(entries, request, toolkit)
    findings += refusals
    if has_error(findings):
        return (), findings

    everything = request.says("all") or request.says("all-major")
    fallback = request.fallback or ("forward" if everything else None)
    ideal = rewrite(entries, fallback, toolkit.targets, ANYTHING)
    result = rewrite(entries, fallback, toolkit.targets, consumer)
    if request.exact:
        typed = tuple(dict.fromkeys(image for entry in entries for image in entry.images))
        refused = [image for image in typed if not consumer.can_spell(image, typed)]
        return typed, findings + judge(typed, result) + limit_findings(
            refused, result, consumer, toolkit, exact=True
        )

    findings += rewrite_findings(request, result)
    refused = [image for image in ideal if image not in result]
    findings += limit_findings(refused, result, consumer, toolkit, exact=False)
    return result, findings + narrowing_findings(entries, request, result, toolkit)
