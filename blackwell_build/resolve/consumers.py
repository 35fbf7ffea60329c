"""What each build system can be told."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from blackwell_build.arch import Image, Target
from blackwell_build.arch.releases import Version, dotted
from blackwell_build.machine import Machine


@dataclass(frozen=True)
class Consumer:
    """`ptx` is when it builds PTX: as asked, only beside that target's machine code, never or always.

    `lacks` are GPUs that some of its releases refuse, and so are never added unasked. `drops` are targets
    that it silently leaves out under a given toolkit.
    """

    name: str
    suffixes: str = "af"
    ptx: Literal["as asked", "with sass", "never", "always"] = "as asked"
    lacks: frozenset[int] = frozenset()
    takes_a_ptx: bool = True
    drops: tuple[tuple[Target, Version], ...] = ()
    one_gpu: bool = False
    is_cmake: bool = False

    def can_spell(self, image: Image, beside: Collection[Image]) -> bool:
        if image.target.suffix not in ("", *self.suffixes):
            return False
        if image.kind == "ptx" and image.target.suffix == "a" and not self.takes_a_ptx:
            return False
        has_sass = Image(image.target, "sass") in beside
        return image.kind == "sass" or self.ptx == "as asked" or (self.ptx != "never" and has_sass)


ANYTHING = Consumer("nvcc")
UNKNOWN_CMAKE = Consumer("A build's own CMake", suffixes="a")
_NOT_IN_PYTORCH = frozenset({88, 101, 107})

CONSUMERS = {
    "nvcc": ANYTHING,
    "torch": Consumer("PyTorch", suffixes="a", ptx="with sass", lacks=_NOT_IN_PYTORCH),
    "vllm": Consumer("vLLM", suffixes="a", ptx="with sass", lacks=_NOT_IN_PYTORCH),
    "cutlass": Consumer("CUTLASS", ptx="always"),
    "flashinfer": Consumer("FlashInfer", ptx="never"),
    "bazel": Consumer("rules_cuda"),
    "cupy": Consumer("CuPy"),
    "meson": Consumer(
        "Meson",
        suffixes="a",
        ptx="with sass",
        lacks=frozenset({107}),
        takes_a_ptx=False,
        drops=((Target(120, "a"), (12, 8)),),
    ),
    "opencv": Consumer("OpenCV", suffixes=""),
    "candle": Consumer("candle", suffixes="", ptx="never", one_gpu=True),
}


def cmake_suffixes(version: Version) -> str:
    """CMake began to validate the list in 3.24, and learnt `a` in 3.25 and `f` in 3.31.8 and 4.0.2."""
    if version < (3, 24) or (3, 31, 8) <= version < (4,) or version >= (4, 0, 2):
        return "af"
    return "a" if version >= (3, 25) else ""


def consumer_for(spelling: str, machine: Machine) -> Consumer:
    if spelling != "cmake":
        return CONSUMERS[spelling]
    if not machine.cmake:
        return UNKNOWN_CMAKE
    version = machine.cmake.version
    return Consumer(f"CMake {dotted(version)}", cmake_suffixes(version), is_cmake=True)
