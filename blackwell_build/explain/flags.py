"""The architectures that a log asked for, in any of their spellings."""

import re
from dataclasses import dataclass

from blackwell_build.arch import Image, Target

_TARGET = r"[1-9]\d{1,2}[af]?"
_GENCODE = re.compile(rf"arch=compute_({_TARGET}),\W*code=\W*((?:(?:sm|compute|lto)_{_TARGET}\b,?)+)")
_SHORTHAND = re.compile(rf"(?:-arch|-gpu-architecture)[= ]\W?(sm|compute)_({_TARGET})\b")
_LIST_ENTRY = re.compile(r"(?<![\w.])([1-9]\d?)\.?(\d[af]?)(-real|-virtual|\+PTX)?(?![\w.])")


@dataclass(frozen=True)
class Flags:
    """`images` go by the PTX target that they are compiled from, which decides what they may hold."""

    images: tuple[Image, ...] = ()
    shorthands: tuple[Target, ...] = ()

    @property
    def targets(self) -> list[Target]:
        return list(dict.fromkeys(image.target for image in self.images))


def nvcc_flags(text: str) -> Flags:
    images = [
        Image(Target.parse(source), "ptx" if code.startswith("compute") else "sass")
        for source, codes in _GENCODE.findall(text)
        for code in filter(None, codes.split(","))
    ]
    shorthands = []
    for prefix, name in _SHORTHAND.findall(text):
        target = Target.parse(name)
        if prefix == "sm":
            shorthands.append(target)
            images.append(Image(target, "sass"))
        images.append(Image(target, "ptx"))
    return Flags(tuple(dict.fromkeys(images)), tuple(shorthands))


def listed_flags(text: str) -> Flags:
    """Reads a list of CMake's (`86;120a-real`) or PyTorch's (`8.6 12.0a+PTX`)."""
    images = []
    for entry in _LIST_ENTRY.finditer(text):
        target, ending = Target.parse(entry[1] + entry[2]), entry[3]
        if ending != "-virtual":
            images.append(Image(target, "sass"))
        if ending in ("-virtual", "+PTX") or (not ending and "." not in entry[0]):
            images.append(Image(target, "ptx"))
    return Flags(tuple(dict.fromkeys(images)))
