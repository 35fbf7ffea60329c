"""Times `blackwell-build explain`, as a whole process, on large logs that arrive through a pipe.

python benchmarks/explain_speed.py [MEGABYTES] [KIND...]
"""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "tests/explain/logs"
LAST_ERROR = "\nnvcc fatal   : Unsupported gpu architecture 'compute_61'\n"
# The text cycles after this many bytes, so that making it is no part of the measurement.
POOL = 20_000_000


def compile_line(n: int) -> str:
    return (
        f"[{n}/900000] /usr/local/cuda/bin/nvcc -Werror all-warnings -Isrc/include -O3 -std=c++17 "
        f"-gencode=arch=compute_120a,code=sm_120a -c src/kernel_{n}.cu -o CMakeFiles/k.dir/kernel_{n}.cu.o\n"
    )


def _ptxas_error(feature: str, n: int) -> str:
    return f"ptxas k.ptx, line {n}; error   : Feature '{feature}' not supported on .target 'sm_120'\n"


def _coloured_warning(n: int) -> str:
    return (
        f"2026-07-01T05:06:30.1234567Z #9 {n}.12 \x1b[01m\x1b[Kk.cpp:{n}:5:\x1b[m\x1b[K "
        "\x1b[01;35m\x1b[Kwarning: \x1b[m\x1b[Kunused variable \u2018x\u2019\r\n"
    )


EVERY_SAMPLE = "".join(path.read_text() for path in sorted(SAMPLES.glob("*.log")))
SOURCES = sorted(Path(os.__file__).parent.glob("[!s]*/*.py"))  # The standard library, less site-packages.
KINDS: dict[str, Callable[[int], str]] = {
    "verbose-build": compile_line,
    "utf-16": compile_line,
    "colour-and-prefixes": _coloured_warning,
    "repeated-errors": lambda n: _ptxas_error(".kind::mxf4", n),
    "distinct-errors": lambda n: _ptxas_error(f".f{n}", n) + f"f{n}.cpp:{n}:1: error: 'v{n}' is undeclared\n",
    "every-sample": lambda n: compile_line(n) * 500 + EVERY_SAMPLE,
    "varied-text": lambda n: SOURCES[n % len(SOURCES)].read_text(errors="replace"),
    "one-line": lambda n: f"-I/include/{n} error 'compute_ ",
    "short-lines": lambda n: f"{n % 100}\n",
}


def _pool(kind: str, encoding: str) -> bytearray:
    pool = bytearray()
    numbers = itertools.count()
    while len(pool) < POOL:
        pool += KINDS[kind](next(numbers)).encode(encoding)
    return pool


def measure(kind: str, size: int) -> str:
    command = [sys.executable, "-m", "blackwell_build", "explain", "--log-only", "--json"]
    # Started before the text exists: a child's peak memory counts that of its parent at the fork.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin and child.stdout
    encoding = "utf-16-le" if kind == "utf-16" else "utf-8"
    pool = _pool(kind, encoding)
    started = time.perf_counter()
    child.stdin.writelines([*[pool] * max(1, round(size / len(pool))), LAST_ERROR.encode(encoding)])
    child.stdin.close()
    codes = [finding["code"] for finding in json.load(child.stdout)["findings"]]
    wall = time.perf_counter() - started
    assert "arch-dropped" in codes, f"the last line was missed: {codes}"
    _, _, usage = os.wait4(child.pid, 0)
    cpu = usage.ru_utime + usage.ru_stime
    return f"{kind:20} {wall:6.1f} s wall {cpu:6.1f} s CPU {usage.ru_maxrss / 1000:5.0f} MB"


if __name__ == "__main__":
    megabytes = sys.argv[1] if len(sys.argv) > 1 else "200"
    if len(sys.argv) == 3:
        print(measure(sys.argv[2], int(megabytes) * 1_000_000))
    else:
        for name in sys.argv[2:] or KINDS:
            subprocess.run([sys.executable, __file__, megabytes, name], check=True)
