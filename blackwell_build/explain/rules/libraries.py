"""A header or a library of CUDA is not where the compiler, the linker or the loader looks."""

import re

from blackwell_build import shell
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, rule
from blackwell_build.explain.rules.too_old import too_old
from blackwell_build.findings import Finding, error

_NEW_HEADERS = {"cuda_fp4.h": (12, 8), "cuda_fp6.h": (12, 8), "cuda_fp8.h": (11, 8), "cuda_bf16.h": (11, 0)}
_CORE_HEADER = re.compile(r"cuda(_runtime(_api)?|_fp16|_fp[468]|_bf16)?\.h")
_CCCL_HEADER = re.compile(r"(nv|cub|thrust|cuda|crt)/.*")
# Parts that come apart from the compiler, by the names of the extras of NVIDIA's cuda-toolkit wheel.
_EXTRAS = (
    "cublas",
    "cufft",
    "curand",
    "cusolver",
    "cusparse",
    "cupti",
    "nvrtc",
    "nvjitlink",
    "nvtx",
    "cudart",
)
_OWN_WHEELS = ("cudnn", "nccl", "cusparselt", "nvshmem")


def _part(name: str) -> str | None:
    stem = name.lower().removeprefix("lib").replace("nvtoolsext", "nvtx")
    stem = "cudart" if stem.startswith(("cudadevrt", "culibos")) else stem
    return next((part for part in (*_OWN_WHEELS, *_EXTRAS) if stem.startswith(part)), None)


def _install(case: Case, part: str, major: int | None = None) -> str:
    nvcc = case.setting.nvcc
    major = major or (nvcc[0] if nvcc else 13)
    if part in _OWN_WHEELS:
        return shell.command("pip", "install", f"nvidia-{part}-cu{major}")
    release = f"{major}.{nvcc[1]}" if nvcc and nvcc[0] == major else str(major)
    return shell.command("pip", "install", f"cuda-toolkit[{part}]=={release}.*")


def _header_missing(case: Case) -> Finding | None:
    setting, header = case.setting, case["cuda_name"]
    if "no directories in search list" in case.sighting.trail and _CORE_HEADER.fullmatch(header):
        message = "NVRTC searches no folder for the toolkit's headers unless it is told one."
        return error("toolkit-incomplete", message, "Give it the toolkit's include folder with `-I`.")
    since = _NEW_HEADERS.get(header)
    if since and (setting.nvcc < since if setting.nvcc else since >= (11, 8)):
        return too_old(setting, header, since)
    if _CORE_HEADER.fullmatch(header):
        if "<command-line>" in case.sighting.lead or "<built-in>" in case.sighting.lead:
            message = (
                "nvcc cannot find its own headers: it was called through a symbolic link, or they are absent."
            )
            return error(
                "toolkit-incomplete", message, *fixes.rebuild(setting, "Call nvcc by its real path.")
            )
        message = (
            f"{header} is not on the include path. Either no toolkit is installed, or this file is compiled "
            "without it."
        )
        advice = (
            "Add the toolkit's include folder; in CMake, link the target to CUDA::cudart. To find the "
            "toolkit:"
        )
        return error("toolkit-incomplete", message, advice, fixes.ours("detect"))
    if _CCCL_HEADER.fullmatch(header):
        message = (
            "A header of the toolkit is missing. NVIDIA's compiler wheel leaves out the cccl and crt "
            "headers; and CUDA 13 keeps the former in include/cccl, where only nvcc looks by itself."
        )
        return error(
            "toolkit-incomplete", message, "With wheels, install all five:", fixes.matched_wheels(setting)
        )
    if part := _part(header):
        advice = f"Install {part}'s development files for your toolkit. If that came from NVIDIA's wheels:"
        return error(
            "toolkit-incomplete", f"The headers of {part} are missing.", advice, _install(case, part)
        )
    return None


def _not_linked(case: Case) -> Finding | None:
    setting, name = case.setting, case["cuda_name"]
    if re.fullmatch(r"(lib)?(cuda(_driver)?|nvidia-ml)(\.so[.\d]*|\.lib)?", name):
        return _driver_not_linked(case)
    part = _part(name)
    if not part:
        return None
    if part == "cudart":
        message = (
            "The CUDA runtime library is not where the build looks. NVIDIA's wheels keep it in lib, not "
            "lib64, and have no unversioned libcudart.so; any other toolkit's library folder is missing "
            "from the path."
        )
        return error(
            "cuda-library-not-found",
            message,
            *fixes.rebuild(setting, "Let blackwell-build lay out the paths."),
        )
    advice = (
        f"Install {part}'s development package from where your toolkit came. If that was NVIDIA's wheels:"
    )
    return error(
        "cuda-library-not-found",
        f"The build cannot find the {part} library to link with.",
        advice,
        _install(case, part),
    )


def _driver_not_linked(case: Case) -> Finding:
    message = "The link needs the driver's library, which is absent without a driver, as in `docker build`."
    toolkit = fixes.installed_toolkit(
        case.setting, lambda toolkit: bool(toolkit.library_dir and not toolkit.from_wheels)
    )
    stubs = (
        toolkit.library_dir / "stubs" if toolkit and toolkit.library_dir else "/usr/local/cuda/lib64/stubs"
    )
    if case["cuda_name"] == "cuda_driver":
        advice = "Install the toolkit's stub of it (the package cuda-driver-dev). For wheels, this makes one:"
        return error("cuda-library-not-found", message, *fixes.rebuild(case.setting, advice))
    if case["cuda_name"].endswith(".so.1"):
        flag = "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined"
        advice = "Let the driver's functions stay undefined until the program runs. With CMake:"
        return error("cuda-library-not-found", message, advice, fixes.reconfigure(case.setting, flag))
    advice = "Link against the toolkit's stub, and keep that off LD_LIBRARY_PATH:"
    return error("cuda-library-not-found", message, advice, shell.set_variable("LIBRARY_PATH", stubs))


def _runtime_not_named(case: Case) -> Finding:
    message = "CUDA code was linked without the CUDA runtime, or with that of an older release."
    advice = (
        "Link with nvcc, or put `-lcudart` from the same toolkit after the objects; in CMake, link "
        "CUDA::cudart."
    )
    return error("cuda-library-not-found", message, advice)


def _not_loaded(case: Case) -> Finding | None:
    name = re.split(r"[\\/]", case["cuda_name"])[-1].rstrip(".")
    if re.match(r"libcuda\.so|libnvidia-ml\.so|nvcuda\.dll", name):
        message = (
            "The driver's library cannot be loaded: there is no NVIDIA driver, or the container was not "
            "given it."
        )
        advice = "Install the driver, or start the container with `--gpus all`. To check:"
        return error("cuda-library-not-found", message, advice, fixes.ours("detect"))
    part = _part(name)
    if not part:
        return None
    message = f"The program needs {name}, and the loader cannot find it. Another major version will not do."
    version = re.search(r"(?:\.so\.|64_)(1[1-9])", name)
    # Only these libraries are numbered as the toolkit is.
    major = (
        int(version[1]) if version and part in ("cudart", "cublas", "nvrtc", "nvjitlink", "cupti") else None
    )
    search_path = "PATH" if name.endswith(".dll") else "LD_LIBRARY_PATH"
    toolkit = fixes.installed_toolkit(case.setting, lambda toolkit: toolkit.version[0] == major)
    if part == "cudart" and toolkit and toolkit.library_dir and search_path != "PATH":
        advice = f"Show the loader CUDA {toolkit.release}, which is installed:"
        return error(
            "cuda-library-not-found", message, advice, shell.set_variable(search_path, toolkit.library_dir)
        )
    advice = f"Add its folder to {search_path}. If it is nowhere on this machine, NVIDIA's wheel has it:"
    return error("cuda-library-not-found", message, advice, _install(case, part, major))


RULES = [
    rule(
        _header_missing,
        "error: {cuda_name}: No such file or directory",
        "'{cuda_name}' file not found",
        "<Cannot open include file:|cannot open source file|could not open source file> '{cuda_name}'",
    ),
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
