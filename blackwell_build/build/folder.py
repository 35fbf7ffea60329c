"""Readies a new or existing build folder for a CMake call."""

import shutil
from dataclasses import replace
from pathlib import Path

from blackwell_build import folders
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.build.cmake_cache import OWN_FOLDER, record_settings
from blackwell_build.build.configure import Call
from blackwell_build.build.files import write_atomically
from blackwell_build.build.read_back import ask_for_read_back
from blackwell_build.emit.cmake_variables import HOOK, HOOK_VARIABLE, bracketed
from blackwell_build.findings import Finding, info
from blackwell_build.resolve.plan import Plan

_HOOK_FILES = (HOOK, "AddToolchainFlags.cmake")
_HOST_COMPILER = "CMAKE_CUDA_HOST_COMPILER"


def prepare_folder(call: Call, plan: Plan) -> tuple[list[str], list[Finding]]:
    """Gives the command to run, and what it will replace."""
    project, cache = call.project, call.project.cache
    ask_for_read_back(project.build)
    assert plan.toolkit
    record_settings(project.build, call.variables, cmake_list(plan.images), plan.toolkit.nvcc)
    if HOOK_VARIABLE in call.variables:
        call = replace(call, variables=call.variables | {HOOK_VARIABLE: _copy_hook(project.build).as_posix()})

    wanted = project.preset.variables | project.arguments.variables | call.variables
    unset = [_HOST_COMPILER] if _HOST_COMPILER in cache.ours - wanted.keys() else []
    changed = cache.changed_compilers(wanted)
    if changed or unset:
        cache.forget_compilers()

    findings = []
    if "CMAKE_CUDA_COMPILER" in changed:
        unset += cache.toolkit_entries() + ["CMAKE_GENERATOR_TOOLSET"] * bool(call.toolset)
        if project.previous_nvcc not in (None, plan.toolkit.nvcc):
            message = f"The folder's toolkit, {project.previous_nvcc}, is replaced. Its options are kept."
            findings.append(info("build-folder-updated", message))
    earlier = cache.our_list or cache.values.get("CMAKE_CUDA_ARCHITECTURES")
    if earlier and earlier != cmake_list(plan.images):
        findings.append(info("build-folder-updated", f"The folder's list, {earlier}, is replaced."))

    arguments = call.arguments()
    if "CUDAToolkit_ROOT" not in project.preset.variables:
        root = call.variables["CUDAToolkit_ROOT"]
        arguments[arguments.index(f"-DCUDAToolkit_ROOT={root}")] = f"-C{_root_script(project.build, root)}"
    folders_named = ["-S", str(project.source), "-B", str(project.build)]
    return [
        str(call.cmake.path),
        *folders_named,
        *(f"-U{name}" for name in unset),
        *arguments,
    ], findings


def _root_script(build: Path, root: str) -> Path:
    """Given by -D, it would draw a warning from every project that never looks for the toolkit."""
    script = build / OWN_FOLDER / "ToolkitRoot.cmake"
    write_atomically(
        script,
        f'set(CUDAToolkit_ROOT {bracketed(root)} CACHE PATH "" FORCE)\n'.encode(errors="surrogateescape"),
    )
    return script


def _copy_hook(build: Path) -> Path:
    """The folder must go on working when this tool is gone. An unchanged copy keeps its time stamp."""
    for name in _HOOK_FILES:
        shutil.copy2(folders.bundled("cmake") / name, build / OWN_FOLDER / name)
    return build / OWN_FOLDER / HOOK
