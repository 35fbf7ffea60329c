"""The fixes that several causes share. Each is a line of advice followed by commands."""

from collections.abc import Callable, Iterable

from blackwell_build import shell
from blackwell_build.advice import FIRST_IN_WHEELS, LAST_CUDA_12, install_command
from blackwell_build.arch import Capability, Image, Target
from blackwell_build.arch.releases import OLDEST_DRIVER, Version, dotted
from blackwell_build.emit.lists import SPELLINGS
from blackwell_build.explain.setting import Setting
from blackwell_build.machine import Toolkit

Fix = list[str]


def ours(*words: str) -> str:
    return shell.command("blackwell-build", *words)


def rebuild(setting: Setting, advice: str, *options: str, first: str = "") -> Fix:
    """Hands the build to this tool, after the command `first`."""
    folder = ["-B", setting.build_folder] if setting.build_folder else []
    commands = [first] if first else []
    prefix = f"put `{ours('run', *options, '--')}` before your build command"
    if setting.builder == "cmake":
        return [advice, *commands, ours("configure", *folder, *options)]
    if setting.builder == "unknown":
        return [f"{advice} Outside CMake, {prefix}.", *commands, ours("configure", *options)]
    return [f"{advice} To build, {prefix}.", *commands]


def images_for(gpus: Iterable[Capability]) -> list[Image]:
    return [Image(Target.best_for(gpu), "sass") for gpu in gpus]


def gencode_for(target: Target) -> str:
    return SPELLINGS["nvcc"]([Image(target, "sass")])


def build_for(setting: Setting, images: Iterable[Image], advice: str) -> Fix:
    """Sets the architectures, in the spelling of the build system that wrote the log."""
    images = list(dict.fromkeys(images))
    if not images:
        return build_for_own_gpu(setting, advice)
    listed = SPELLINGS["cmake"](images)
    if set(images) == set(setting.listed.images or setting.passed.images):
        return [
            f"The log asks for {listed} already, so that setting did not reach this code. Look for an old "
            "build folder, a cached wheel, a prebuilt library, or a project that sets its own list."
        ]
    if setting.builder == "pip":
        return rebuild(setting, advice, "--arch", listed)
    if setting.builder == "torch":
        return [advice, shell.set_variable("TORCH_CUDA_ARCH_LIST", SPELLINGS["torch"](images))]
    cmake = reconfigure(setting, f"-DCMAKE_CUDA_ARCHITECTURES={listed}")
    if setting.builder == "cmake":
        return [advice, cmake]
    flags = f"{advice} Replace nvcc's architecture flags with `{SPELLINGS['nvcc'](images)}`"
    return [f"{flags}."] if setting.builder == "nvcc" else [f"{flags}; or with CMake:", cmake]


def reconfigure(setting: Setting, option: str) -> str:
    folder = [setting.build_folder] if setting.build_folder else ["-B", "build"]
    return shell.command("cmake", *folder, option)


def build_for_own_gpu(setting: Setting, advice: str) -> Fix:
    if setting.gpus:
        return build_for(setting, images_for(setting.gpus), advice)
    return rebuild(setting, f"{advice} For a shorter build, swap --portable for --gpu NAME.", "--portable")


def installed_toolkit(setting: Setting, serves: Callable[[Toolkit], bool]) -> Toolkit | None:
    driver_major = setting.driver and setting.driver.cuda_major

    def flaws(toolkit: Toolkit) -> tuple[bool, bool]:
        outruns_driver = bool(driver_major and toolkit.version[0] > driver_major)
        return outruns_driver, bool(toolkit.missing_parts or toolkit.mismatched_parts)

    working = (toolkit for toolkit in setting.machine.toolkits if not toolkit.problem)
    return min(filter(serves, working), key=flaws, default=None)


def toolkit_with(setting: Setting, target: Target) -> Toolkit | None:
    return installed_toolkit(setting, lambda toolkit: target in toolkit.targets)


def use_toolkit(setting: Setting, toolkit: Toolkit) -> Fix:
    return rebuild(setting, f"Use CUDA {toolkit.release}, which is installed.", "--nvcc", str(toolkit.nvcc))


def install_toolkit(setting: Setting, oldest: Version = ()) -> Fix:
    driver = setting.driver
    if driver and driver.cuda_major == LAST_CUDA_12[0] and oldest <= LAST_CUDA_12:
        release, remark = LAST_CUDA_12, f"the newest that driver {driver} runs"
    else:
        release = max(oldest, FIRST_IN_WHEELS)
        remark = f"which needs driver {OLDEST_DRIVER.get(release[0], 'of that release')}"
    return rebuild(setting, f"Install CUDA {dotted(release)}, {remark}.", first=install_command(release))


def matched_wheels(setting: Setting) -> str:
    return install_command(max(setting.nvcc or (), FIRST_IN_WHEELS))
