"""An architecture is not written the way its reader wants."""

import re

from blackwell_build.arch.releases import KNOWN_NUMBERS
from blackwell_build.explain import fixes
from blackwell_build.explain.flags import listed_flags
from blackwell_build.explain.rule import Case, rule
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error


def misspelled(setting: Setting, text: str, reason: str) -> Finding:
    meant = listed_flags(re.sub(r"(?i)(sm|compute)_?", " ", text).lower().replace("+ptx", "+PTX")).targets
    known = [target.capability for target in meant if target.number in KNOWN_NUMBERS]
    fix = fixes.build_for(setting, fixes.images_for(known), "Spell it as the tool wants.")
    return error("arch-invalid", f"The architecture is misspelled: {reason}", *fix)


def _unquoted_list(case: Case) -> Finding | None:
    if not re.fullmatch(r"[1-9]\d?\.?\d[af]?(-real|-virtual|\+PTX)?", case["entry"]):
        return None
    message = "The shell cut an unquoted list of architectures at its `;`, and ran the rest as a command."
    return error(
        "arch-invalid", message, 'Put the list in quotes: -DCMAKE_CUDA_ARCHITECTURES="86;120a-real".'
    )


RULES = [
    rule(
        lambda case: misspelled(
            case.setting, case["name"], "`arch=` takes compute_NN, and `code=` takes sm_NN."
        ),
        "Value of -arch option ('{name}') must be a virtual code architecture",
    ),
    rule(
        _unquoted_list,
        ": {entry}: <command |>not found",
        "command not found: {entry}",
        "'{entry}' is not recognized as",
    ),
]
