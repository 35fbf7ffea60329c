"""Builds the bundled kernels through CMake, as a user's project would be built."""

import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from blackwell_build import folders
from blackwell_build.build import kernel_cache
from blackwell_build.build.kernel_cache import Library
from blackwell_build.emit.cmake_variables import HOOK, cache_variables, definitions
from blackwell_build.emit.tools import Tools
from blackwell_build.kernel_families import InstructionCounts
from blackwell_build.machine import CMake
from blackwell_build.probe.asking import Background
from blackwell_build.probe.cmake import find_ninja
from blackwell_build.probe.resources import compile_jobs
from blackwell_build.processes import child_process
from blackwell_build.resolve.consumers import cmake_suffixes
from blackwell_build.resolve.plan import Plan

# What is being done, and the fraction of the whole that is done.
OnProgress = Callable[[str, float], None]

_LIBRARY = "blackwell_kernels.dll" if sys.platform == "win32" else "libblackwell_kernels.so"
_VARIABLES_THAT_CHANGE_CODE = (
    *("CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "PTXAS_FLAGS", "CUDAFE_FLAGS", "LDFLAGS"),
    *("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "INCLUDE", "LIB", "CMAKE_TOOLCHAIN_FILE"),
)
_CONFIGURED, _COMPILED = 0.2, 0.95
TIME_LIMIT = 900.0


class BuildFailed(Exception):
    def __init__(self, log: bytes) -> None:
        super().__init__("the kernels did not build")
        self.log = log


def build_kernels(
    plan: Plan, tools: Tools, cmake: CMake, families: Sequence[str], progress: OnProgress
) -> Library:
    takes_f = "f" in cmake_suffixes(cmake.version)
    variables = cache_variables(plan.images, tools, takes_f, folders.bundled("cmake") / HOOK)
    variables |= {"BLACKWELL_BUILD_KERNELS": ";".join(families), "CMAKE_BUILD_TYPE": "Release"}
    environment = {**os.environ, **tools.environment}
    key = _key(plan, cmake, variables, environment)
    if cached := kernel_cache.look_up(key):
        return cached
    progress("Configuring", 0)
    with kernel_cache.sole_use():
        if built_meanwhile := kernel_cache.look_up(key):
            return built_meanwhile
        with kernel_cache.draft_folder() as draft:
            library = _compile(cmake, variables, environment, draft, progress)
            progress("Disassembling", _COMPILED)
            return kernel_cache.store(key, draft, library, _instructions(library, families, tools))


def _compile(
    cmake: CMake, variables: dict[str, str], environment: dict[str, str], draft: Path, progress: OnProgress
) -> Path:
    if ninja := find_ninja():
        variables = variables | {"CMAKE_GENERATOR": "Ninja", "CMAKE_MAKE_PROGRAM": ninja.as_posix()}
    environment = environment | {"NINJA_STATUS": "[%f/%t] ", "LC_ALL": "C"}
    build = draft / "build"
    _run(
        [cmake.path, "-S", folders.bundled("kernels"), "-B", build, *definitions(variables)],
        environment,
        progress,
    )
    progress("Compiling", _CONFIGURED)
    _run([cmake.path, "--build", build, "--parallel", str(compile_jobs())], environment, progress)
    return build / _LIBRARY


def _instructions(library: Path, families: Sequence[str], tools: Tools) -> InstructionCounts:
    """Families share instructions, so each is judged by the kernels in its own namespace."""
    from blackwell_build.binary.disassembly import instructions

    found = instructions(library, families, toolkit_bin=tools.root / "bin")
    return {
        family: {str(target): dict(counts) for target, counts in targets.items()}
        for family, targets in found.items()
    }


def _run(command: Sequence[str | Path], environment: Mapping[str, str], progress: OnProgress) -> None:
    log: list[bytes] = []

    def follow(child: subprocess.Popen[bytes]) -> int:
        for line in child.stdout or ():
            log.append(line)
            if step := re.match(rb"\[(\d+)/(\d+)\] ", line):
                progress("Compiling", _CONFIGURED + (_COMPILED - _CONFIGURED) * int(step[1]) / int(step[2]))
        return child.wait()

    with child_process(command, environment) as child:
        try:
            failed = Background(lambda: follow(child)).result(TIME_LIMIT)
        except TimeoutError:
            raise BuildFailed(f"error: the compiler was stopped after {TIME_LIMIT:g} s\n".encode()) from None
    if failed:
        raise BuildFailed(b"".join(log))


def _key(plan: Plan, cmake: CMake, variables: Mapping[str, str], environment: Mapping[str, str]) -> str:
    """Programs count by size and time, so that a toolkit upgraded in place is a new toolkit."""
    toolkit, compiler = plan.toolkit, plan.compiler
    assert toolkit
    programs = [toolkit.nvcc, *toolkit.root.glob("bin/ptxas*"), *toolkit.root.glob("nvvm/bin/cicc*")]
    programs += [compiler.path] if compiler else []
    programs += [*toolkit.library_dir.glob("*cudart_static*")] if toolkit.library_dir else []
    programs += [Path(name) for name in [environment.get("CMAKE_TOOLCHAIN_FILE", "")] if Path(name).is_file()]
    stamps = [(str(program), program.stat().st_size, program.stat().st_mtime_ns) for program in programs]
    flags = [environment.get(name) for name in _VARIABLES_THAT_CHANGE_CODE]
    digest = hashlib.sha256(ascii((toolkit.version, cmake.version, variables, stamps, flags)).encode())
    for folder in map(folders.bundled, ("kernels", "cmake")):
        for source in sorted(filter(Path.is_file, folder.rglob("*"))):
            content = source.read_bytes()
            digest.update(f"{source.relative_to(folder)} {len(content)}".encode() + content)
    return digest.hexdigest()[:24]
