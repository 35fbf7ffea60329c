"""Two targets that nvcc cannot build together."""

import re

from blackwell_build.arch import Image, Target
from blackwell_build.explain import fixes
from blackwell_build.explain.flags import listed_flags
from blackwell_build.explain.rule import Case, rule
from blackwell_build.findings import Finding, error


def _same_code_twice(case: Case) -> Finding:
    named = listed_flags(case["name"].removeprefix("sm_")).targets
    plain = [Target(target.number) for target in named]
    kept = [image for image in case.flags.images if image.target not in plain]
    message = "A plain target and its `f` target give the same machine code, and nvcc takes only one."
    images = kept or [Image(Target(target.number, "f"), "sass") for target in named]
    return error("arch-conflict", message, *fixes.build_for(case.setting, images, "Drop the plain one."))


def _mismatched_pair(case: Case) -> Finding:
    message = "PTX for one target cannot be assembled for the other: an `a` target serves its own GPU alone, "
    message += "an `f` its family, and a plain one its own and later GPUs."
    wanted = listed_flags(re.sub(r"\w+_", "", case["code"])).targets
    flags = [fixes.gencode_for(Target.best_for(each.capability)) for each in wanted]
    advice = "Name the same target after `arch=` and `code=`, with one flag for each GPU"
    return error("arch-conflict", message, f"{advice}: `{flags[0]}`." if flags else f"{advice}.")


RULES = [
    rule(_same_code_twice, "The same GPU code ('{name}') generated for non family-specific"),
    rule(
        _mismatched_pair,
        "Incompatible code generation requested: arch='{arch}', code='{code}'",
        "PTX with .target '{arch}' cannot be compiled for architecture '{code}'",
        "Program with .target '{arch}' cannot be compiled to",
        "SM version specified by .target is higher than default SM version assumed",
    ),
]
