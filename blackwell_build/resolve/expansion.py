"""Turns keywords, GPUs and the portable list into plain entries for one toolkit."""

from collections.abc import Collection, Iterable

from blackwell_build import advice
from blackwell_build.arch import Capability, Image, ptx, sass
from blackwell_build.arch.compatibility import JETSONS, THOR_NAMES
from blackwell_build.arch.spelling import Entry
from blackwell_build.arch.targets import FIRST_WITH_F, Target
from blackwell_build.findings import Finding, error, info
from blackwell_build.machine import Host
from blackwell_build.resolve.request import Request

PORTABLE_NUMBERS = (75, 80, 86, 89, 90, 100, 103, 120, 121)
# The newest PTX that every later GPU compiles and that no code guards Hopper or Blackwell instructions by.
FORWARD_PTX = ptx(89)
_FIRST_PORTABLE_JETSON = 87
_PORTABLE_MUST_HAVE = 120


def expand(
    request: Request, host: Host, known: Collection[int], arm: bool
) -> tuple[list[Entry], list[Finding]]:
    entries: list[Entry] = []
    findings: list[Finding] = []
    for entry in request.entries:
        if entry.text == "native":
            entries += [Entry("native", (sass(gpu.number),), True) for gpu in _capabilities([host], findings)]
            if not host.gpus:
                message = "`native` means this machine's GPUs, and none is visible."
                findings.append(error("native-without-gpu", message, *advice.NAME_THE_GPU))
        else:
            entries.append(entry if entry.images else Entry(entry.text, _all(entry.text, known)))

    gpus = [*request.gpus, *_capabilities(request.hosts, findings)]
    if request.portable:
        gpus += portable_gpus(known, arm)
    entries += [Entry(str(gpu), (Image(Target.best_for(gpu), "sass"),), True) for gpu in dict.fromkeys(gpus)]
    if request.portable and FORWARD_PTX.target.number in known:
        entries.append(Entry("portable", (FORWARD_PTX,)))
    return (
        entries if request.exact else [_under_known_name(entry, known, findings) for entry in entries]
    ), findings


def portable_gpus(known: Collection[int], arm: bool) -> list[Capability]:
    numbers = {_PORTABLE_MUST_HAVE}
    for number in known:
        if number in JETSONS:
            wanted = arm and number >= _FIRST_PORTABLE_JETSON
        else:
            wanted = number in PORTABLE_NUMBERS or number >= FIRST_WITH_F
        if wanted:
            numbers.add(number)
    return [Capability.of(number) for number in sorted(numbers)]


def _capabilities(hosts: Iterable[Host], findings: list[Finding]) -> list[Capability]:
    gpus = [gpu for host in hosts for gpu in host.gpus]
    for gpu in gpus:
        if not gpu.capability:
            message = f"The compute capability of {gpu.name} is unknown, and no driver tells it."
            findings.append(error("gpu-unknown", message, *advice.NAME_THE_GPU))
    return [gpu.capability for gpu in gpus if gpu.capability]


def _all(keyword: str, known: Collection[int]) -> tuple[Image, ...]:
    """As nvcc reads it: machine code for each target, or each major one, and PTX for the last major one."""
    majors = [number for number in sorted(known) if number % 10 == 0 or number == min(known)]
    return (*map(sass, sorted(known) if keyword == "all" else majors), ptx(majors[-1]))


def _under_known_name(entry: Entry, known: Collection[int], findings: list[Finding]) -> Entry:
    number = entry.images[0].target.number
    name = THOR_NAMES.get(number)
    if number in known or name is None or name not in known:
        return entry
    findings.append(info("arch-renamed", f"This toolkit calls Jetson Thor {name}, not {number}."))
    return entry._replace(
        images=tuple(Image(Target(name, each.target.suffix), each.kind) for each in entry.images)
    )
