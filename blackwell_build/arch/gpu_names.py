"""Compute capabilities of GPUs named as nvidia-smi prints them or as people say them."""

import re

from blackwell_build.arch.targets import Capability
from blackwell_build.findings import BadInput

_LONGEST_NAME = 200
_OTHER_VENDORS = r"\b(amd|radeon|intel|arc|apple)\b"

# Tried in order; a match is taken out of the name, so specific rules stand before general ones.
_RULES = (
    ("12.1", r"gb ?10|spark( n1x)?|n1x"),
    (
        "12.0",
        r"(pro ?(500|[1-6]000|[45]500) ?d?|6000 ?d)( blackwell)?|(500|[1-6]000|[45]500) (blackwell|pro)",
    ),
    ("12.0", r"50[5-9]0|50 series|gb20[23567]"),
    ("11.0", r"thor( t[45]000)?|jetson t[45]000"),
    ("10.3", r"g?b ?300|blackwell ultra"),
    ("10.0", r"g?b ?200|b ?100"),
    ("9.0", r"g?h ?[128]00l?|h ?20b?|hopper"),
    ("8.9", r"(500|[1-6]000e?|[34]500|5880)( sff)? ada|40[5-9]0|40 series|l ?(2|4|16|20|30|40[sg]?)"),
    ("8.9", r"3050 a|ada|lovelace"),
    ("8.7", r"orin"),
    ("8.0", r"ax?[ ]?[18]00[abx]?|a ?30x?|170hx"),
    ("8.6", r"a ?([1-6]000h?|[45]500|[45]00|2|10[gm]?|16|40)|30[5-9]0|30 series|2050|mx ?570|[79]0hx"),
    ("7.5", r"quadro rtx ?[3-68]000|(rtx ?)8000|titan rtx|20[678]0|20 series|16[356]0|[345]0hx|turing"),
    ("7.5", r"t ?(4g?|10|40|[456]00|550|1[02]00|2000)|mx ?[45]50"),
    ("7.2", r"xavier"),
    ("7.0", r"g?v ?100s?|titan v|volta"),
    ("6.2", r"tx2"),
    ("6.0", r"g?p ?100"),
    ("6.1", r"10[135-8]0|titan xp|titan x pascal|p ?(4|6|10|40|[456][02]0|[1-6][02]00)|mx ?[123][35]0"),
    ("5.2", r"9[5-8]0|m ?(4|6|40|60|[2456]000)"),
    ("3.7", r"k ?80"),
)

# Names that several generations share.
_AMBIGUOUS = {
    r"([2-6]000|[45]500)": ("RTX PRO {0} Blackwell", "RTX {0} Ada", "RTX A{0}", "Quadro RTX {0}"),
    r"(blackwell)": ("RTX 5090", "RTX PRO 6000", "DGX Spark", "B200", "B300", "Jetson Thor"),
    r"(ampere)": ("A100", "RTX 3090", "Jetson Orin"),
    r"(pascal)": ("P100", "GTX 1080"),
    r"(jetson)": ("Jetson Thor", "Jetson Orin", "Jetson Xavier"),
}

WELL_KNOWN = (
    *("RTX 5090", "RTX 5080", "RTX 5070", "RTX 5060", "RTX 5050", "RTX PRO 6000", "RTX 4090", "RTX 3090"),
    *("DGX Spark", "GB10", "B200", "GB200", "B300", "Jetson Thor", "H100", "H200", "L40S", "A100", "T4"),
)


def _words(name: str) -> str:
    spaced = re.sub(r"[^a-z0-9]+", " ", name[:_LONGEST_NAME].lower())
    spaced = re.sub(r"(geforce|rtx|gtx|dgx)(?=\w)", r"\1 ", spaced)
    return re.sub(r"(?<=[0-9]{4})(ti|super|ada|d)\b|(?<=00)(sxm|pcie|nvl)", r" \g<0>", spaced).strip()


def _matches(name: str) -> set[Capability]:
    rest = _words(name)
    found: set[Capability] = set()
    if re.search(_OTHER_VENDORS, rest):
        return found
    for capability, pattern in _RULES:
        rest, count = re.subn(rf"\b(?:{pattern})\b", " ", rest)
        if count:
            found.add(Capability.parse(capability))
    return found


def known_capability(name: str) -> Capability | None:
    found = _matches(name)
    return found.pop() if len(found) == 1 else None


def capability_of(name: str) -> Capability:
    """Also takes a capability: 12.1, 121 or sm_121."""
    number = re.fullmatch(r"(?:sm_?)?(1[0-9]|[3-9])\.?([0-9])a?", name.strip().lower())
    if number:
        return Capability(int(number[1]), int(number[2]))
    found = _matches(name)
    if len(found) == 1:
        return found.pop()

    shown = repr(name[:60])
    if found:
        raise BadInput("gpu-unknown", f"{shown} names several kinds of GPU.", "give --gpu once for each.")
    for pattern, meanings in _AMBIGUOUS.items():
        if shared := re.search(rf"\b{pattern}\b", _words(name)):
            choices = [meaning.format(shared[1]) for meaning in meanings]
            raise BadInput("gpu-unknown", f"{shown} fits GPUs of several kinds.", _choose_from(choices))

    from difflib import get_close_matches

    nearest = get_close_matches(name[:60].upper(), WELL_KNOWN, n=3, cutoff=0)
    raise BadInput("gpu-unknown", f"{shown} is not a GPU that this release knows.", _choose_from(nearest))


def _choose_from(names: list[str]) -> str:
    listed = ", ".join(f'"{name}" ({found})' for name in names if (found := known_capability(name)))
    return f"the nearest valid choices are {listed}. A compute capability, such as --gpu 12.0, works too."
