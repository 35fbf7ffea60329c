"""A plan as CMake cache variables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from blackwell_build.arch import Image, sass
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.emit.tools import Tools

HOOK = "ProjectHook.cmake"
HOOK_VARIABLE = "CMAKE_PROJECT_INCLUDE_BEFORE"
_USERS_HOOK = "BLACKWELL_BUILD_USER_INCLUDE"


def toolchain_variables(tools: Tools) -> dict[str, str]:
    # Either of the first two alone lets CMake mix in another toolkit.
    paths = {
        "CMAKE_CUDA_COMPILER": tools.nvcc,
        "CUDAToolkit_ROOT": tools.root,
        "CMAKE_CUDA_HOST_COMPILER": tools.host_compiler,
    }
    return {name: path.as_posix() for name, path in paths.items() if path}


def cache_variables(
    images: Sequence[Image], tools: Tools, cmake_takes_f: bool, hook: Path, present: Mapping[str, str] = {}
) -> dict[str, str]:
    """`present` are the variables that the build has already. The hook is named only if it has work."""
    listed = images if cmake_takes_f else _without_family_targets(images)
    variables = {"CMAKE_CUDA_ARCHITECTURES": cmake_list(listed), **toolchain_variables(tools)}
    hook_settings = {
        "BLACKWELL_BUILD_LISTED": "" if listed == images else cmake_list(listed),
        "BLACKWELL_BUILD_LINKER_FLAGS": ";".join(tools.linker_flags),
        "BLACKWELL_BUILD_CUDA_FLAGS": ";".join(tools.cuda_flags),
    }
    present_hook = present.get(HOOK_VARIABLE, "")
    if any(hook_settings.values()) or present_hook.endswith(HOOK):
        variables |= {"BLACKWELL_BUILD_ARCHITECTURES": cmake_list(images), HOOK_VARIABLE: hook.as_posix()}
        variables |= {name: value for name, value in hook_settings.items() if value or name in present}
        if present_hook and not present_hook.endswith(HOOK):
            variables[_USERS_HOOK] = present_hook
    return variables


def _without_family_targets(images: Sequence[Image]) -> Sequence[Image]:
    """The hook adds the rest to each target. CMake insists on at least one entry meanwhile."""
    accepted = [image for image in images if image.target.suffix != "f"]
    return images if len(accepted) == len(images) else accepted or [sass(images[0].target.number, "a")]


def bracketed(text: str) -> str:
    """A CMake argument that is taken literally."""
    fence = "=" * (text.count("=") + 1)
    return f"[{fence}[{text}]{fence}]"


def definitions(variables: Mapping[str, str]) -> list[str]:
    return [f"-D{name}={value}" for name, value in variables.items()]
