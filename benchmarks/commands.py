"""Times detect, resolve, configure, run and preflight as whole processes.

Run it in the environment where blackwell-build is installed, on an idle machine. If `cuda-doctor` is on PATH,
it is timed too.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

TOOL = [sys.executable, "-m", "blackwell_build"]
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.22)
project(p LANGUAGES CUDA)
foreach(n RANGE 1 {count})
  add_library(t${{n}} k.cu)
endforeach()
"""


def report(
    label: str, command: Sequence[str | Path], runs: int = 15, reset: Callable[[], None] = lambda: None
) -> None:
    seconds = []
    for _ in range(runs):
        reset()
        start = time.perf_counter()
        subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=command[0] == TOOL[0]
        )
        seconds.append(time.perf_counter() - start)
    print(
        f"| {label} | {statistics.median(seconds):.3f} | {min(seconds):.3f} to {max(seconds):.3f} |",
        flush=True,
    )


def remover(folder: Path) -> Callable[[], None]:
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def time_surveys(scratch: Path) -> None:
    report("Python importing click and pynvml", [sys.executable, "-c", "import click, pynvml"])
    if doctor := shutil.which("cuda-doctor"):
        report("`cuda-doctor diagnose`", [doctor, "diagnose"])
    report("`detect`", [*TOOL, "detect"])
    report("`resolve`", [*TOOL, "resolve"])
    report("`resolve --arch 120`", [*TOOL, "resolve", "--arch", "120"])
    fleet = []
    for index in range(1000):
        gpus = [{"compute_capability": ("8.9", "9.0", "12.0")[index % 3]}] * 8
        (scratch / f"{index}.json").write_text(
            json.dumps({"gpus": gpus, "driver": {"version": f"600.{index}"}})
        )
        fleet.append(f"--machine={scratch}/{index}.json")
    report("`resolve`, 1,000 machine files of 8 GPUs", [*TOOL, "resolve", *fleet])
    report("`run -- true`", [*TOOL, "run", "--gpu=5090", "--", "true"])
    chatter = [sys.executable, "-c", "for _ in range(200): print('compiling a file, thanks\\n' * 40_000)"]
    report("a command that prints 200 MB", chatter, 5)
    report("the same under `run`", [*TOOL, "run", "--gpu=5090", "--", *chatter], 5)


def time_configure(scratch: Path, targets: int) -> None:
    source, build = scratch / f"project-{targets}", scratch / "build"
    source.mkdir()
    (source / "k.cu").write_text("__global__ void k() {}\n")
    (source / "CMakeLists.txt").write_text(CMAKE_LISTS.format(count=targets))
    shown = subprocess.run(
        [*TOOL, "configure", "--gpu=5090", "--json"], cwd=scratch, capture_output=True, check=True
    )
    cmake, _, _, _, _, *settings = json.loads(shown.stdout)["command"]
    report(
        f"plain CMake, {targets} targets", [cmake, "-S", source, "-B", build, *settings], 5, remover(build)
    )
    report(
        f"`configure`, {targets} targets",
        [*TOOL, "configure", source, "-B", build, "--gpu=5090"],
        5,
        remover(build),
    )


def time_preflight(cache: Path) -> None:
    for request, runs in (
        ("--gpu=5090", 3),
        ("--arch=120", 3),
        ("--gpu=b200", 3),
        ("--gpu=h100", 3),
        ("--portable", 1),
    ):
        report(f"`preflight {request}`, cold", [*TOOL, "preflight", request], runs, remover(cache))
        report(f"`preflight {request}`, warm", [*TOOL, "preflight", request], 7)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ |= {"BLACKWELL_BUILD_CACHE": str(scratch / "cache"), "CUDA_VISIBLE_DEVICES": ""}
        print("| Command | Median, s | Range, s |\n|---|---|---|")
        time_surveys(scratch)
        for targets in (1, 1000):
            time_configure(scratch, targets)
        time_preflight(scratch / "cache")


if __name__ == "__main__":
    main()
