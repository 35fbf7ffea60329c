"""Verdicts in words."""

from collections.abc import Iterable

from blackwell_build.arch import Capability, Image
from blackwell_build.arch.compatibility import same_family
from blackwell_build.arch.releases import dotted
from blackwell_build.binary.loading import Device, Obstacle
from blackwell_build.binary.verdicts import Verdict

_MOST_LISTED = 12


def listed(items: Iterable[object], most: int = _MOST_LISTED) -> str:
    words = list(dict.fromkeys(map(str, items)))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def described(images: Iterable[Image]) -> str:
    """Such as "machine code for 80 and 90a, and PTX for 80"."""
    ordered = sorted(images)
    kinds = {"machine code": "sass", "PTX": "ptx"}
    targets = {name: listed(i.target for i in ordered if i.kind == kind) for name, kind in kinds.items()}
    return ", and ".join(f"{name} for {each}" for name, each in targets.items() if each)


def reason(verdict: Verdict, device: Device) -> str:
    if not verdict.modules:
        return "No GPU code was found."
    if verdict.word == "none":
        return f"{_capitalised(_obstacle(verdict, device))}."
    loaded = f"Loads {described(verdict.loaded)}"
    share = f"of {counted(verdict.modules, 'module')}"
    if verdict.word == "partial":
        return f"{verdict.missing:,} {share} cannot load: {_obstacle(verdict, device)}."
    if verdict.word == "native":
        sentence = (
            f"{loaded}." if verdict.native == 1 else f"{loaded}, in {counted(verdict.native, 'module')}."
        )
    elif any(image.kind == "ptx" for image in verdict.loaded):
        sentence = f"{loaded}; the driver compiles {f'{verdict.jit:,} {share}' if verdict.native else 'it'}."
    else:
        sentence = f"The driver must link relocatable {described(verdict.loaded)}."
    return sentence + (f" {verdict.excused:,} more for other GPUs only." if verdict.excused else "")


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _obstacle(verdict: Verdict, device: Device) -> str:
    of_the_driver: dict[Obstacle, str] = {
        "old-driver": f"built for a later CUDA than driver {device.driver} serves",
        "compression": f"driver {device.driver} cannot unpack the code",
        "new-ptx": f"PTX {dotted(verdict.newest_ptx)} is too new for driver {device.driver}",
    }
    found = next((text for obstacle, text in of_the_driver.items() if verdict.obstacles[obstacle]), None)
    return found or _mismatch(verdict.unusable, device.gpu)


def _mismatch(images: set[Image], gpu: Capability) -> str:
    """Why the image that a reader would expect to load does not."""
    if not images:
        return "no machine code or PTX, only code that must be linked first"
    target, _ = min(
        images,
        key=lambda image: (
            not same_family(image.target.number, gpu.number),
            image.target.number > gpu.number,
            abs(image.target.number - gpu.number),
            image,
        ),
    )
    if target.suffix == "a":
        return f"the nearest code, {target}, runs only on {target.capability}"
    if target.number > gpu.number:
        return f"the nearest code, {target}, is for a later GPU"
    if target.suffix == "f":
        return f"the nearest code, {target}, runs only on its own family"
    return f"the nearest code, {target}, is machine code for another family"
