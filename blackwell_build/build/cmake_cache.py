"""An existing build folder, and how to change its compiler without losing its options."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from blackwell_build.build.files import write_atomically
from blackwell_build.probe.asking import read_text

# What CMake, FindCUDAToolkit and FindCUDA remember of a toolkit. Users' own CUDA_* options do not match.
_FOUND_IN_TOOLKIT = re.compile(
    r"CMAKE_CUDA_COMPILER|(_cmake_|FIND_PACKAGE_MESSAGE_DETAILS_)?CUDAToolkit(_\w+)?"
    r"|CUDA_(CUDART|NVCC_EXECUTABLE|TOOLKIT_(INCLUDE|(ROOT|TARGET)_DIR(_INTERNAL)?)|VERSION)"
)
_FOUND_LIBRARY = re.compile(r"CUDA_\w+_LIBRARY")
_COMPILER = re.compile(r"CMAKE_\w+_COMPILER")
OWN_FOLDER = "blackwell-build"
_RECORD = f"{OWN_FOLDER}/settings.json"


def record_settings(build: Path, variables: Mapping[str, str], architectures: str, nvcc: Path) -> None:
    (build / OWN_FOLDER).mkdir(exist_ok=True)
    record = {"variables": dict(variables), "architectures": architectures, "nvcc": str(nvcc)}
    write_atomically(build / _RECORD, json.dumps(record, indent=2).encode())


class Cache:
    """`ours` are the variables that still hold what `configure` set; `our_list` is its whole list."""

    def __init__(self, build: Path) -> None:
        self._build = build
        entries = re.findall(
            r"^([^#/\n:]+):([A-Z]+)=(.*)$", read_text(build / "CMakeCache.txt"), re.MULTILINE
        )
        self.values: dict[str, str] = {name: value for name, _, value in entries}
        self._types: dict[str, str] = {name: kind for name, kind, _ in entries}
        self.ours: set[str] = set()
        self.our_list = ""
        self.nvcc = self.values.get("CMAKE_CUDA_COMPILER", "")
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            record = json.loads(read_text(build / _RECORD))
            self.ours = {
                name for name, value in record["variables"].items() if self.values.get(name) == value
            }
            self.our_list = str(record["architectures"]) if "CMAKE_CUDA_ARCHITECTURES" in self.ours else ""
            # The variable may name a link in a cache that has been cleared since.
            self.nvcc = str(record["nvcc"]) if "CMAKE_CUDA_COMPILER" in self.ours else self.nvcc

    def changed_compilers(self, variables: Mapping[str, str]) -> list[str]:
        """CMake answers a new compiler by wiping the cache, and ignores a new host compiler."""
        return [
            name
            for name, value in variables.items()
            if _COMPILER.fullmatch(name)
            and self.values
            and self.values.get(name, "") != (shutil.which(value) or value)
        ]

    def forget_compilers(self) -> None:
        """Makes CMake detect its compilers again, as in a new folder."""
        for detected in self._build.glob("CMakeFiles/[0-9]*.*/CMakeSystem.cmake"):
            shutil.rmtree(detected.parent)

    def toolkit_entries(self) -> list[str]:
        return [
            name
            for name, kind in self._types.items()
            if _FOUND_IN_TOOLKIT.fullmatch(name) or (kind == "FILEPATH" and _FOUND_LIBRARY.fullmatch(name))
        ]
