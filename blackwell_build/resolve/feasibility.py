"""Whether a toolkit can compile each entry, and if not, which toolkit can."""

from collections.abc import Sequence

from blackwell_build import advice
from blackwell_build.arch import Image, Target, loads_on, ptx
from blackwell_build.arch.compatibility import THOR_NAMES
from blackwell_build.arch.releases import dotted, first_toolkit, last_toolkit
from blackwell_build.arch.spelling import Entry
from blackwell_build.arch.targets import FIRST_WITH_F
from blackwell_build.findings import Finding, error, warning
from blackwell_build.machine import Toolkit
from blackwell_build.resolve.request import Request


def feasible(
    entries: Sequence[Entry], request: Request, toolkit: Toolkit
) -> tuple[list[Entry], list[Finding]]:
    typed = {image for entry in entries for image in entry.images}
    kept: list[Entry] = []
    findings: list[Finding] = []
    for entry in entries:
        needed = [_needed(image, typed, request.exact) for image in entry.images]
        lacking = next((target for target in needed if target not in toolkit.targets), None)
        if lacking is None:
            kept.append(entry)
        elif request.allow_jit and (older := _older_ptx(lacking, toolkit)):
            kept.append(Entry(entry.text, (older,)))
            findings.append(_jit_only(lacking, older, toolkit))
        else:
            findings.append(_refusal(lacking, toolkit, request))
    return kept, findings


def _needed(image: Image, typed: set[Image], exact: bool) -> Target:
    number, suffix = image.target
    if exact or suffix:
        return image.target
    if Image(image.target, "sass") in typed:
        return Target.best_for(image.target.capability)
    # PTX with no machine code beside it needs `f`: there is nothing else to put in its place.
    return Target(number, "f" if number >= FIRST_WITH_F else "")


def _older_ptx(target: Target, toolkit: Toolkit) -> Image | None:
    usable = [each for each in toolkit.targets if each.suffix == ("f" if each.number >= FIRST_WITH_F else "")]
    images = [ptx(*each) for each in usable if loads_on(ptx(*each), target.capability)]
    return max(images, default=None)


def _jit_only(target: Target, older: Image, toolkit: Toolkit) -> Finding:
    return warning(
        "jit-only",
        f"nvcc {toolkit.release} lacks {target}, "
        f"so {target.capability} GPUs get PTX for {older.target}. The driver "
        "compiles it at first use; it has none of the newer instructions, and can be many times slower.",
        *_install_newer(target, toolkit, ""),
    )


def _refusal(target: Target, toolkit: Toolkit, request: Request) -> Finding:
    nvcc = f"nvcc {toolkit.release} ({toolkit.nvcc})"
    if (name := THOR_NAMES.get(target.number)) in toolkit.numbers and target.number not in toolkit.numbers:
        return error(
            "arch-renamed", f"{nvcc} calls Jetson Thor {name}.", f"write {name} for {target.number}."
        )

    last = last_toolkit(target)
    if (last and toolkit.version[:2] > last) or target.number < min(toolkit.numbers):
        message = f"{nvcc} no longer compiles for {target.capability} GPUs."
        if not last or last < advice.LAST_CUDA_12:
            return error("arch-dropped", message, f"use CUDA {dotted(last) if last else 'of their time'}.")
        fix = f"install CUDA {dotted(last)}, which serves both these and Blackwell:"
        return error("arch-dropped", message, fix, advice.install_command(last))

    if target.number in toolkit.numbers:
        message = f"{nvcc} has no target {target}."
        alternative = f" (or ask for {target.number}-real)" if target.suffix == "f" else ""
    else:
        message = f"{nvcc} cannot compile for {target.capability} GPUs."
        alternative = "" if request.allow_jit or request.exact else " (or accept slow PTX with --allow-jit)"
    return error("toolkit-too-old", message, *_install_newer(target, toolkit, alternative))


def _install_newer(target: Target, toolkit: Toolkit, alternative: str) -> tuple[str, ...]:
    first = first_toolkit(target)
    if not first or first <= toolkit.version[:2]:
        return (f"install the newest CUDA toolkit{alternative}.",)
    # 12.9 runs on every driver that the present toolkit does.
    release = max(first, advice.LAST_CUDA_12)
    return f"install CUDA {dotted(first)} or newer{alternative}:", advice.install_command(release)
