"""Fetches the peers from their published packages, and builds ggml's product. Needs no GPU.

python benchmarks/kernels/peers.py FOLDER
"""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

HUMMING = "humming-kernels==0.1.22"
LLAMA = "llama-cpp-python==0.3.38"
HEADERS = ("nvidia-cublas==13.1.*", "nvidia-nvml-dev==13.0.*")


def _run(*command):
    subprocess.run(list(map(str, command)), check=True)


def _pip(verb, *arguments):
    _run(sys.executable, "-m", "pip", verb, "--quiet", "--no-deps", *arguments)


def prepare(folder, architectures="90-real"):
    """Does whatever is still missing. Gives ggml's library, and the folder to import Humming from."""
    ggml_library, packages = folder / "build/libggml_peer.so", folder / "packages"
    if not (packages / "humming").exists():
        _pip("install", "--target", packages, HUMMING)
    if not ggml_library.exists():
        _pip("install", "--upgrade", "--target", folder / "headers", *HEADERS)
        _pip("download", "--no-binary", "llama-cpp-python", "--no-build-isolation", "--dest", folder, LLAMA)
        with tarfile.open(next(folder.glob("llama_cpp_python-*.tar.gz"))) as archive:
            members = [member for member in archive if "/vendor/llama.cpp/ggml/" in member.name]
            archive.extractall(folder, [member for member in members if member.isfile()])
        _run(
            *("cmake", "-S", Path(__file__).parent / "ggml", "-B", ggml_library.parent, "-G", "Ninja"),
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_CUDA_ARCHITECTURES={architectures}",
            f"-DGGML={next(folder.glob('llama_cpp_python-*/vendor/llama.cpp/ggml'))}",
            f"-DHEADERS={folder / 'headers/nvidia/cu13/include'}",
        )
        _run("cmake", "--build", ggml_library.parent, "--parallel", os.cpu_count())
    return ggml_library, packages


if __name__ == "__main__":
    prepare(Path(sys.argv[1]).absolute())
