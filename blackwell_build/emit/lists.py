"""The list of architectures as each build system reads it."""

from collections.abc import Callable, Sequence

from blackwell_build.arch import Image, Kind, Target
from blackwell_build.arch.spelling import cmake_list

Images = Sequence[Image]


def _targets(images: Images, kind: Kind | None = None) -> list[Target]:
    return sorted({image.target for image in images if kind in (None, image.kind)})


def _dotted(target: Target) -> str:
    return f"{target.capability}{target.suffix}"


def _code(image: Image) -> str:
    return f"{'sm' if image.kind == 'sass' else 'compute'}_{image.target}"


def _gencode(image: Image) -> str:
    return f"arch=compute_{image.target},code={_code(image)}"


def _torch(images: Images) -> str:
    with_ptx = _targets(images, "ptx")
    return ";".join(_dotted(target) + "+PTX" * (target in with_ptx) for target in _targets(images))


def _opencv(images: Images) -> str:
    machine_code, ptx = (",".join(map(_dotted, _targets(images, kind))) for kind in ("sass", "ptx"))
    return f"-DCUDA_ARCH_BIN={machine_code} -DCUDA_ARCH_PTX={ptx}"


SPELLINGS: dict[str, Callable[[Images], str]] = {
    "cmake": cmake_list,
    "nvcc": lambda images: " ".join(f"-gencode={_gencode(image)}" for image in images),
    "torch": _torch,
    "vllm": _torch,
    "cutlass": lambda images: ";".join(map(str, _targets(images))),
    "flashinfer": lambda images: " ".join(map(_dotted, _targets(images))),
    "bazel": lambda images: ";".join(f"compute_{image.target}:{_code(image)}" for image in images),
    "cupy": lambda images: ";".join(map(_gencode, images)),
    "meson": _torch,
    "opencv": _opencv,
    "candle": lambda images: ",".join(map(str, _targets(images))),
}
