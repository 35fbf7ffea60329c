"""Whether this machine's CMake and Visual Studio can take a plan."""

from blackwell_build import shell
from blackwell_build.arch.releases import Version, dotted
from blackwell_build.findings import Finding, error, info
from blackwell_build.machine import CMake, Machine
from blackwell_build.resolve.consumers import cmake_suffixes
from blackwell_build.resolve.plan import Plan

OLDEST_CMAKE: Version = (3, 22)
INSTALL_CMAKE = ("install a current one:", shell.command("pip", "install", "--upgrade", "cmake"))


def why_unfit(cmake: CMake, plan: Plan, project_needs: Version = ()) -> str:
    """Nothing if `configure` can work with it; a refused `f` is no obstacle."""
    needed = max(OLDEST_CMAKE, project_needs)
    if cmake.version < needed:
        return f"CMake {dotted(cmake.version)} is older than the {dotted(needed)} that is needed."
    if not cmake_suffixes(cmake.version) and any(image.target.suffix for image in plan.images):
        return f"CMake {dotted(cmake.version)} refuses targets such as 120a."
    return ""


def no_fit_cmake(reason: str) -> Finding:
    if reason:
        return error("cmake-too-old", reason, *INSTALL_CMAKE)
    return error("cmake-missing", "There is no CMake on PATH or in this package.", *INSTALL_CMAKE)


def cmake_findings(machine: Machine, plan: Plan) -> list[Finding]:
    findings = []
    if not machine.cmake:
        findings.append(no_fit_cmake(""))
    elif reason := why_unfit(machine.cmake, plan):
        findings.append(info("cmake-too-old", f"{reason} `configure` uses the packaged one.", *INSTALL_CMAKE))
    if machine.windows and plan.toolkit and not plan.toolkit.has_msbuild_files:
        message = (
            f"Toolkit {plan.toolkit.release} has no MSBuild files, so CMake's Visual Studio generators stop "
            "with `No CUDA toolset found`. `configure` and `run` use Ninja, which needs none."
        )
        findings.append(info("vs-no-cuda-toolset", message))
    return findings
