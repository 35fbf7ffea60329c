"""The toolkit predates something that the build uses."""

from blackwell_build.arch.releases import Version, dotted, parse_version
from blackwell_build.explain import fixes
from blackwell_build.explain.rule import Case, Judge, Weight, rule
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error


def too_old(setting: Setting, subject: str, since: Version) -> Finding:
    """`subject` came with the release `since`."""
    nvcc = setting.nvcc_that(lambda toolkit: toolkit.version < since)
    if nvcc and nvcc >= since:
        message = (
            f"The log names CUDA {dotted(nvcc)}, which knows {subject}. So this step ran an older nvcc or "
            "ptxas that comes first on PATH, or that the build folder remembers."
        )
        fix = fixes.rebuild(setting, "Take every tool from one toolkit.")
        return error("old-nvcc-shadows-new", message, *fix)
    used = f"nvcc {dotted(nvcc)}" if nvcc else "The build's nvcc"
    message = f"{used} predates {subject}, which came with CUDA {dotted(since)}."
    if newer := fixes.installed_toolkit(setting, lambda toolkit: toolkit.version >= since):
        message += f" This machine has {newer.release}, but the build took an older one."
        return error("old-nvcc-shadows-new", message, *fixes.use_toolkit(setting, newer))
    if (found := setting.version_of("found_toolkit")) and found >= since:
        message += f" CMake found the libraries of {dotted(found[:2])}, so an old nvcc comes first on PATH."
        return error(
            "old-nvcc-shadows-new", message, *fixes.rebuild(setting, "Use the newer toolkit's nvcc.")
        )
    if not setting.machine.toolkits:
        message += " Either no newer toolkit is installed, or an old nvcc comes before it on PATH."
    return error("toolkit-too-old", message, *fixes.install_toolkit(setting, since))


def unless_new_enough(setting: Setting, subject: str, since: Version) -> Finding | None:
    """For messages that a mistake in the code gives too."""
    return None if setting.nvcc and setting.nvcc >= since else too_old(setting, subject, since)


def _came_with(subject: str, since: Version) -> Judge:
    return lambda case: unless_new_enough(case.setting, subject, since)


def _project_wants_newer(case: Case) -> Finding:
    return too_old(case.setting, "what this project needs", parse_version(case["version"])[:2])


RULES = [
    rule(
        _came_with("the option --compress-mode", (12, 8)),
        "<Unknown|unrecognized command-line|unrecognized command line> option '<-|>-compress-mode",
    ),
    rule(_came_with("C++20", (12, 0)), "Value 'c++20' is not defined for option 'std'"),
    rule(
        _came_with("the FP4, FP6 and E8M0 types", (12, 8)),
        "identifier '__nv_<fp4|fp6|fp8_e8m0|cvt_e8m0> ... is undefined",
    ),
    rule(
        _came_with("support for gcc 11's headers", (11, 6)),
        "std_function.h ... parameter packs not expanded with",
    ),
    rule(
        _came_with("support for gcc 13's headers", (12, 4)),
        "identifier '_Float<32|64|128><x|>' is undefined",
    ),
    rule(
        _project_wants_newer,
        "Could NOT find CUDA<Toolkit|>: Found unsuitable version '{found}', but required is at least "
        "'{version}'",
        "is only supported on CUDA {version} and above",
        "<Error|ERROR>: ... requires CUDA <\\>= |>{version}",
        "PyTorch requires CUDA {version} or above",
        weight=Weight.SYMPTOM,
    ),
]
