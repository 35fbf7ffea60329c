"""A user's project, guarded the way that breaks under plain 120."""

import re
import subprocess

from blackwell_build.arch import Image, Target
from blackwell_build.arch.spelling import cmake_entries

FP4_SOURCE = r"""
__global__ void fp4(float* out, unsigned bits) {
#if __CUDA_ARCH__ >= 1200
  asm("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0 "
      "{%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3}, %4, {0,0}, %4, {0,0};"
      : "+f"(out[0]), "+f"(out[1]), "+f"(out[2]), "+f"(out[3]) : "r"(bits));
#endif
}
"""


def write_project(folder, before="", after="", minimum="3.18"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "fp4.cu").write_text(FP4_SOURCE)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION {minimum})\nproject(user LANGUAGES CUDA)\n{before}\n"
        f"add_library(gemm STATIC fp4.cu)\n{after}\n"
    )
    return folder


def built_images(cuobjdump, binary):
    """As CMake entries, according to cuobjdump."""
    listing = subprocess.run([cuobjdump, "-all", binary], capture_output=True, text=True, check=True).stdout
    found = re.findall(r"Fatbin (elf|ptx) code:\s+=+\s+arch = sm_(\w+)", listing)
    return set(
        cmake_entries(Image(Target.parse(name), "sass" if kind == "elf" else "ptx") for kind, name in found)
    )


def cache_of(build):
    return dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
