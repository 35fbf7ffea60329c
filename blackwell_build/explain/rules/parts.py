"""The libraries that come apart from the compiler, and how to install each."""

from blackwell_build import shell
from blackwell_build.advice import FIRST_IN_WHEELS
from blackwell_build.explain.setting import Setting

_OWN_WHEELS = ("cudnn", "nccl", "cusparselt", "nvshmem")
# Extras of NVIDIA's cuda-toolkit wheel. The first group's files carry the toolkit's major version.
NUMBERED_AS_TOOLKIT = ("cudart", "cublas", "nvrtc", "nvjitlink", "cupti")
_EXTRAS = (*NUMBERED_AS_TOOLKIT, "cufft", "curand", "cusolver", "cusparse", "nvtx")


def part_of(file_name: str) -> str | None:
    stem = file_name.lower().removeprefix("lib").replace("nvtoolsext", "nvtx")
    stem = "cudart" if stem.startswith(("cudadevrt", "culibos")) else stem
    return next((part for part in (*_OWN_WHEELS, *_EXTRAS) if stem.startswith(part)), None)


def wheel_command(setting: Setting, part: str, major: int | None = None) -> str:
    release = setting.nvcc or FIRST_IN_WHEELS
    major = major or release[0]
    if part in _OWN_WHEELS:
        return shell.command("pip", "install", f"nvidia-{part}-cu{major}")
    version = f"{major}.{release[1]}" if release[0] == major else major
    return shell.command("pip", "install", f"cuda-toolkit[{part}]=={version}.*")


def install_part(setting: Setting, part: str) -> list[str]:
    advice = f"Install {part}'s development files from where your toolkit came. For NVIDIA's wheels:"
    return [advice, wheel_command(setting, part)]
