"""The compiler cannot find one of CUDA's headers."""

import re
from functools import partial

from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, rule
from blackwell_build.explain.rules.parts import install_part, part_of
from blackwell_build.explain.rules.too_old import unless_new_enough
from blackwell_build.findings import Finding, error

_CAME_WITH = {"cuda_fp4.h": (12, 8), "cuda_fp6.h": (12, 8), "cuda_fp8.h": (11, 8)}
_incomplete = partial(error, "toolkit-incomplete")


def _missing(case: Case) -> Finding | None:
    setting, header = case.setting, case["cuda_name"]
    if re.fullmatch(r"cuda(_runtime(_api)?|_fp16|_fp[468]|_bf16)?\.h", header):
        return _core_missing(case, header)
    if re.match(r"(nv|cub|thrust|cuda|crt)/", header):
        message = (
            "A header of the toolkit is missing. Either the toolkit is NVIDIA's compiler wheel without its "
            "cccl and crt wheels, or a C++ compiler was not told of CUDA 13's folder include/cccl."
        )
        return _incomplete(message, "With wheels, install all five:", fixes.matched_wheels(setting))
    part = part_of(header)
    return _incomplete(f"The headers of {part} are missing.", *install_part(setting, part)) if part else None


def _core_missing(case: Case, header: str) -> Finding:
    if "no directories in search list" in case.sighting.trail:
        message = "NVRTC searches no folder for the toolkit's headers unless it is told one."
        return _incomplete(message, "Give it the toolkit's include folder with `-I`.")
    if header in _CAME_WITH and (old := unless_new_enough(case.setting, header, _CAME_WITH[header])):
        return old
    if re.search("<command.line>|<built-in>", case.sighting.lead):
        message = "nvcc cannot find its own headers: either it was called through a link, or they are absent."
        return _incomplete(message, *fixes.rebuild(case.setting, "Call nvcc by its real path."))
    message = (
        f"{header} is not on the include path: either no toolkit is installed, or this file is not given it."
    )
    advice = "Add the toolkit's include folder; in CMake, link the target to CUDA::cudart. To find it:"
    return _incomplete(message, advice, fixes.ours("detect"))


RULES = [
    rule(
        _missing,
        "error: {cuda_name}: No such file or directory",
        "'{cuda_name}' file not found",
        "<Cannot open include file:|cannot open source file|could not open source file> '{cuda_name}'",
    ),
]
