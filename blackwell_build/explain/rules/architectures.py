"""A compiler refuses a target. Its one message, "Unsupported gpu architecture", has nine causes.

The toolkit predates the GPU; it predates the suffix; an old nvcc hides a new one; the toolkit has dropped
the GPU; Thor goes by its other name; CMake's GPU probe failed; CMake predates `native`; the target is
misspelled; CUDA's version was given for the GPU's.
"""

import re

from blackwell_build import shell
from blackwell_build.advice import install_command
from blackwell_build.arch import Image, Target
from blackwell_build.arch.compatibility import THOR_NAMES
from blackwell_build.arch.releases import KNOWN_NUMBERS, dotted, first_toolkit, last_toolkit
from blackwell_build.arch.targets import FIRST_WITH_A, FIRST_WITH_F
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, rule
from blackwell_build.explain.rules.cmake import word_taken_for_target
from blackwell_build.explain.rules.native import native_failed
from blackwell_build.explain.rules.spelling import misspelled
from blackwell_build.explain.rules.too_old import too_old
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error

# CUDA releases from 11.0 to 13.9, typed without their dot.
_RELEASE_LOOKALIKES = range(110, 140)
_FERMI = (20, 21)


def _refused(case: Case) -> Finding | None:
    name = case["name"] or f"sm_{case['sm']}"
    word = re.sub(r"^(sm|compute|lto)_", "", name)
    if "NoCUDA" in name.replace(" ", "") or word == "No":
        return native_failed(case)
    if word in ("", "native", "all", "all-major"):
        return word_taken_for_target(case.setting, word)
    if word == name or not re.fullmatch(r"[1-9]\d{1,2}[af]?", word):
        return misspelled(case.setting, word, "nvcc takes one target at a time, written like sm_120a.")
    return _unsupported(case, Target.parse(word))


def _unsupported(case: Case, target: Target) -> Finding:
    setting, first = case.setting, first_toolkit(target)
    if target.number not in KNOWN_NUMBERS and target.number not in _FERMI:
        return no_such_gpu(setting, target)
    if target.lacks_such_suffix:
        message = f"There is no target {target}: `a` starts at {FIRST_WITH_A} and `f` at {FIRST_WITH_F}."
        return swap_target(case, target, Target.best_for(target.capability), "arch-invalid", message)
    if not first:
        last = dotted(last_toolkit(target) or (8, 0))
        return dropped(case, target, f"CUDA {last} was the last to compile for {target.capability} GPUs.")
    if setting.mentions("triton") and "gpu-name" in case.sighting.line:
        return _tritons_ptxas(setting, target)
    if "clang" in case.sighting.lead:
        message = f"This clang, which compiles the CUDA code itself, predates target {target}."
        return error("toolkit-too-old", message, "Upgrade clang, or compile with nvcc.")
    if renamed := _thor_renamed(case, target):
        return renamed
    if first > (first_toolkit(Target(target.number)) or ()) and target.suffix == "f":
        return _family_unknown(case, target)
    return too_old(setting, f"target {target}", first)


def _thor_renamed(case: Case, target: Target) -> Finding | None:
    if target.number not in THOR_NAMES:
        return None
    other = Target(THOR_NAMES[target.number], "a")
    first, last = first_toolkit(other) or (), last_toolkit(other)
    nvcc = case.setting.nvcc_that(lambda toolkit: target not in toolkit.targets)
    if nvcc and (nvcc < first or (last and nvcc > last)):
        return None
    message = "Jetson Thor is 101 to CUDA 12.8 and 12.9, and 110 from CUDA 13 on."
    if not nvcc:
        message += f" Either this nvcc knows it as {other.number}, or it is too old to know Thor at all."
    return swap_target(case, target, other, "arch-renamed", message)


def _family_unknown(case: Case, target: Target) -> Finding:
    """One release, 12.8, knows Blackwell GPUs and not their `f` targets."""
    setting, own = case.setting, Target(target.number, "a")
    since, gpu_since = first_toolkit(target) or (), first_toolkit(own) or ()
    finding = too_old(setting, f"target {target}", since)
    nvcc = setting.nvcc_that(lambda toolkit: target not in toolkit.targets)
    if finding.code != "toolkit-too-old" or (nvcc and nvcc < gpu_since):
        return finding
    message = f"The suffix `f` came with CUDA {dotted(since)}. "
    if nvcc:
        message += f"nvcc {dotted(nvcc)} has {own}, which gives the same instructions on that one GPU."
    else:
        message += (
            f"Either this nvcc is {dotted(gpu_since)}, which has {own}, or older, and must be replaced."
        )
    return swap_target(case, target, own, finding.code, message)


def swap_target(case: Case, old: Target, new: Target, code: str, message: str) -> Finding:
    kept = [image for image in case.flags.images if image.target != old]
    fix = fixes.build_for(case.setting, [*kept, Image(new, "sass")], f"Use {new} in place of {old}.")
    return error(code, message, *fix)


def dropped(case: Case, target: Target, history: str) -> Finding:
    setting, last = case.setting, last_toolkit(target)
    message = f"Target {target} is too old for these tools: {history}"
    if last and target.capability in setting.gpus:
        older = fixes.toolkit_with(setting, target)
        advice = f"Your GPU needs it, so install CUDA {dotted(last)}."
        fix = (
            fixes.use_toolkit(setting, older)
            if older
            else fixes.rebuild(setting, advice, first=install_command(last))
        )
        return error("arch-dropped", message, *fix)
    # Those that a later release dropped are kept only if the log's own toolkit has them.
    kept = [
        image
        for image in case.flags.images
        if first_toolkit(image.target)
        or (last or ()) < (setting.nvcc or ()) <= (last_toolkit(image.target) or ())
    ]
    advice = f"Drop {target}, unless you have such a GPU: then use the older release."
    return error("arch-dropped", message, *fixes.build_for(setting, kept, advice))


def no_such_gpu(setting: Setting, target: Target) -> Finding:
    if newer := fixes.toolkit_with(setting, target):
        message = f"The build's nvcc does not know target {target}, and this machine's {newer.release} does."
        return error("old-nvcc-shadows-new", message, *fixes.use_toolkit(setting, newer))
    if target.capability in setting.gpus:
        message = f"Your {target.capability} GPU is newer than this nvcc."
        return error("toolkit-too-old", message, "Install the newest CUDA toolkit.")
    message = f"No known GPU has compute capability {target.capability}."
    if target.number in _RELEASE_LOOKALIKES:
        message += f" Most likely CUDA's version, {target.capability}, was given in its place."
    elif 10 * target.number in KNOWN_NUMBERS:
        message += f" The last digit is missing: {target.number}.0 is written {target.number}0."
    if target.number > max(KNOWN_NUMBERS) and not setting.gpus:
        message += " The other possible cause is a GPU newer than this nvcc."
    return error("arch-invalid", message, *fixes.build_for_own_gpu(setting, "Build for GPUs that exist."))


def _tritons_ptxas(setting: Setting, target: Target) -> Finding:
    message = f"Triton calls a ptxas of its own, and that one does not know {target}."
    toolkit = fixes.toolkit_with(setting, target)
    ptxas = toolkit.nvcc.with_stem("ptxas") if toolkit else "/usr/local/cuda/bin/ptxas"
    variables = (shell.set_variable(f"TRITON_PTXAS{part}_PATH", ptxas) for part in ("", "_BLACKWELL"))
    advice = f"Upgrade Triton, or give it the ptxas of CUDA {dotted(first_toolkit(target) or ())} or newer:"
    return error("toolkit-too-old", message, advice, *variables)


RULES = [
    rule(
        _refused,
        "Unsupported <CUDA |>gpu architecture<:|> '{name}'",
        "Value '{name}' is not defined for option '<gpu-architecture|gpu-name|gpu-code|arch>'",
        "<Unsupported .target|Unknown arch name> '{name}'",
        "unsupported CUDA gpu architecture: sm_{sm}",
        "'sm_{sm}' is not a recognized processor for this target",
    ),
]
