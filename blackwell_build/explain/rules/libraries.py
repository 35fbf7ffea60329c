"""The linker or the loader cannot find one of CUDA's libraries."""

import re
from functools import partial

from blackwell_build import shell
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, rule
from blackwell_build.explain.rules.parts import NUMBERED_AS_TOOLKIT, install_part, part_of, wheel_command
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error

_DRIVERS_OWN = re.compile(r"(lib|nv)?(cuda(_driver)?|nvidia-ml)(\.so[.\d]*|\.lib|\.dll)?")
_not_found = partial(error, "cuda-library-not-found")


def _file_name(case: Case) -> str:
    return re.split(r"[\\/]", case["cuda_name"])[-1].rstrip(".")


def _not_linked(case: Case) -> Finding | None:
    setting, name = case.setting, _file_name(case)
    if _DRIVERS_OWN.fullmatch(name):
        message = (
            "The link needs the driver's library, which is absent without a driver, as in `docker build`."
        )
        return _not_found(message, *_link_without_driver(setting, name))
    part = part_of(name)
    if part == "cudart":
        message = (
            "The CUDA runtime library is not where the build looks. Either the toolkit is NVIDIA's wheels, "
            "which have no lib64 and no unversioned libcudart.so, or its library folder is not on the path."
        )
        return _not_found(message, *fixes.rebuild(setting, "Let blackwell-build lay out the paths."))
    return (
        _not_found(f"The build cannot find {part} to link with.", *install_part(setting, part))
        if part
        else None
    )


def _link_without_driver(setting: Setting, name: str) -> fixes.Fix:
    if name == "cuda_driver":
        advice = "Install the toolkit's stub of it, the package cuda-driver-dev. For wheels, this makes one."
        return fixes.rebuild(setting, advice)
    if name.endswith(".so.1"):
        advice = "Let the driver's functions stay undefined until the program runs. With CMake:"
        return [advice, fixes.reconfigure(setting, "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined")]
    toolkit = fixes.installed_toolkit(setting, lambda toolkit: not toolkit.from_wheels)
    folder = (toolkit and toolkit.library_dir) or "/usr/local/cuda/lib64"
    advice = "Link against the toolkit's stub, and keep that off LD_LIBRARY_PATH:"
    return [advice, shell.set_variable("LIBRARY_PATH", f"{folder}/stubs")]


def _runtime_not_named(_case: Case) -> Finding:
    message = "CUDA code was linked either without the CUDA runtime, or with that of an older release."
    return _not_found(message, "Link with nvcc, or with its own `-lcudart`; in CMake, link CUDA::cudart.")


def _not_loaded(case: Case) -> Finding | None:
    name = _file_name(case)
    if _DRIVERS_OWN.fullmatch(name):
        message = (
            "The driver's library is absent: there is no NVIDIA driver, or the container was not given it."
        )
        advice = "Install the driver, or start the container with `--gpus all`. To check:"
        return _not_found(message, advice, fixes.ours("detect"))
    part = part_of(name)
    if not part:
        return None
    message = f"The program needs {name}, and the loader cannot find it. Another major version will not do."
    numbered = re.search(r"(?:\.so\.|64_)(1[1-9])", name)
    major = int(numbered[1]) if numbered and part in NUMBERED_AS_TOOLKIT else None
    search_path = "PATH" if name.endswith(".dll") else "LD_LIBRARY_PATH"
    advice = f"Add its folder to {search_path}."
    toolkit = fixes.installed_toolkit(case.setting, lambda toolkit: toolkit.version[0] == major)
    if part == "cudart" and search_path != "PATH" and toolkit and toolkit.library_dir:
        command = shell.set_variable(search_path, toolkit.library_dir)
        return _not_found(message, f"{advice} CUDA {toolkit.release} is installed, and has it:", command)
    command = wheel_command(case.setting, part, major)
    return _not_found(message, f"{advice} If it is nowhere on this machine, NVIDIA's wheel has it:", command)


RULES = [
    rule(
        _not_linked,
        "<cannot find|unable to find library> -l{cuda_name}",
        "<LNK1104: cannot open file|LNK1181: cannot open input file> '{cuda_name}'",
        "links to: CUDA::{cuda_name} but the target was not found",
        "links to target 'CUDA::{cuda_name}' but the target was not found",
        "Could NOT find CUDA<Toolkit|> (missing: CUDA_{cuda_name})",
    ),
    rule(_not_linked, "warning: {cuda_name}, needed by ...  ... undefined reference to"),
    rule(
        _runtime_not_named,
        "<undefined reference to '|unresolved external symbol |undefined symbol: >"
        "<__cudaRegisterF|__cudaLaunchK|__cudaP|cudaMalloc|cudaFree|cudaMemcpy|cudaLaunchKernel|cudaGetDevice>",
        weight=Weight.SYMPTOM,
    ),
    rule(
        _not_loaded,
        "<error while loading shared libraries|Error>: {cuda_name}: cannot open shared object file",
    ),
    rule(
        _not_loaded,
        "{cuda_name}: cannot open shared object file",
        "<Could not load library|Could not locate|cannot proceed because> {cuda_name}",
        "{cuda_name} not found in the system path",
        "error: failed to open {cuda_name}",
        "Library {cuda_name} is not found or cannot be loaded",
        "<Could not find module|Could not load dynamic library> '{cuda_name}'",
        weight=Weight.SYMPTOM,
    ),
]
