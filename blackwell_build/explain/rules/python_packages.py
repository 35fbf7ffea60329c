"""PyTorch or NVRTC refuses a target. Both come with Python packages, whatever nvcc is installed."""

import re

from blackwell_build.arch import Target
from blackwell_build.arch.compatibility import THOR_NAMES
from blackwell_build.arch.releases import KNOWN_NUMBERS, last_toolkit
from blackwell_build.explain.flags import listed_flags
from blackwell_build.explain.rule import Case, always, rule
from blackwell_build.explain.rules.architectures import (
    dropped,
    no_such_gpu,
    swap_target,
)
from blackwell_build.explain.rules.spelling import misspelled
from blackwell_build.findings import Finding, error


def _refused_by_torch(case: Case) -> Finding:
    setting, entry = case.setting, case["entries"] or case["entry"]
    targets = listed_flags(entry).targets
    if not re.fullmatch(r"\d+\.\d[af]?(\+PTX)?", entry) or not targets:
        return misspelled(setting, entry, "PyTorch takes entries like 12.0a, with `;` between them.")
    target = targets[0]
    if target.number not in KNOWN_NUMBERS:
        return no_such_gpu(setting, target)
    if target.suffix == "f" or target.lacks_such_suffix:
        best = Target.best_for(target.capability)
        return swap_target(case, target, best, "arch-invalid", f"PyTorch's list has no {entry}.")
    if target.number in THOR_NAMES:
        message = "Jetson Thor is 10.1 to PyTorch 2.7 and 2.8, and 11.0 from 2.9 on."
        return swap_target(case, target, Target(THOR_NAMES[target.number], "a"), "arch-renamed", message)
    if last_toolkit(target):
        return dropped(case, target, "this PyTorch no longer lists it.")
    message = f"This PyTorch predates {entry}: it takes 12.0 from release 2.7, and 12.1 from 2.8."
    return error("toolkit-too-old", message, "Upgrade PyTorch:", "pip install --upgrade torch")


RULES = [
    rule(
        _refused_by_torch,
        "Unknown CUDA arch ({entries}) or GPU not supported",
        "Unknown CUDA Architecture Name {entry} in",
    ),
    rule(
        always(
            "toolkit-too-old",
            "NVRTC does not know the target. Either this NVRTC is older than the GPU (12.0 needs CUDA "
            "12.8, 12.1 needs 12.9), or it is CUDA 13's and the GPU is older than 7.5. It usually comes "
            "with a Python "
            "package, so nvcc's version does not matter.",
            "Install the build of that package (PyTorch, CuPy, ...) for a CUDA that knows your GPU. To see "
            "the GPU:",
            "blackwell-build detect",
        ),
        "invalid value for --gpu-architecture",
    ),
]
