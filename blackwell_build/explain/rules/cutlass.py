"""CUTLASS and CuTe compile a trap in place of an instruction that the target does not expose."""

import re

from blackwell_build.arch import Capability
from blackwell_build.arch.instructions import instructions_called
from blackwell_build.arch.releases import KNOWN_NUMBERS
from blackwell_build.arch.targets import FIRST_WITH_A
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, rule
from blackwell_build.findings import Finding, error

# The matrix instruction behind each of CUTLASS's names for a generation, in ptxas's words.
_MATRIX_INSTRUCTION = {90: "wgmma", 100: "tcgen05", 103: "tcgen05", 120: "mma with block scale"}
_OTHER_KERNEL = "Choose a kernel or a backend that is written for your GPU."


def _compiled_out(case: Case) -> Finding:
    setting, built = case.setting, case.flags.targets
    named = re.search(r"(?i)SM(\d{2,3})|TCGEN05", case.sighting.line)
    generation = int(named[1] or 100) if named else None
    if setting.gpus and not any(_could_run(gpu, generation, case.sighting.match) for gpu in setting.gpus):
        message = f"This kernel needs instructions that a {setting.gpus[0]} GPU does not have."
        return error("feature-not-on-this-gpu", message, _OTHER_KERNEL)
    if built and all(target.suffix == "a" for target in built):
        message = f"The build had {', '.join(map(str, built))} already, so this kernel is for another GPU."
        return error("feature-not-on-this-gpu", message, _OTHER_KERNEL)
    message = "The kernel's instructions were compiled out, as CUTLASS does for a target without `a` or `f`."
    if not (generation and setting.gpus):
        message += " If your target had the suffix, the other cause holds: the kernel is for another GPU."
    gpus = setting.gpus or [target.capability for target in built]
    if not gpus and generation and generation in KNOWN_NUMBERS:
        gpus = [Capability.of(generation)]
    fix = fixes.build_for(setting, fixes.images_for(gpus), "Rebuild for the GPU's own target.")
    return error("plain-target-needs-suffix", message, *fix)


def _could_run(gpu: Capability, generation: int | None, words: str) -> bool:
    instruction = _MATRIX_INSTRUCTION.get(generation or 0)
    # Later generations keep the copies, though not the matrix instructions.
    if not instruction or re.search("(?i)tma|matrix|bulk", words):
        return gpu.number >= (generation or FIRST_WITH_A)
    return gpu.number in instructions_called(instruction)[0].numbers


RULES = [
    rule(
        _compiled_out,
        "Arch conditional MMA instruction used without targeting",
        "<Attempting|Trying> to use ... without CUTE_ARCH_",
    ),
]
