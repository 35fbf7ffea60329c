"""CMake refuses the architectures, or cannot drive the toolkit."""

import re

from blackwell_build.arch.releases import dotted
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, rule
from blackwell_build.explain.rules.native import native_failed
from blackwell_build.explain.rules.spelling import misspelled
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error
from blackwell_build.resolve.cmake import INSTALL_CMAKE

_WELL_FORMED = re.compile(r"(?:[1-9]\d{1,2}[af]?(?:-real|-virtual)?(?:;|$))+")
_FIRST_WITH_NATIVE = (3, 24)


def _this_cmake(setting: Setting) -> str:
    version = setting.version_of("cmake")
    return f"CMake {dotted(version)}" if version else "This CMake"


def _list_refused(case: Case) -> Finding:
    setting, listed = case.setting, case["list"]
    if "No CUDA devices" in listed:
        return native_failed(case)
    if not _WELL_FORMED.fullmatch(listed) or not re.search(r"\d[af]", listed):
        return misspelled(setting, listed, "CMake takes entries like 120a-real, with `;` between them.")
    suffix, since = ("f", "3.31.8 or 4.0.2") if "f" in listed else ("a", "3.25")
    message = (
        f"The list is right, but {_this_cmake(setting)} refuses the suffix `{suffix}`; {since} takes it."
    )
    advice = "Upgrade CMake, or let blackwell-build get the same code out of this one."
    return error("cmake-too-old", message, *fixes.rebuild(setting, advice, "--arch", listed))


def word_taken_for_target(setting: Setting, word: str) -> Finding:
    """nvcc was given `compute_` with no number, or with `native` or `all` in its place."""
    own = setting.machine.cmake
    version = setting.version_of("cmake") or (own and own.version)
    fix = fixes.build_for_own_gpu(setting, "List the architectures.")
    old_cmake = f"predates `native` and `all`, which need {dotted(_FIRST_WITH_NATIVE)}"
    script = f"the build put `{word}` in its place" if word else "a script's GPU query came back empty"
    if setting.builder in ("nvcc", "torch") or (version and version >= _FIRST_WITH_NATIVE):
        return error("arch-invalid", f"The target has no number: {script}.", *fix)
    cause = f"CMake {dotted(version)} {old_cmake}" if version else f"Either CMake {old_cmake}, or {script}"
    return error("cmake-too-old", f"The target has no number. {cause}.", *fix)


def _too_old(case: Case) -> Finding:
    wanted = f"the project wants {case['version']}" if case["version"] else "it lacks this CUDA dialect"
    return error("cmake-too-old", f"{_this_cmake(case.setting)} is too old: {wanted}.", *INSTALL_CMAKE)


def _no_toolset(case: Case) -> Finding:
    message = (
        "Visual Studio lacks CUDA's MSBuild files, as when it was installed after CUDA, or is Build Tools."
    )
    advice = "Use Ninja, which needs none. From an x64 Native Tools prompt, in a new build folder:"
    return error(
        "vs-no-cuda-toolset",
        message,
        advice,
        fixes.ours("configure", "-B", "build-ninja", "--", "-G", "Ninja"),
    )


def _no_list(case: Case) -> Finding:
    message = (
        "CMake has no CUDA architectures: the list is empty, or nvcc could not be asked for its default."
    )
    return error("arch-invalid", message, *fixes.build_for_own_gpu(case.setting, "List the architectures."))


RULES = [
    rule(_list_refused, "CMAKE_CUDA_ARCHITECTURES: {list} is not one of the following"),
    rule(
        _too_old,
        "CMake {version} or higher is required. You are running",
        "requires the language dialect 'CUDA{number}'",
    ),
    rule(
        _no_toolset,
        "No CUDA toolset found",
        "The CUDA Toolkit ... directory '' does not exist",
        "The imported project ... BuildCustomizations\\\\CUDA ... was not found",
    ),
    rule(
        _no_list,
        "CUDA_ARCHITECTURES is empty for target '{name}'. ... CMake Generate step failed",
        "CMAKE_CUDA_ARCHITECTURES must be <non-empty|valid> if set",
        weight=Weight.SYMPTOM,
    ),
]
