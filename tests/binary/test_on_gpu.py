"""Builds programs for many targets, launches each, and compares what happened with the verdict."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from binary.samples import gencode, library_flags, run

from blackwell_build.binary.inspection import devices_of, inspect
from blackwell_build.probe import probe_gpus

KERNEL = """
__global__ void NAME(int* out) { *out = 1; }
extern "C" int LAUNCH() {
    int *out, result = 0;
    if (cudaMalloc(&out, sizeof result) || cudaMemset(out, 0, sizeof result)) return 0;
    NAME<<<1, 1>>>(out);
    if (cudaGetLastError()) return 0;
    cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    return result;
}
"""
MAIN = """
#include <stdio.h>
int launch0(void), launch1(void) __attribute__((weak));
int main(void) { printf("%d", launch0()); if (launch1) printf("%d", launch1()); }
"""
# For each program: the targets of each module, then nvcc's options.
PROGRAMS = [
    (["90-real"], []),
    (["90a-real"], []),
    (["90a-virtual"], []),
    (["90-virtual"], []),
    (["80-real"], []),
    (["80-virtual"], []),
    (["89-real 89-virtual"], []),
    (["100a-real"], []),
    (["120a-real 120f-virtual"], []),
    (["120-virtual"], []),
    (["120a-real 80-virtual"], []),
    (["80-real 90a-real 120f-real"], ["-Xfatbin=-compress-all"]),
    (["90a-real 120a-real", "80-real"], []),
    (["90a-real 120a-real", "80-virtual"], []),
    (["90a-real 120a-real"], ["-rdc=true"]),
    (["80-real 80-virtual"], ["-rdc=true"]),
    (["80-real"], ["-rdc=true"]),
]


def build_program(nvcc, folder, modules, options):
    folder.mkdir()
    (folder / "kernel.cu").write_text(KERNEL)
    (folder / "main.c").write_text(MAIN)
    run("cc", "-c", "main.c", cwd=folder)
    for index, targets in enumerate(modules):
        names = (f"-DNAME=kernel{index}", f"-DLAUNCH=launch{index}")
        run(nvcc, "-c", *gencode(targets), *options, *names, "kernel.cu", "-o", f"{index}.o", cwd=folder)
    # Without relocatable code, the link adds only a stub for nvcc's default target.
    link_targets = gencode(modules[0]) if "-rdc=true" in options else []
    run(nvcc, *link_targets, *library_flags(nvcc), *folder.glob("*.o"), "-o", "program", cwd=folder)
    return folder / "program"


def launch(program, gpu, **settings):
    """For each module, whether its kernel wrote its result."""
    environment = {
        **os.environ,
        "CUDA_VISIBLE_DEVICES": gpu.uuid or "0",
        "CUDA_CACHE_DISABLE": "1",
        **settings,
    }
    done = subprocess.run([program], env=environment, capture_output=True, text=True, timeout=60, check=True)
    return [digit == "1" for digit in done.stdout]


def what_happens(program, gpu):
    worked = launch(program, gpu)
    if not all(worked):
        return "partial" if any(worked) else "none"
    return "native" if all(launch(program, gpu, CUDA_DISABLE_PTX_JIT="1")) else "jit"


def test_verdicts_match_real_launches(nvcc, tmp_path, capsys):
    host = probe_gpus()
    if not host.driver or not host.gpus or not host.gpus[0].capability:
        pytest.skip("needs a GPU and its driver")
    if "sm_120f" not in run(nvcc, "--help"):
        pytest.skip("needs nvcc 12.9 or newer")
    gpu = host.gpus[0]
    (device,) = (each for each in devices_of([host]) if each.gpu == gpu.capability)

    def try_program(number):
        modules, options = PROGRAMS[number]
        program = build_program(nvcc, tmp_path / str(number), modules, options)
        verdict = inspect([program], [], [device]).verdicts[device].word
        return " ".join([" | ".join(modules), *options]), verdict, what_happens(program, gpu)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(try_program, range(len(PROGRAMS))))
    with capsys.disabled():
        print(f"\n{gpu.name}, driver {host.driver}")
        for row in [("targets", "verdict", "launch"), *rows]:
            print("{:52}{:9}{}".format(*row))
    assert [row for row in rows if row[1] != row[2]] == []
    assert {"native", "none"} <= {happened for *_, happened in rows}
