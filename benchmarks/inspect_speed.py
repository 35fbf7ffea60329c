"""Times `inspect` as a whole process, beside cuobjdump on the files that cuobjdump reads. Linux only.

python benchmarks/inspect_speed.py libtorch_cuda.so torch.whl site-packages/torch [-- INSPECT_OPTIONS]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} failed with status {process.returncode}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def find_cuobjdump() -> str | None:
    in_wheel = next(Path(sysconfig.get_path("purelib")).glob("nvidia/cu*/bin/cuobjdump"), None)
    return str(in_wheel) if in_wheel else shutil.which("cuobjdump")


def main() -> None:
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    given = parser.parse_args(arguments[:split])
    options = arguments[split + 1 :] or ["--gpu", "12.0"]
    cuobjdump = find_cuobjdump()

    print(f"Medians of {given.runs} interleaved runs\n{'':44}{'wall s':>9}{'CPU s':>9}{'MB':>9}")
    for path in given.paths:
        commands = {"inspect": [sys.executable, "-m", "blackwell_build", "inspect", str(path), *options]}
        if cuobjdump and path.is_file() and path.suffix != ".whl":
            commands["cuobjdump"] = [cuobjdump, "--list-elf", str(path)]
        rounds = [[measure(command) for command in commands.values()] for _ in range(given.runs)]
        for name, costs in zip(commands, zip(*rounds, strict=True), strict=True):
            median = Cost(*map(statistics.median, zip(*costs, strict=True)))
            print("{:10}{:34.32}{:9.2f}{:9.2f}{:9.0f}".format(name, path.name, *median))


if __name__ == "__main__":
    main()
