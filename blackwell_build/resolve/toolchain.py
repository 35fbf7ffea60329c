"""Whether a toolkit can compile on this machine, and with which C++ compiler."""

from collections.abc import Collection

from blackwell_build import advice, shell
from blackwell_build.arch import Image
from blackwell_build.arch.releases import (
    FIRST_AGREEING_WITH_GLIBC,
    FIRST_NEEDING_CONFORMING_PREPROCESSOR,
    MISCOMPILES_SM120,
    Version,
    dotted,
)
from blackwell_build.findings import Finding, error, info, warning
from blackwell_build.machine import HostCompiler, Machine, Toolkit

_CLEAN_ON_SM120: Version = (13, 3)


def miscompiles(toolkit: Toolkit, images: Collection[Image]) -> bool:
    return toolkit.version in MISCOMPILES_SM120 and any(
        image.target.capability.major == 12 for image in images
    )


def toolkit_findings(toolkit: Toolkit, images: Collection[Image], compiles: bool) -> list[Finding]:
    """What stops a compile is only a warning for a command that compiles nothing."""
    stops_compile = error if compiles else warning
    name = f"Toolkit {toolkit.release} in {toolkit.root}"
    reinstall = "install all of its parts in one version:", advice.install_command(toolkit.version)
    findings = []
    if toolkit.mismatched_parts:
        message = f"{name} is mixed with {', '.join(toolkit.mismatched_parts)}."
        findings.append(stops_compile("toolkit-version-skew", message, *reinstall))
    if toolkit.missing_parts:
        message = f"{name} lacks {', '.join(toolkit.missing_parts)}."
        findings.append(stops_compile("toolkit-incomplete", message, *reinstall))
    if toolkit.glibc_clashes:
        fixed = max(FIRST_AGREEING_WITH_GLIBC[function] for function in toolkit.glibc_clashes)
        message = (
            f"{name} declares {' and '.join(toolkit.glibc_clashes)} differently from this glibc, so every "
            "compile fails with `exception specification is incompatible`. Another gcc does not help."
        )
        fix = f"install CUDA {dotted(fixed)} or newer:", advice.install_command(fixed)
        findings.append(stops_compile("glibc-header-clash", message, *fix))
    if miscompiles(toolkit, images):
        message = (
            f"nvcc {dotted(toolkit.version)} is reported to miscompile for sm_120: "
            "llama.cpp gives wrong numbers."
        )
        fix = "use 13.2.86 or newer:", advice.install_command(_CLEAN_ON_SM120)
        findings.append(warning("toolkit-miscompiles", message, *fix))
    return findings


def choose_compiler(toolkit: Toolkit, machine: Machine) -> tuple[HostCompiler | None, list[Finding]]:
    if not machine.compiles:
        return None, []
    called = machine.compiler
    if called and toolkit.accepts(called):
        return called, _preprocessor_findings(toolkit, called)

    fitting = [compiler for compiler in machine.other_compilers if toolkit.accepts(compiler)]
    if not fitting:
        return called, [_unsuitable(toolkit, called, machine) if called else _missing(machine)]
    # The same family keeps the C++ runtime that the rest of the project is built with.
    family = called.family if called else "gcc"
    chosen = max(fitting, key=lambda compiler: (compiler.family == family, compiler.version))
    findings = _preprocessor_findings(toolkit, chosen)
    if called:
        message = f"Toolkit {toolkit.release} rejects {called}, so nvcc is given {chosen} ({chosen.path})."
        findings.append(info("host-compiler-switched", message))
    return chosen, findings


def needs_conforming_preprocessor(toolkit: Toolkit, compiler: HostCompiler | None) -> bool:
    return (
        compiler is not None
        and compiler.family == "msvc"
        and toolkit.version >= FIRST_NEEDING_CONFORMING_PREPROCESSOR
    )


def _preprocessor_findings(toolkit: Toolkit, compiler: HostCompiler) -> list[Finding]:
    message = (
        f"Toolkit {toolkit.release} needs MSVC's /Zc:preprocessor. `configure`, `run` and `preflight` add it."
    )
    return [info("msvc-traditional-preprocessor", message)] * needs_conforming_preprocessor(toolkit, compiler)


def _missing(machine: Machine) -> Finding:
    if machine.compiler_order:
        message = f"The host compiler {machine.compiler_order} does not run."
        return error(
            "host-compiler-missing", message, "correct CMAKE_CUDA_HOST_COMPILER, CUDAHOSTCXX or NVCC_CCBIN."
        )
    fix = ("install one; on Debian or Ubuntu:", "sudo apt-get install g++")
    if machine.windows:
        workload = "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"
        install = shell.command(
            "winget", "install", "Microsoft.VisualStudio.2022.BuildTools", "--override", workload
        )
        fix = ("install Visual Studio's C++ build tools:", install)
    return error("host-compiler-missing", "nvcc needs a C++ compiler, and none was found.", *fix)


def _unsuitable(toolkit: Toolkit, compiler: HostCompiler, machine: Machine) -> Finding:
    levels = toolkit.host_levels[compiler.family]
    message = f"Toolkit {toolkit.release} rejects {compiler} ({compiler.path})"
    if compiler.level < levels.start:
        return error("host-compiler-too-old", f"{message}.", "install a newer Visual Studio.")
    newest = levels[-1]
    if compiler.family == "msvc":
        fix: tuple[str, ...] = (f"add a toolset up to 14.{newest % 100} in the Visual Studio Installer.",)
    else:
        package = f"g++-{newest}" if compiler.family == "gcc" else f"clang-{newest}"
        fix = (
            f"install {package}, which is then used by itself; on Debian or Ubuntu:",
            f"sudo apt-get install {package}",
        )
    if machine.compiler_order:
        fix = (f"stop naming {machine.compiler_order} as the host compiler, or name an older one.",)
    return error("host-compiler-too-new", f"{message}; the newest that it takes is {newest}.", *fix)
