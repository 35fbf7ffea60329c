"""What surrounds a failure: the tools, flags and GPUs that the log mentions, and else this machine's."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from blackwell_build.arch import Capability
from blackwell_build.arch.releases import Version
from blackwell_build.explain.flags import Flags, listed_flags, nvcc_flags
from blackwell_build.explain.scan import Scan, Sighting
from blackwell_build.machine import Driver, Machine, Toolkit

Builder = Literal["torch", "pip", "cmake", "nvcc", "unknown"]

_RELEASE = r"(?P<value>\d{1,2}\.\d{1,2})"
_VERSION = r"(?P<value>\d{1,3}(?:\.\d{1,5}){1,2})"
_LIST = r"""["']?(?P<value>\d[\w.;+-]*(?:[ ;]\d{1,2}\.\d[\w+]*)*)"""
_ARCH_OPTION = r"-(?:arch|gpu-architecture)[= ](?:sm|compute)_\w+"
_FOUND_TOOLKIT = rf"Found CUDA(?:Toolkit)?: [^\n]*version \"{_VERSION}"

# RE2 patterns for each fact, the most trusted first.
_FACTS = {
    "nvcc": (
        rf"CUDA compiler identification is NVIDIA {_VERSION}",
        r"CUDACC_VER_MAJOR__=(?P<value>\d\d?\s+-D__CUDACC_VER_MINOR__=\d\d?)",
        rf"(?:cuda-|CUDA[\\/]v){_RELEASE}[\\/]+bin[\\/]+(?:nvcc|\.\.)",
        rf"Cuda compilation tools, release {_RELEASE}",
        rf"BuildCustomizations\\CUDA {_RELEASE}\.targets",
        _FOUND_TOOLKIT,
    ),
    "found_toolkit": (_FOUND_TOOLKIT,),
    "cmake": (rf"(?:cmake version|using CMake) {_VERSION}", rf"cmake-{_RELEASE}[\\/]Modules"),
    "msvc": (rf"MSVC {_VERSION}",),
    "driver": (rf"(?i)Driver Version *: {_VERSION}",),
    "driver_cuda": (rf"Driver Version: [\d.]+ +CUDA Version: {_RELEASE}",),
    "gpu": (r"(?i)Device \d+: [^\n]*compute capability (?P<value>[1-9]\d?\.\d)",),
    "gencode": (r"(?P<value>arch=compute_\w+,\W?code=[\w\[\],\"\\]+)",),
    # ptxas and nvlink take -arch too, where it is no shorthand.
    "shorthand": (rf'(?:nvcc(?:\.exe)?"? |FLAGS ?[=:])[^\n]*?(?P<value>{_ARCH_OPTION})',),
    "native": (r"-arch=native|ARCHITECTURES=native",),
    "jobs": (r"(?:MAX_JOBS=|PARALLEL_LEVEL=|--parallel | -j ?)(?P<value>[1-9]\d{0,2})\b",),
    "list": (
        rf"(?:CUDA_ARCHITECTURES(?::STRING)?|CUDAARCHS|TORCH_CUDA_ARCH_LIST)(?:=|: ){_LIST}",
        rf"Using CUDA architectures: {_LIST}",
    ),
    "build_folder": (r"Build files have been written to: (?P<value>(?:/|[A-Z]:/)[^\n]*)",),
    "lto": (r"[ \"]-dlto|code=\[?lto_|INTERPROCEDURAL_OPTIMIZATION|nvlink (?:fatal|error)",),
    "native_failed": (r"Cannot find valid GPU for",),
    "conforming_preprocessor": (r"nvcc[^\n]*[/-]Zc:preprocessor",),
    "int8": (r"(?i)int8|CUDA_R_8I|igemm|_int_mm|8[- ]?bit",),
    "triton": (r"triton[\\/.](?:backends|runtime|compiler)|Triton PTX",),
    "wsl": (r"/usr/lib/wsl|microsoft-standard-WSL|/mnt/c/",),
    "torch": (r"torch[\\/]utils[\\/]cpp_extension|-DTORCH_EXTENSION_NAME|TORCH_CUDA_ARCH_LIST",),
    "pip": (r"(?i)building (?:wheel|editable) for|Failed to build `|subprocess-exited-with-error",),
    "cmake_build": (r"CMake(?:Files| Error|Lists)|CMAKE_CUDA|Building CUDA object|compiler identification",),
}
PATTERNS = [pattern for patterns in _FACTS.values() for pattern in patterns]

_BUILDERS: dict[str, Builder] = {"torch": "torch", "pip": "pip", "cmake_build": "cmake"}


@dataclass(frozen=True)
class Setting:
    scan: Scan
    machine: Machine

    def mentions(self, fact: str) -> bool:
        return any(pattern in self.scan.sightings for pattern in _FACTS[fact])

    def _sightings(self, fact: str) -> Iterator[Sighting]:
        for pattern in _FACTS[fact]:
            yield from self.scan.sightings.get(pattern, ())

    def values(self, fact: str) -> list[str]:
        return [sighting.fields["value"] for sighting in self._sightings(fact)]

    def version_of(self, fact: str) -> Version | None:
        values = self.values(fact)
        return tuple(map(int, re.findall(r"\d+", values[0]))) if values else None

    @property
    def nvcc(self) -> Version | None:
        """The release of the nvcc in the log."""
        version = self.version_of("nvcc")
        return version and version[:2]

    def nvcc_that(self, fails: Callable[[Toolkit], bool]) -> Version | None:
        """The release in the log; else that of this machine's own nvcc, if it would fail the same way."""
        own = self.machine.toolkits[0] if self.machine.toolkits and self.machine.has_default_toolkit else None
        return self.nvcc or (own.version[:2] if own and own.version and fails(own) else None)

    @property
    def build_folder(self) -> str | None:
        folders = self.values("build_folder")
        return folders[-1] if folders and self.builder == "cmake" else None

    @property
    def driver(self) -> Driver | None:
        versions = self.values("driver")
        return Driver(versions[0], self.version_of("driver_cuda")) if versions else self.machine.host.driver

    @property
    def gpus(self) -> list[Capability]:
        found = [Capability.parse(value) for value in self.values("gpu")]
        here = [gpu.capability for gpu in self.machine.host.gpus if gpu.capability]
        return sorted(set(found or here))

    @property
    def builder(self) -> Builder:
        for fact, builder in _BUILDERS.items():
            if self.mentions(fact):
                return builder
        return "nvcc" if self.passed.images else "unknown"

    @cached_property
    def listed(self) -> Flags:
        """The last list that the build system was given."""
        lists = sorted(self._sightings("list"), key=lambda each: each.line_number)
        return listed_flags(lists[-1].fields["value"]) if lists else Flags()

    @cached_property
    def passed(self) -> Flags:
        return nvcc_flags(" ".join(self.values("gencode") + self.values("shorthand")))

    def flags_for(self, sighting: Sighting) -> Flags:
        """Those of the nearest command above the message, else those of the whole log."""
        for line in reversed(sighting.before.splitlines()):
            if re.search(r'nvcc(\.exe)?"? ', line) and (flags := nvcc_flags(line)).images:
                return flags
        return self.passed if self.passed.images else self.listed
