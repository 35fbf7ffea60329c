"""The GPU has the instruction, and yet it was compiled for a target that hides it. Why?"""

from collections.abc import Container

from blackwell_build.advice import install_command
from blackwell_build.arch import Image, Target, loads_on
from blackwell_build.arch.releases import FIRST_LTO_KEEPING_SUFFIX, dotted
from blackwell_build.explain import fixes
from blackwell_build.explain.flags import Flags
from blackwell_build.explain.rule import Case
from blackwell_build.findings import Finding, error


def hidden_by_target(case: Case, target: Target, name: str, gpus: Container[int], doubt: str = "") -> Finding:
    """`gpus` are the numbers of all the GPUs that have the instruction."""
    setting, best = case.setting, Target.best_for(target.capability)
    flags = case.flags
    kind = "family" if target.suffix else "plain"
    fact = f"A {target.capability} GPU has {name}, but the {kind} target {target} hides it.{doubt}"

    def hides(each: Target) -> bool:
        return each.number in gpus and each.suffix in ("", target.suffix)

    def cured(image: Image) -> Image:
        return Image(Target.best_for(image.target.capability), "sass") if hides(image.target) else image

    def asked_rightly(asked: Flags) -> list[Target]:
        return [each for each in asked.targets if each.number == target.number and not hides(each)]

    # Plain code also ran on the rest of its family, which an `a` target does not.
    owned = [gpu for gpu in setting.gpus if gpu.number in gpus and loads_on(Image(target, "ptx"), gpu)]
    images = [*map(cured, flags.images), *fixes.images_for([target.capability, *owned])]
    if _at_device_link(case) and target not in flags.targets:
        return _lto_dropped(case, fact)
    if "application ptx input" in case.sighting.lead and setting.builder == "unknown":
        advice = f"This was compiled at run time, so give NVRTC `--gpu-architecture=sm_{best}`."
        return error("plain-target-needs-suffix", fact, advice)
    if shorthand := next((each for each in flags.shorthands if each in asked_rightly(flags)), None):
        message = (
            f"{fact} `-arch=sm_{shorthand}` compiles for plain {target.number} as well as for {shorthand}."
        )
        flag = fixes.gencode_for(shorthand)
        return error("arch-shorthand-adds-plain-ptx", message, f"Replace that flag with `{flag}`.")
    for asked in (setting.listed, flags):
        if (right := asked_rightly(asked)) and target not in asked.targets:
            return _overridden(fact, right[0], target)
    if right := asked_rightly(flags):
        message = (
            f"{fact} The build has {right[0]} already, but compiles for {target} too, and that pass fails."
        )
        advice = f"Remove {target}; for a list from blackwell-build, `--fallback none` does so."
        return error("plain-target-needs-suffix", message, *fixes.build_for(setting, images, advice))
    if not flags.images and setting.mentions("native"):
        fact += " `native` always gives the plain target."
    elif not flags.images and f".compute_{target}.ptx" in case.sighting.lead:
        fact += (
            f" Either the list holds {target}, or `-arch=sm_{best}` added it: the log does not show which."
        )
    advice = f"Compile for {best}; an `a` target runs on its own GPU alone."
    return error("plain-target-needs-suffix", fact, *fixes.build_for(setting, images, advice))


def _at_device_link(case: Case) -> bool:
    # The driver's JIT names its input the same way, hence the need for a sign of the linker.
    return "application ptx input" in case.sighting.lead and (
        case.setting.mentions("lto") or bool(case.flags.images)
    )


def _lto_dropped(case: Case, fact: str) -> Finding:
    cured_in = FIRST_LTO_KEEPING_SUFFIX
    message = f"{fact} Link-time optimisation of device code loses the suffix before CUDA {dotted(cured_in)}."
    advice = "Remove `-dlto` and `code=lto_...`, or CMake's INTERPROCEDURAL_OPTIMIZATION. Or upgrade CUDA."
    return error(
        "lto-drops-suffix", message, *fixes.rebuild(case.setting, advice, first=install_command(cured_in))
    )


def _overridden(fact: str, asked: Target, used: Target) -> Finding:
    message = f"{fact} You asked for {asked}, so the project or the environment put {used} in."
    advice = (
        "Remove the setting that overrides yours: an `-arch` or `-gencode` flag, a CUDA_ARCHITECTURES in the "
        "project, or NVCC_APPEND_FLAGS. This lists the likely places:"
    )
    return error(
        "project-overrides-architectures", message, advice, 'git grep -nE "CUDA_ARCH|gencode|-arch[= ]"'
    )
