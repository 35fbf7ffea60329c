"""Times every command as a whole process, on small and large inputs.

Run it in the environment where blackwell-build is installed, on an idle machine. If `cuda-doctor` is on PATH,
it is timed too. `bench` is timed only where there is a GPU, and the other commands are not shown one.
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

from explain_speed import LAST_ERROR, compile_line

from blackwell_build.probe import probe_machine

TOOL = [sys.executable, "-m", "blackwell_build"]
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.22)
project(p LANGUAGES CUDA)
foreach(n RANGE 1 {count})
  add_library(t${{n}} k.cu)
endforeach()
"""


def report(
    label: str,
    command: Sequence[str | Path],
    runs: int = 15,
    reset: Callable[[], None] = lambda: None,
    status: int | None = 0,
) -> None:
    seconds = []
    for _ in range(runs):
        reset()
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start)
        if status not in (None, done.returncode):
            sys.exit(f"{label} ended with status {done.returncode}")
    print(
        f"| {label} | {statistics.median(seconds):.3f} | {min(seconds):.3f} to {max(seconds):.3f} |",
        flush=True,
    )


def answer(*arguments: str, cwd: Path | None = None) -> dict:
    return json.loads(
        subprocess.check_output([*TOOL, *arguments, "--json"], cwd=cwd, stderr=subprocess.DEVNULL)
    )


def remover(folder: Path) -> Callable[[], None]:
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def time_surveys(scratch: Path) -> None:
    report("Python importing click and pynvml", [sys.executable, "-c", "import click, pynvml"])
    if doctor := shutil.which("cuda-doctor"):
        report("`cuda-doctor diagnose`", [doctor, "diagnose"], status=None)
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


def time_many_toolkits(scratch: Path) -> None:
    """Each has its own nvcc, and links to the rest of the first toolkit."""
    installed = probe_machine().toolkits
    root = installed[0].root
    homes = {f"CUDA_PATH_V{index}": scratch / f"cuda-{index}" for index in range(10)}
    for home in homes.values():
        shutil.copytree(root / "bin", home / "bin", symlinks=True)
        for part in root.iterdir():
            if part.name != "bin":
                (home / part.name).symlink_to(part)
    os.environ |= {name: str(home) for name, home in homes.items()}
    assert len(answer("detect")["toolkits"]) == len(installed) + len(homes)
    report("`detect`, ten more toolkits", [*TOOL, "detect"])
    report("`resolve`, ten more toolkits", [*TOOL, "resolve"])
    for name in homes:
        del os.environ[name]


def time_explain(scratch: Path) -> None:
    log = scratch / "build.log"
    for size, lines, runs in (("a short log", 10, 15), ("a log of 200 MB", 1_100_000, 5)):
        with log.open("w") as file:
            file.writelines([*map(compile_line, range(lines)), LAST_ERROR])
        report(f"`explain`, {size}", [*TOOL, "explain", log], runs, status=1)


def time_inspect(scratch: Path) -> None:
    library, folder = answer("preflight", "--portable")["library"], scratch / "libraries"
    folder.mkdir()
    for index in range(200):
        shutil.copy(library, folder / f"{index}.so")
    report("`inspect`, the portable kernel library", [*TOOL, "inspect", "--gpu=5090", library])
    report("the same with `--instructions`", [*TOOL, "inspect", "--gpu=5090", "--instructions", library], 5)
    report("`inspect`, 200 copies of it", [*TOOL, "inspect", "--gpu=5090", folder], 5)


def time_configure(scratch: Path, targets: int) -> None:
    source, build = scratch / f"project-{targets}", scratch / "build"
    source.mkdir()
    (source / "k.cu").write_text("__global__ void k() {}\n")
    (source / "CMakeLists.txt").write_text(CMAKE_LISTS.format(count=targets))
    cmake, _, _, _, _, *settings = answer("configure", "--gpu=5090", cwd=scratch)["command"]
    size = f"{targets:,} target{'s' * (targets > 1)}"
    report(f"plain CMake, {size}", [cmake, "-S", source, "-B", build, *settings], 5, remover(build))
    report(
        f"`configure`, {size}",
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
        ("--gpu=5090 --kernels=all", 3),
        ("--gpu=h100 --kernels=all", 3),
        ("--portable", 1),
    ):
        command = [*TOOL, "preflight", *request.split()]
        report(f"`preflight {request}`, cold", command, runs, remover(cache))
        report(f"`preflight {request}`, warm", command, 7)
    report("`cache`", [*TOOL, "cache"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["BLACKWELL_BUILD_CACHE"] = str(scratch / "cache")
        print("| Command | Median, s | Range, s |\n|---|---|---|")
        if answer("detect")["gpus"]:
            report("`bench`", [*TOOL, "bench"], 3)
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        time_surveys(scratch)
        time_many_toolkits(scratch)
        time_explain(scratch)
        for targets in (1, 1000):
            time_configure(scratch, targets)
        time_preflight(scratch / "cache")
        time_inspect(scratch)


if __name__ == "__main__":
    main()
