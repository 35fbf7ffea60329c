"""nvcc's host compiler, or the C library, does not suit the toolkit."""

from blackwell_build import shell
from blackwell_build.arch.releases import FIRST_AGREEING_WITH_GLIBC, dotted
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Weight, always, rule
from blackwell_build.findings import Finding, error
from blackwell_build.machine import CompilerFamily

_FIRST_OF_STUDIO = {"2017": (19, 10), "2019": (19, 20), "2022": (19, 30)}
_DRIVERS = {"gcc": "g++", "clang": "clang++"}


def _too_new(case: Case, family: CompilerFamily, newest: int) -> Finding:
    message = f"This toolkit takes {family} up to version {newest}, and the host compiler is newer."
    installed = [
        compiler
        for compiler in case.setting.machine.other_compilers
        if compiler.family == family and compiler.level <= newest
    ]
    if installed:
        best = max(installed, key=lambda compiler: compiler.version)
        advice, path = f"Use {best}, which is installed", str(best.path)
    else:
        path = f"{_DRIVERS[family]}-{newest}"
        advice = f"Install {path} or a newer toolkit. To use the former"
    variables = (shell.set_variable(name, path) for name in ("CUDAHOSTCXX", "NVCC_CCBIN"))
    return error(
        "host-compiler-too-new", message, f"{advice}, set these and build in a new folder:", *variables
    )


def _visual_studio(case: Case) -> Finding:
    span = f"{case['first_number']} to {case['last_number']}"
    own = case.setting.machine.compiler
    used = case.setting.version_of("msvc") or (own.version if own and own.family == "msvc" else None)
    if used and used < _FIRST_OF_STUDIO.get(case["first_number"], ()):
        message = f"This toolkit takes Visual Studio {span}, and MSVC {dotted(used[:2])} is older."
        return error("host-compiler-too-old", message, f"Install Visual Studio {case['last_number']}.")
    which = "is newer" if used else "is either newer, as is usual, or older"
    message = f"This toolkit takes Visual Studio {span}. The one in use {which}."
    advice = (
        f"Install the build tools of Visual Studio {case['last_number']}, or a newer toolkit (2026 needs "
        "CUDA 13.2). This shows what is installed:"
    )
    return error("host-compiler-too-new", message, advice, fixes.ours("detect"))


def _glibc(case: Case) -> Finding | None:
    function = case["function"]
    since = next(
        (version for name, version in FIRST_AGREEING_WITH_GLIBC.items() if function.startswith(name)), None
    )
    if not since:
        return None
    message = (
        f"glibc now declares `{function}`, and this toolkit declares it differently. gcc is not to blame."
    )
    if case.setting.nvcc and case.setting.nvcc >= since:
        since = (case.setting.nvcc[0], case.setting.nvcc[1] + 1)
    newer = fixes.installed_toolkit(
        case.setting, lambda toolkit: toolkit.version >= since and not toolkit.glibc_clashes
    )
    fix = fixes.use_toolkit(case.setting, newer) if newer else fixes.install_toolkit(case.setting, since)
    return error("glibc-header-clash", message, *fix)


def _traditional_preprocessor(case: Case) -> Finding:
    message = "From CUDA 13.2 on, the toolkit's headers need MSVC's conforming preprocessor."
    if case.setting.mentions("conforming_preprocessor"):
        advice = (
            "nvcc has the flag already, so this is a C++ file that includes CUDA's headers. Give it to cl "
            "too:"
        )
        return error(
            "msvc-traditional-preprocessor", message, advice, shell.set_variable("CL", "/Zc:preprocessor")
        )
    setting = shell.set_variable("NVCC_APPEND_FLAGS", "-Xcompiler=/Zc:preprocessor")
    return error(
        "msvc-traditional-preprocessor", message, "Have nvcc pass the flag on, and build again:", setting
    )


RULES = [
    rule(
        lambda case: _too_new(case, "gcc", int(case["number"])),
        "unsupported GNU version! gcc versions later than {number} are not supported",
    ),
    rule(
        lambda case: _too_new(case, "clang", int(case["number"]) - 1),
        "clang version must be less than {number} and",
    ),
    rule(
        _visual_studio,
        "unsupported Microsoft Visual Studio version! Only the versions between {first_number} and "
        "{last_number}",
    ),
    rule(
        always(
            "host-compiler-too-new",
            "The C++ compiler or its standard library is newer than this toolkit supports.",
            "Use an older compiler or a newer toolkit. This shows which of the installed ones fit:",
            "blackwell-build detect",
        ),
        "STL1002: Unexpected compiler version, expected CUDA",
        "The current installed version of ... is greater than the maximum required version by CUDA",
        "type_traits ... identifier "
        "'__<is_array|is_pointer|is_reference|is_const|builtin_is_virtual_base_of>' is undefined",
    ),
    rule(
        always(
            "host-compiler-missing",
            "nvcc needs MSVC's 64-bit cl.exe, and found none that it can use.",
            "Build from the x64 Native Tools Command Prompt. If there is none, install the C++ build tools:",
            "winget install Microsoft.VisualStudio.2022.BuildTools --override "
            '"--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"',
        ),
        "Cannot find compiler 'cl.exe' in PATH",
        "Compiler 'cl.exe' in PATH different than the one specified with -ccbin",
        "Host compiler targets unsupported OS",
        "Microsoft Visual C++ {version} or greater is required",
        "Could not set up the environment for Microsoft Visual Studio",
    ),
    rule(
        always(
            "host-compiler-missing",
            "nvcc crashed, for one of two causes: it was given MSVC's 32-bit cl.exe, or this source file "
            "meets a bug in nvcc.",
            "Build from the x64 Native Tools Command Prompt. If you do already, try another toolkit.",
        ),
        "'cudafe++' died with status 0xC0000005",
    ),
    rule(
        always(
            "host-compiler-missing",
            "There is no working C++ compiler: none is installed, or `-ccbin`, CUDAHOSTCXX or CXX names a "
            "wrong one.",
            "Correct that setting, or install g++. On Debian and Ubuntu:",
            "sudo apt-get install g++",
        ),
        "Failed to preprocess host compiler properties",
        "<cannot execute|error trying to exec> 'cc1plus'",
        "No CMAKE_<CXX|C>_COMPILER could be found",
        "Failed to find C compiler",
        "Could not find <the |>compiler <set|specified> in <the |><environment |>variable "
        "<CMAKE_CUDA_HOST_COMPILER|CUDAHOSTCXX>",
        weight=Weight.SYMPTOM,
    ),
    rule(_glibc, "exception specification is incompatible with that of previous function '{function}'"),
    rule(
        _traditional_preprocessor,
        "cl.exe with traditional preprocessor is used",
        "error ... traditional preprocessor",
    ),
]
