"""Judges what a project will really compile against the plan."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from blackwell_build import advice
from blackwell_build.arch import Capability, Image, loads_on, support
from blackwell_build.arch.releases import FIRST_LTO_KEEPING_SUFFIX, dotted
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.arch.targets import FIRST_WITH_F
from blackwell_build.findings import Finding, error, warning
from blackwell_build.machine import Toolkit
from blackwell_build.resolve.coverage import known_gpus, listed
from blackwell_build.resolve.rewriting import in_order

_MOST_NAMES = 5


class Compilation(NamedTuple):
    """CMake targets that share their architecture flags. `refusal` is nvcc's objection to those."""

    targets: tuple[str, ...]
    images: frozenset[Image]
    link_time_optimised: bool = False
    refusal: str = ""

    @property
    def label(self) -> str:
        more = len(self.targets) - _MOST_NAMES
        names = ", ".join(self.targets[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
        return f"{'Targets' if len(self.targets) > 1 else 'Target'} {names}"


def override_findings(
    planned: Sequence[Image], toolkit: Toolkit, built: Sequence[Compilation]
) -> list[Finding]:
    if not built:
        return [
            warning(
                "no-cuda-targets",
                "No target of this project compiles CUDA through CMake, so the settings may have no effect.",
                "turn on the project's CUDA option after `--`, such as -DGGML_CUDA=ON.",
            )
        ]
    return [finding for compilation in built for finding in _judge(planned, toolkit, compilation)]


def _judge(planned: Sequence[Image], toolkit: Toolkit, built: Compilation) -> Iterable[Finding]:
    fix = (
        "find where the project sets CMAKE_CUDA_ARCHITECTURES, CUDA_ARCHITECTURES or an -arch flag (or where "
        f"your flags do), and remove it or give it {cmake_list(planned)}. --force accepts the override."
    )
    if built.refusal:
        message = f"{built.label}: nvcc refuses the architecture flags.\n  {built.refusal}"
        yield error("project-overrides-architectures", message, fix)
        return

    actual = f"{built.label} will be compiled for {cmake_list(in_order(built.images))}"
    losers = [gpu for gpu in known_gpus(toolkit) if _loses(gpu, planned, built.images)]
    named = [gpu for gpu in losers if support(planned, gpu) == "native" or _has_own_ptx(gpu, planned)]
    added_plain = {
        image.target.number
        for image in built.images - set(planned)
        if not image.target.suffix and image.target.number >= FIRST_WITH_F
    }
    if named:
        message = (
            f"{actual}, not {cmake_list(planned)}: {listed(named)} GPUs lose {_loss(named, built.images)}."
        )
        yield error("project-overrides-architectures", message, fix)
    elif added_plain:
        message = (
            f"{actual}. FP4 code guarded only by __CUDA_ARCH__ fails in the pass for plain "
            f"{max(added_plain)}."
        )
        yield warning(
            "plain-target-needs-suffix", message, fix.removesuffix(" --force accepts the override.")
        )
    elif losers:
        yield warning(
            "coverage-narrowed", f"{actual}, without the PTX that would serve {listed(losers)} GPUs."
        )

    has_suffix = any(image.target.suffix for image in built.images)
    if built.link_time_optimised and has_suffix and toolkit.version < FIRST_LTO_KEEPING_SUFFIX:
        yield error(
            "lto-drops-suffix",
            f"{built.label}: nvcc {toolkit.release} drops the `a` or `f` when it optimises at device link.",
            "turn INTERPROCEDURAL_OPTIMIZATION off, "
            f"or install CUDA {dotted(FIRST_LTO_KEEPING_SUFFIX)} or newer:",
            advice.install_command((13, 3)),
        )


def _has_own_ptx(gpu: Capability, planned: Collection[Image]) -> bool:
    return any(image.target.capability == gpu for image in planned)


def _grade(gpu: Capability, images: Collection[Image]) -> tuple[int, bool]:
    """How the GPU runs, and whether with its special instructions. The driver prefers machine code."""
    how = support(images, gpu)
    used = [image for image in images if loads_on(image, gpu) and (image.kind == "sass") == (how == "native")]
    return ("none", "jit", "native").index(how), any(image.target.suffix for image in used)


def _loses(gpu: Capability, planned: Collection[Image], built: Collection[Image]) -> bool:
    return any(had > has for had, has in zip(_grade(gpu, planned), _grade(gpu, built), strict=True))


def _loss(gpus: Sequence[Capability], built: Collection[Image]) -> str:
    if all(support(built, gpu) == "native" for gpu in gpus):
        return "their special instructions"
    return "their code" if any(support(built, gpu) == "none" for gpu in gpus) else "their machine code"
