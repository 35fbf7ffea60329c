"""Architecture lists as people type them, and as CMake wants them."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from blackwell_build.arch.targets import FIRST_WITH_A, Image, Kind, Target
from blackwell_build.findings import BadInput

KEYWORDS = ("native", "all", "all-major")
_COMMON_NUMBERS = (75, 80, 86, 89, 90, 100, 103, 110, 120, 121)
_SEPARATORS = re.compile(r"""[;,\s\\"'\[\]\ufeff\u2018\u2019\u201c\u201d]+""")
_ENTRY = re.compile(
    r"(?P<prefix>sm|compute)?[_-]?(?P<major>[1-9][0-9]?)(?P<dot>\.?)(?P<minor>[0-9])(?P<suffix>[af]?)"
    r"(?P<part>-real|-virtual|\+ptx)?"
)
# CMake's GPU probe exits 0 when it fails, so its complaint becomes the value of `native`.
_FAILED_PROBE = re.compile(r"no cuda devices found\.?(-real)?", re.IGNORECASE)


class Entry(NamedTuple):
    """One item of a list. `images` is its literal meaning; a keyword has none yet."""

    text: str
    images: tuple[Image, ...] = ()
    names_gpu: bool = False


def is_failed_probe(text: str) -> bool:
    return bool(_FAILED_PROBE.search(text))


def parse_list(text: str) -> list[Entry]:
    cleaned = re.sub(r"\s+\+\s*", "+", _FAILED_PROBE.sub("native", text).lower())
    words = [word for word in dict.fromkeys(_SEPARATORS.split(cleaned)) if word]
    if not words:
        raise BadInput(
            "arch-invalid", "The list of architectures is empty.", "give one, such as 120 or 89;120."
        )
    return [Entry(word) if word in KEYWORDS else _parse_entry(word) for word in words]


def _parse_entry(word: str) -> Entry:
    match = _ENTRY.fullmatch(word)
    if not match:
        raise not_an_architecture(word, _COMMON_NUMBERS)
    target = Target(int(match["major"] + match["minor"]), match["suffix"])
    if target.lacks_such_suffix:
        nearest = [f"{target.number}a"] * (target.number >= FIRST_WITH_A) + [str(target.number)]
        raise BadInput("arch-invalid", f"There is no target {target}.", f"use {' or '.join(nearest)}.")

    names_gpu = not match["part"] and (
        match["prefix"] == "sm" or (bool(match["dot"]) and not match["prefix"])
    )
    kinds: tuple[Kind, ...] = ("sass", "ptx")
    if names_gpu or match["part"] == "-real":
        kinds = ("sass",)
    elif match["part"] == "-virtual" or match["prefix"] == "compute":
        kinds = ("ptx",)
    return Entry(word, tuple(Image(target, kind) for kind in kinds), names_gpu and not target.suffix)


def not_an_architecture(word: str, valid_numbers: Collection[int], note: str = "") -> BadInput:
    digits = re.search(r"[0-9]{1,4}", word.replace(".", ""))
    if digits:
        typed = int(digits[0])
        typed *= 10 if typed < 20 else 1
        nearest = [
            str(number) for number in sorted(valid_numbers, key=lambda number: abs(number - typed))[:3]
        ]
    else:
        nearest = [*KEYWORDS, "120"]
    return BadInput(
        "arch-invalid",
        f"{word[:40]!r} is not a GPU architecture. {note}".strip(),
        f"the nearest valid choices are {', '.join(nearest)}. To give a GPU's name, use --gpu.",
    )


def cmake_entries(images: Iterable[Image]) -> list[str]:
    """Keeps the order, and writes a target with both parts as its bare name."""
    parts: dict[Target, list[Image]] = {}
    for image in dict.fromkeys(images):
        parts.setdefault(image.target, []).append(image)
    return [str(target if len(found) == 2 else found[0]) for target, found in parts.items()]


def cmake_list(images: Iterable[Image]) -> str:
    return ";".join(cmake_entries(images))
