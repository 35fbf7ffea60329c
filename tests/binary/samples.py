"""Real nvcc output for the tests, and cuobjdump's account of it."""

import re
import subprocess
import zipfile
from collections import Counter

import pytest

from blackwell_build.arch import Image, Target

# The guard that leaves GB10 out is a mistake that real projects have made.
KERNEL = r"""
#ifndef NAME
#define NAME kernel
#endif
__global__ void NAME(float* out, const unsigned* in) {
#if defined(__CUDA_ARCH_FEAT_SM120_ALL) || (__CUDA_ARCH__ == 1200 && __CUDA_ARCH_FAMILY_SPECIFIC__)
    float d[4] = {};
    asm volatile("mma.sync.aligned.kind::mxf4.block_scale.scale_vec::2X.m16n8k64.row.col"
                 ".f32.e2m1.e2m1.f32.ue8m0 {%0,%1,%2,%3}, {%4,%5,%4,%5}, {%4,%5}, {%0,%1,%2,%3},"
                 "%4, {0,0}, %5, {0,0};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(in[0]), "r"(in[1]));
    out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
#elif __CUDA_ARCH__ >= 800
    float d[4] = {};
#pragma unroll
    for (int i = 0; i < 3; i++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%4},"
                     "{%0,%1,%2,%3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(in[0]), "r"(in[1]));
    out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
#else
    out[threadIdx.x] = in[0];
#endif
}
"""
FP4 = "OMMA.SF.16864.F32.E2M1.E2M1.E8"
FP16 = "HMMA.1688.F32"


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def image(entry):
    """From CMake's spelling, such as "120a-real"."""
    target, kind = entry.split("-")
    return Image(Target.parse(target), "sass" if kind == "real" else "ptx")


def images_of(entries):
    return Counter(map(image, entries.split()))


def gencode(entries):
    prefix = {"sass": "sm", "ptx": "compute"}
    return [
        f"-gencode=arch=compute_{target},code={prefix[kind]}_{target}" for target, kind in images_of(entries)
    ]


def library_flags(nvcc):
    """The nvcc of NVIDIA's 13.0 wheels looks for its libraries in the wrong folder."""
    return [f"-L{nvcc.parent.parent / 'lib'}"]


class Builder:
    """Builds each name once, into one folder."""

    def __init__(self, nvcc, folder):
        self.nvcc, self.folder = nvcc, folder
        self.source = folder / "kernel.cu"
        self.source.write_text(KERNEL)
        self._known = run(nvcc, "--help")

    def __call__(self, name, entries, *options, inputs=None):
        for each in images_of(entries):
            if f"sm_{each.target}'" not in self._known:
                pytest.skip(f"needs an nvcc that knows {each.target}")
        output = self.folder / name
        if not output.exists():
            kernel_name = "-DNAME=" + re.sub(r"\W", "_", name)
            arguments = [*gencode(entries), *options, *library_flags(self.nvcc), kernel_name]
            run(self.nvcc, *arguments, *(inputs or [self.source]), "-o", output)
        return output


def cuobjdump_images(cuobjdump, path, *options):
    """Its plain listing, unlike --list-elf, shows the `f`."""
    listed = re.findall(r"Fatbin (elf|ptx) code:\s+=+\s+arch = (\w+)", run(cuobjdump, *options, path))
    return Counter(Image(Target.parse(target), "sass" if kind == "elf" else "ptx") for kind, target in listed)


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents if isinstance(contents, bytes) else contents.read_bytes())
    return path


def verdicts(ran):
    return {each["gpu"]: each["verdict"] for each in ran.json["verdicts"]}
