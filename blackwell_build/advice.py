"""Fixes that several findings share, in the form of `Finding.fix`: advice, then commands."""

from blackwell_build import shell
from blackwell_build.arch.releases import Version, dotted

LAST_CUDA_12: Version = (12, 9)
FIRST_IN_WHEELS: Version = (13, 0)

NAME_THE_GPU = (
    "name the GPU with --gpu, or build for all common ones with --portable:",
    shell.command("blackwell-build", "resolve", "--gpu", "RTX 5090"),
)


def install_command(release: Version) -> str:
    """Installs a whole compiler of that release where `detect` will find it."""
    version = dotted(release[:2])
    if release >= FIRST_IN_WHEELS:
        return shell.command("pip", "install", f"cuda-toolkit[nvcc,crt,nvvm,cudart,cccl]=={version}.*")
    packages = (f"cuda-nvcc={version}", f"cuda-version={version}")
    return shell.command("conda", "create", "-n", f"cuda-{version}", "-c", "conda-forge", *packages)
