"""How many compilers this machine, or this container, can run at once."""

import math
import os
import re
from pathlib import Path

from blackwell_build.probe.asking import read_text

_BYTES_FOR_A_COMPILER = 1 << 30


def compile_jobs(root: Path = Path("/")) -> int:
    cgroup = root / "sys/fs/cgroup"
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    if quota := re.match(r"(\d+) (\d+)", read_text(cgroup / "cpu.max")):
        limits.append(math.ceil(int(quota[1]) / int(quota[2])))
    if memory := re.match(r"\d+", read_text(cgroup / "memory.max")):
        limits.append(int(memory[0]) // _BYTES_FOR_A_COMPILER)
    if available := re.search(r"MemAvailable:\s+(\d+) kB", read_text(root / "proc/meminfo")):
        limits.append(int(available[1]) * 1024 // _BYTES_FOR_A_COMPILER)
    return max(1, min(limits))
