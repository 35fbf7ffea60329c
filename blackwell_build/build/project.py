"""Everything that the user has already told CMake about one build."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from blackwell_build import folders
from blackwell_build.arch.releases import Version, parse_version
from blackwell_build.build.cmake_arguments import CMakeArguments, parse_arguments
from blackwell_build.build.cmake_cache import Cache
from blackwell_build.build.presets import Preset, load_preset
from blackwell_build.emit.cmake_variables import definitions
from blackwell_build.probe.asking import ask, read_text
from blackwell_build.probe.cmake import probe_cmake

_TOOL_SETTINGS = (
    "CMAKE_CUDA_COMPILER",
    "CMAKE_CUDA_HOST_COMPILER",
    "CMAKE_CUDA_ARCHITECTURES",
    "CMAKE_CUDA_FLAGS",
    "CUDAToolkit_ROOT",
)


@dataclass(frozen=True)
class Project:
    """`variables` are from this call's arguments, preset and scripts; `cache` is from earlier calls."""

    source: Path
    build: Path
    arguments: CMakeArguments
    preset: Preset
    cache: Cache
    variables: dict[str, str]

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, **self.preset.environment}

    @property
    def generator(self) -> str:
        chosen = self.arguments.options.get("-G") or self.preset.generator
        return (
            chosen or self.cache.values.get("CMAKE_GENERATOR") or self.environment.get("CMAKE_GENERATOR", "")
        )

    @property
    def standing_variables(self) -> dict[str, str]:
        """Those that steer the choice of tools, with the user's own that the folder remembers."""
        theirs = {"CMAKE_CUDA_HOST_COMPILER", "CMAKE_CUDA_FLAGS"} - self.cache.ours
        kept = {name: value for name, value in self.cache.values.items() if name in theirs}
        return kept | self.variables

    @property
    def previous_nvcc(self) -> Path | None:
        return Path(self.cache.nvcc) if self.cache.nvcc else None

    @property
    def oldest_cmake(self) -> Version:
        listing = read_text(self.source / "CMakeLists.txt")
        required = re.search(r"(?im)^\s*cmake_minimum_required\s*\(\s*VERSION\s+\"?(\d+(?:\.\d+)*)", listing)
        return parse_version(required[1]) if required else ()


def open_project(
    source: Path | None, build: Path | None, words: Sequence[str], cmake: Path | None
) -> Project:
    arguments = parse_arguments(words)
    source = Path(os.path.abspath(source or arguments.options.get("-S", ".")))  # noqa: PTH100 (keeps links)
    name = arguments.options.get("--preset")
    preset = load_preset(source, name) if name else Preset()
    build = Path(os.path.abspath(build or arguments.options.get("-B") or preset.build or "build"))  # noqa: PTH100
    # CMake empties the folder's cache for --fresh, so nothing in it counts.
    cache = Cache(Path(os.devnull) if "--fresh" in arguments.words else build)

    variables = preset.variables | arguments.variables
    scripts = [Path(script).absolute() for script in arguments.cache_scripts]
    every_setting = {**os.environ, **preset.environment, **cache.values, **variables}
    if toolchain := every_setting.get("CMAKE_TOOLCHAIN_FILE"):
        scripts += [
            path for path in (build / toolchain, source / toolchain, Path(toolchain)) if path.is_file()
        ][:1]
    if scripts:
        variables |= _set_by_scripts(scripts, variables, cmake, preset)
    return Project(source, build, arguments, preset, cache, variables)


def _set_by_scripts(
    scripts: Sequence[Path], variables: dict[str, str], cmake: Path | None, preset: Preset
) -> dict[str, str]:
    """Nothing if a script cannot run by itself; reading back then shows what it did."""
    environment = {**os.environ, **preset.environment}
    found = probe_cmake(cmake, environment)
    if not found:
        return {}
    question = {
        "BLACKWELL_BUILD_FILES": ";".join(script.absolute().as_posix() for script in scripts),
        "BLACKWELL_BUILD_NAMES": ";".join(_TOOL_SETTINGS),
    }
    printer = folders.bundled("cmake") / "PrintSettings.cmake"
    answer = ask(found.path, *definitions(variables | question), "-P", printer, environment=environment)
    return dict(re.findall(r"^blackwell-build: (\w+)=([^\r\n]+)", answer.text, re.MULTILINE))
