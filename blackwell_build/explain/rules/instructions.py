"""ptxas refuses an instruction: the target hides it, the GPU lacks it, or the toolkit predates it."""

import re
from collections.abc import Iterable

from blackwell_build.arch import Capability, Image, Target
from blackwell_build.arch.instructions import Instruction, instructions_called
from blackwell_build.arch.releases import KNOWN_NUMBERS
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, rule
from blackwell_build.explain.rules.native import native_failed
from blackwell_build.explain.rules.suffix import hidden_by_target
from blackwell_build.explain.rules.too_old import unless_new_enough
from blackwell_build.explain.scan import Sighting
from blackwell_build.findings import Finding, error

_DEFAULT_TARGETS = (52, 75)


def _target(text: str) -> Target | None:
    name = re.search(r"(?:sm|compute)_([1-9]\d{1,2}[af]?)\b", text)
    return Target.parse(name[1]) if name else None


def _refused_for_target(case: Case) -> Finding | None:
    target = _target(case["target"])
    if not target:
        return None
    # One use gives a line for the instruction and one for each modifier. The least ambiguous tells most.
    same_target = (each.fields for each in case.related if each.fields.get("target") == case["target"])
    meanings = sorted(filter(None, (instructions_called(each["what"]) for each in same_target)), key=len)
    own = instructions_called(case["what"])
    if meanings and (not own or len(own) > len(meanings[0])):
        return None
    if not own or target.number not in KNOWN_NUMBERS:
        return _unlisted(case, target)
    present = [each for each in own if target.number in each.numbers]
    if present:
        lacking = any(all(target.number not in each.numbers for each in meaning) for meaning in meanings)
        return None if lacking else hidden_by_target(case, target, present[0].name, present[0].numbers)
    if target.number in _DEFAULT_TARGETS and case.setting.mentions("native_failed"):
        return native_failed(case)
    return _absent(case, target, own[0])


def _absent(case: Case, target: Target, instruction: Instruction) -> Finding:
    gpus = [Capability.of(number) for number in sorted(instruction.numbers)]
    owners = f"{gpus[0]} and later" if len(gpus) > 5 else ", ".join(map(str, gpus))
    message = (
        f"The code uses {instruction.name}, which a {target.capability} GPU does not have, so no suffix or "
        f"flag makes it compile for {target}. It is for compute capability {owners}."
    )
    return error("feature-not-on-this-gpu", message, *_avoid(case, str(target), instruction.numbers))


def _avoid(case: Case, target: str, numbers: Iterable[int]) -> fixes.Fix:
    setting, able = case.setting, set(numbers)
    if setting.gpus and all(gpu.number in able for gpu in setting.gpus):
        return fixes.build_for_own_gpu(
            setting, f"Your GPU has it: build for that GPU alone, without {target}."
        )
    others = [image for image in case.flags.images if image.target.number in able]
    if others and not setting.gpus:
        advice = f"For {target}, turn that kernel off. If your own GPUs all have it, keep only their targets."
        return fixes.build_for(setting, others, advice)
    return [
        "Turn that kernel off, guard it by architecture, or find a release with another one for this GPU."
    ]


def _unlisted(case: Case, target: Target) -> Finding:
    """An instruction that the table lacks: the target alone must tell."""
    best = Target.best_for(target.capability)
    if target == best:
        message = (
            f"A {target.capability} GPU does not have this instruction: {target} exposes all that it has."
        )
        return error("feature-not-on-this-gpu", message, *_avoid(case, str(target), ()))
    doubt = f" That is one of two causes: if {best} is refused too, this GPU lacks the instruction."
    return hidden_by_target(case, target, "this instruction", {target.number}, doubt)


def _needs_later_gpu(case: Case) -> Finding | None:
    needed = _target(f"sm_{case['sm']}")
    if not needed:
        return None
    setting = case.setting
    if setting.mentions("native_failed"):
        return native_failed(case)
    from_file = _target(case.sighting.lead)
    older = [each for each in case.flags.targets if each.number < needed.number]
    culprits = ", ".join(map(str, [from_file] if from_file else older))
    message = (
        f"The code needs a GPU of compute capability {needed.capability} or later, and was compiled for "
    )
    message += f"{culprits}." if culprits else "an older one: either your GPU is older, or the target is."
    fix = _avoid(case, culprits or "older targets", range(needed.number, 1000))
    if len(fix) == 1 and not setting.gpus:
        advice = f"If your GPU is older, turn that kernel off. If not, build for {needed} or later."
        fix = fixes.build_for(setting, [Image(needed, "sass"), Image(needed, "ptx")], advice)
    return error("feature-not-on-this-gpu", message, *fix)


def _unknown_to_ptxas(case: Case) -> Finding | None:
    """A word that no toolkit knows is a typing mistake, and stays unrecognised."""
    own = _oldest_meaning(case.sighting)
    others = filter(None, map(_oldest_meaning, case.related))
    if not own or any(other.first_toolkit > own.first_toolkit for other in others):
        return None
    return unless_new_enough(case.setting, own.name, own.first_toolkit)


def _oldest_meaning(sighting: Sighting) -> Instruction | None:
    meanings = instructions_called(sighting.fields.get("what") or sighting.match)
    return min(meanings, key=lambda each: each.first_toolkit, default=None)


RULES = [
    rule(
        _refused_for_target,
        "'{what}' not supported on .target '{target}'",
        "'{what}' cannot be compiled for architecture '{target}'",
    ),
    rule(
        _needs_later_gpu,
        "requires .target sm_{sm} or higher",
        "primitives are only supported for sm_{sm} and up",
    ),
    rule(
        _unknown_to_ptxas,
        "Unknown modifier '{what}'",
        "Not a name of any known instruction: '{what}'",
        "Illegal modifier '.scale_vec::4X' for instruction 'mma' with type '.ue8m0'",
        "State space incorrect for instruction 'cp.async.bulk",
        "Vector type too large, exceeds 128 bit limit",
    ),
]
