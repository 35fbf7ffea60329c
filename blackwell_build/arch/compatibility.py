"""Which image loads on which GPU."""

from collections.abc import Iterable
from typing import Literal

from blackwell_build.arch.targets import Capability, Image

Support = Literal["native", "jit", "none"]

# One GPU with two names: CUDA 12 calls Jetson Thor 101, CUDA 13 calls it 110.
THOR_NAMES = {101: 110, 110: 101}
# Jetsons share machine code with no other GPU.
JETSONS = frozenset({32, 53, 62, 72, 87, 101, 110})


def _current_name(number: int) -> int:
    return max(number, THOR_NAMES.get(number, number))


def same_family(first: int, second: int) -> bool:
    first, second = _current_name(first), _current_name(second)
    return first == second or (first // 10 == second // 10 and not {first, second} & JETSONS)


def loads_on(image: Image, gpu: Capability) -> bool:
    built_for, runs_on = _current_name(image.target.number), _current_name(gpu.number)
    if image.target.suffix == "a":
        return built_for == runs_on
    if image.kind == "ptx" and not image.target.suffix:
        return image.target.number <= runs_on
    return built_for <= runs_on and same_family(built_for, runs_on)


def support(images: Iterable[Image], gpu: Capability) -> Support:
    kinds = {image.kind for image in images if loads_on(image, gpu)}
    return "native" if "sass" in kinds else "jit" if kinds else "none"


def best_image(images: Iterable[Image], gpu: Capability) -> Image | None:
    """The image that the driver prefers: machine code over PTX, then the nearest and most specific."""
    return max(
        (image for image in images if loads_on(image, gpu)),
        key=lambda image: (
            image.kind == "sass",
            image.target.number,
            " fa".index(image.target.suffix or " "),
        ),
        default=None,
    )
