"""Says how a result differs from what was typed."""

from collections.abc import Collection, Iterable, Sequence

from blackwell_build import advice, shell
from blackwell_build.arch import Capability, Image, Target, support
from blackwell_build.arch.compatibility import THOR_NAMES, same_family
from blackwell_build.arch.releases import KNOWN_NUMBERS, dotted, first_toolkit
from blackwell_build.arch.spelling import Entry, cmake_list
from blackwell_build.findings import Finding, info, warning
from blackwell_build.machine import Host, Toolkit
from blackwell_build.resolve.expansion import PORTABLE_NUMBERS
from blackwell_build.resolve.request import Request

_LATER_GENERATION = Capability(99, 0)


def listed(gpus: Iterable[Capability]) -> str:
    return ", ".join(map(str, sorted(set(gpus))))


def known_gpus(toolkit: Toolkit) -> list[Capability]:
    """Those that this toolkit knows, and the later ones that this release does."""
    numbers = {*toolkit.numbers, *(number for number in KNOWN_NUMBERS if number > min(toolkit.numbers))}
    return sorted({Capability.of(max(number, THOR_NAMES.get(number, 0))) for number in numbers})


def rewrite_findings(request: Request, result: Sequence[Image]) -> list[Finding]:
    typed = {image for entry in request.entries for image in entry.images}
    keywords = [entry for entry in request.entries if not entry.images]
    if typed <= set(result) and not keywords:
        return []
    asked = ";".join(entry.text for entry in request.entries)
    reason = ""
    if any(image.target.suffix and image not in typed for image in result):
        reason = " Only `a` and `f` targets have the GPU's special instructions, such as FP4."
    return [info("arch-rewritten", f"{asked} is built as {cmake_list(result)}.{reason}")]


def narrowing_findings(
    entries: Sequence[Entry], request: Request, result: Collection[Image], toolkit: Toolkit
) -> list[Finding]:
    typed = [
        image
        for entry in entries
        if not entry.names_gpu and entry.text != "portable"
        for image in entry.images
    ]
    lost = [
        gpu
        for gpu in (*known_gpus(toolkit), _LATER_GENERATION)
        if support(typed, gpu) != "none" and support(result, gpu) == "none"
    ]
    if request.portable:
        lost += [Capability.of(number) for number in PORTABLE_NUMBERS if number not in toolkit.numbers]
    real = [gpu for gpu in lost if gpu != _LATER_GENERATION]
    if not lost:
        return []

    losers = [f"{listed(real)} GPUs"] * bool(real) + ["later generations"] * (_LATER_GENERATION in lost)
    message = f"Compared with the request, the result has no machine code or PTX for {' or '.join(losers)}."
    if any(support(result, gpu) == "jit" for gpu in real):
        message = f"The result has no machine code for {listed(real)} GPUs."
    numbers = [image.target.number for image in result]
    siblings = [gpu for gpu in real if gpu.number not in toolkit.numbers]
    siblings = [gpu for gpu in siblings if any(same_family(gpu.number, number) for number in numbers)]
    needed = [version for gpu in siblings if (version := first_toolkit(Target(gpu.number)))]
    if needed:
        fix = (
            f"if they matter, install CUDA {dotted(min(needed))} or newer:",
            advice.install_command(min(needed)),
        )
        return [warning("coverage-narrowed", message, *fix)]
    report = warning if real else info
    return [
        report(
            "coverage-narrowed", message, "if they matter, add --fallback forward, or name them with --gpu."
        )
    ]


def uncovered_findings(host: Host, source: str, result: Collection[Image]) -> list[Finding]:
    """For a list from a variable, which may have been set with another machine in mind."""
    return [
        warning(
            "gpu-not-covered",
            f"The list from {source} holds no machine code for this machine's {gpu.name} ({gpu.capability}).",
            "to build for it, name it:",
            shell.command("blackwell-build", "resolve", "--gpu", str(gpu.capability)),
        )
        for gpu in host.gpus
        if gpu.capability and support(result, gpu.capability) != "native"
    ]
