"""The toolkit is absent, incomplete, or mixed from several releases."""

from blackwell_build import shell
from blackwell_build.arch.releases import MISCOMPILES_SM120, parse_version
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Judge, Weight, rule
from blackwell_build.findings import Finding, error, warning


def _missing(case: Case) -> Finding:
    setting = case.setting
    message = (
        "The build found no nvcc. A driver alone does not bring one, and a toolkit is often not on PATH."
    )
    toolkit = fixes.installed_toolkit(setting, lambda _toolkit: True)
    fix = fixes.use_toolkit(setting, toolkit) if toolkit else fixes.install_toolkit(setting)
    return error("nvcc-missing", message, *fix)


def _not_found_by_cmake(case: Case) -> Finding | None:
    # Without "CMake Error" above it, the package was optional.
    return _missing(case) if "CMake Error" in case.sighting.before[-400:] else None


def _old_assembler(case: Case) -> Finding:
    versions = f"PTX {case['version']}, and its reader stops at {case['known']}"
    if "application ptx input" in case.sighting.lead and not case.setting.mentions("lto"):
        message = f"The driver is too old to compile this code: it is {versions}."
        return error("ptx-newer-than-driver", message, "Update the driver, or use a build for an older CUDA.")
    message = (
        f"The compiler's parts are of different releases: it wrote {versions}. "
        "pip mixes them unless all five of NVIDIA's wheels are named."
    )
    if case.setting.mentions("triton"):
        message = f"Triton and the ptxas that it calls are of different releases: it wrote {versions}."
        return error(
            "toolkit-version-skew", message, "Unset TRITON_PTXAS_PATH, or point it at a newer ptxas."
        )
    advice = "Install a matched set. Without wheels, take the other toolkit's ptxas off PATH."
    return error("toolkit-version-skew", message, advice, fixes.matched_wheels(case.setting))


def _mixed(what: str) -> Judge:
    def judge(case: Case) -> Finding:
        advice = "Take compiler, headers and libraries from one toolkit, and rebuild everything."
        return error("toolkit-version-skew", what, *fixes.rebuild(case.setting, advice))

    return judge


def _torch_differs(case: Case) -> Finding:
    wanted = case["torch_version"]
    message = (
        f"PyTorch was built with CUDA {wanted}, and its extensions need that major version, not "
        f"{case['version']}."
    )
    major = parse_version(wanted)[0]
    if match := fixes.installed_toolkit(case.setting, lambda toolkit: toolkit.version[0] == major):
        advice = f"Point PyTorch at CUDA {match.release}, which is installed:"
        return error("toolkit-version-skew", message, advice, shell.set_variable("CUDA_HOME", match.root))
    advice = (
        f"Install CUDA {wanted} and set CUDA_HOME to it, or install the PyTorch for CUDA {case['version']}."
    )
    return error("toolkit-version-skew", message, advice)


def _part_missing(case: Case) -> Finding:
    message = (
        "nvcc cannot find a part of its own: it is a link or a copy away from its toolkit, or parts are "
        "absent."
    )
    fix = fixes.rebuild(
        case.setting,
        "Call nvcc by its real path; with wheels, install all five.",
        first=fixes.matched_wheels(case.setting),
    )
    return error("toolkit-incomplete", message, *fix)


def _miscompiles(case: Case) -> Finding | None:
    gpus = [*case.setting.gpus, *(target.capability for target in case.flags.targets)]
    if parse_version(case["version"]) not in MISCOMPILES_SM120 or all(gpu.major != 12 for gpu in gpus):
        return None
    message = f"nvcc {case['version']} is reported to give wrong numbers on 12.x GPUs."
    return warning("toolkit-miscompiles", message, "Use 13.2.86 or newer.")


RULES = [
    rule(
        _miscompiles,
        "<CUDA compiler identification is NVIDIA |release 13.2, V>{version}",
        weight=Weight.WRONG_BUILD,
    ),
    rule(
        _missing,
        "No CMAKE_CUDA_COMPILER could be found",
        "The CMAKE_CUDA_COMPILER: {list} is not a full path",
        "Could not find <the |>compiler <set|specified> in <the |>environment variable CUDACXX",
        "Failed to find nvcc",
        "cannot find CUDA installation; provide its path",
        "Could not find nvcc and default cuda_home",
        "CUDA_HOME environment variable is not set",
    ),
    rule(
        _not_found_by_cmake,
        "Could not find <'|>nvcc<'|><,| executable>",
        "CUDA Toolkit not found",
        "Could NOT find CUDA<Toolkit|> (missing: "
        "<CUDAToolkit_INCLUDE|CUDA_TOOLKIT_ROOT|CUDA_NVCC|CUDAToolkit_BIN>",
        "Specify CUDA_TOOLKIT_ROOT_DIR",
    ),
    rule(
        _missing,
        "nvcc<.exe|>: <command not found|not found|No such file or directory>",
        "<command not found:|Command> <'|>nvcc<' not found|$>",
        "'nvcc<.exe|>' is not recognized as",
        "No such file or directory: ... <nvcc|nvcc.exe>'",
        "<Failed to execute|failed to find tool> 'nvcc'",
        weight=Weight.SYMPTOM,
    ),
    rule(_old_assembler, "Unsupported .version {version}; current version is '{known}'"),
    rule(
        _mixed(
            "The PTX is of an earlier release than its target or instruction: the compiler is older than "
            "ptxas."
        ),
        "PTX .version {version} does not support .target",
        "requires PTX ISA .version {version} or later",
    ),
    rule(
        _mixed("nvcc is reading the headers of another CUDA release."),
        "CUDA compiler and CUDA toolkit headers are incompatible",
        "The version of CUB in your include path is not compatible",
        "FindCUDA says CUDA version is",
        "Found two conflicting CUDA installs",
        "macro '__cudaLaunch' <passed|requires>",
    ),
    rule(
        _mixed("The code was compiled with one CUDA release, and meets the linker or a library of another."),
        "Input file '{name}' <newer than toolkit|ABI version>",
        "cannot be linked due to version mismatch",
        "<undefined reference to '|undefined symbol: |unresolved external symbol >cudaGetDeviceProperties_v2",
        "undefined symbol: __nvJitLink",
        "not defined in file <libcu|libnv>",
        "version 'libcud ... ' not found",
    ),
    rule(
        _mixed(
            "A quantised matrix kernel was launched with invalid settings. Most likely nvcc and libcudart "
            "are of different major versions, which lay out the device's properties differently."
        ),
        "CUDA error: invalid argument ...  ... <launch_mul_mat_q|mmq.cu>",
        "mmq_x_best=0",
    ),
    rule(
        _torch_differs,
        "The detected CUDA version ({version}) mismatches the version that was used to compile PyTorch "
        "({torch_version})",
        "use the same CUDA versions.', '{version}', '{torch_version}'",
    ),
    rule(_part_missing, "<cannot find libdevice for|libdevice not found at>", weight=Weight.SYMPTOM),
    rule(
        _part_missing,
        "<cicc|cudafe++|ptxas|fatbinary|nvlink>: <command not found|not found|No such file or directory>",
        "'<cicc|cudafe++|ptxas|fatbinary|nvlink>' is not recognized as",
        "Could not open input file ... link.stub",
        "elfLink linker library load error",
        "Path to libdevice library not specified",
    ),
]
