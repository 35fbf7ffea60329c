"""Replaces each part of a request by the nearest target that keeps the GPU's special instructions."""

from collections.abc import Collection, Iterable, Sequence

from blackwell_build.arch import Capability, Image, Target, loads_on, ptx, sass
from blackwell_build.arch.compatibility import same_family
from blackwell_build.arch.spelling import KEYWORDS, Entry
from blackwell_build.arch.targets import FIRST_WITH_A, FIRST_WITH_F
from blackwell_build.resolve.consumers import Consumer
from blackwell_build.resolve.expansion import FORWARD_PTX
from blackwell_build.resolve.request import Fallback


def rewrite(
    entries: Sequence[Entry], fallback: Fallback | None, targets: Collection[Target], consumer: Consumer
) -> tuple[Image, ...]:
    """Every entry must be one that the toolkit, which accepts `targets`, can serve."""
    typed = {image for entry in entries for image in entry.images}
    # GPUs that nobody named are added only where the consumer knows them.
    gpus = {target.capability for target in targets if target.number not in consumer.lacks}

    images = {_with_suffix(image) for image in typed}
    if fallback in ("family", "forward"):
        images |= _family_ptx(images, targets)
    if fallback == "forward" and FORWARD_PTX.target in targets:
        images.add(FORWARD_PTX)
    images = {image for image in images if image in typed or not _has_lower_fallback(image, images)}

    for image in sorted(images):
        if not _can_build(image, fallback, targets, consumer):
            images.remove(image)
            images |= _stand_ins(image, gpus, images, typed)

    # Plain machine code also ran on the rest of its family.
    for entry in (entry for entry in entries if not entry.names_gpu):
        serving = {image for image in images if image.kind == "sass" or entry.text not in KEYWORDS}
        plain = [image for image in entry.images if image.kind == "sass" and image != _with_suffix(image)]
        owed = [gpu for gpu in gpus if any(loads_on(image, gpu) for image in plain)]
        images |= {_best_sass(gpu) for gpu in owed if not _special_on(serving, gpu)}
    return in_order(_with_implied(images, consumer))


def in_order(images: Iterable[Image]) -> tuple[Image, ...]:
    return tuple(sorted(set(images), key=lambda image: (image.kind == "ptx", image.target)))


def _with_suffix(image: Image) -> Image:
    number, suffix = image.target
    if not suffix and image.kind == "sass" and number >= FIRST_WITH_A:
        return sass(number, "a")
    if not suffix and image.kind == "ptx" and number >= FIRST_WITH_F:
        return ptx(number, "f")
    return image


def _family_ptx(images: set[Image], targets: Collection[Target]) -> set[Image]:
    """`f` PTX for each family. Before Blackwell there are none, and plain PTX of the newest GPU serves."""
    numbers = {image.target.number for image in images if image.kind == "sass"}
    plain = {ptx(max(numbers))} if numbers and max(numbers) < FIRST_WITH_F else set()
    return plain | {ptx(number, "f") for number in numbers if Target(number, "f") in targets}


def _has_lower_fallback(image: Image, images: set[Image]) -> bool:
    return _is_family_ptx(image) and any(
        _is_family_ptx(other) and other != image and loads_on(other, image.target.capability)
        for other in images
    )


def _is_family_ptx(image: Image) -> bool:
    return image.kind == "ptx" and image.target.suffix == "f"


def _can_build(
    image: Image, fallback: Fallback | None, targets: Collection[Target], consumer: Consumer
) -> bool:
    if image.target.suffix == "f" and (image.target not in targets or "f" not in consumer.suffixes):
        return False
    if image.kind == "sass":
        return True
    refused = image.target.suffix == "a" and not consumer.takes_a_ptx
    return fallback != "none" and consumer.ptx not in ("never", "always") and not refused


def _stand_ins(image: Image, gpus: set[Capability], kept: set[Image], typed: set[Image]) -> set[Image]:
    """Machine code for the GPUs of the image's own family that nothing else serves as well."""
    number = image.target.number
    if number < FIRST_WITH_A:
        return {sass(number)} if image in typed else set()
    family = {gpu for gpu in gpus if loads_on(image, gpu) and same_family(number, gpu.number)}
    machine_code = {each for each in kept if each.kind == "sass" and each.target.suffix == "f"}
    return {
        _best_sass(gpu) for gpu in family | {image.target.capability} if not _special_on(machine_code, gpu)
    }


def _best_sass(gpu: Capability) -> Image:
    return Image(Target.best_for(gpu), "sass")


def _special_on(images: Iterable[Image], gpu: Capability) -> bool:
    return any(image.target.suffix and loads_on(image, gpu) for image in images)


def _with_implied(images: set[Image], consumer: Consumer) -> set[Image]:
    """What the consumer builds besides, or instead of, what it is told."""
    if consumer.ptx == "with sass":
        images = images | {Image(image.target, "sass") for image in images}
    if consumer.ptx == "always":
        images = images | {Image(image.target, "ptx") for image in images}
    if not consumer.suffixes:
        images = {Image(Target(image.target.number), image.kind) for image in images}
    return images
