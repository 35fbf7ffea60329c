"""Times one family's product beside its peers, interleaved, and checks every result.

    python benchmarks/kernels/compare.py LIBRARY --peers FOLDER [--kernels int8] [--suite grid] [--json FILE]

LIBRARY is the file that `blackwell-build preflight --kernels all` builds. Needs PyTorch.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import peers
import tables
import torch
from contests import CONTESTS
from fp4_contenders import GgmlLibrary
from shapes import SUITES

from blackwell_build.bench.timing import Replay, median_times
from blackwell_build.kernel_families import FAMILIES
from blackwell_build.ops import Library


def wall_microseconds(call, repeats):
    """How long the host takes to make the call, and how long until the GPU has done it."""
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    enqueued = time.perf_counter()
    torch.cuda.synchronize()
    return [(end - start) / repeats * 1e6 for end in (enqueued, time.perf_counter())]


def measure(entries):
    times = median_times({name: Replay(e.stream, e.enqueue, e.copies) for name, e in entries.items()})
    errors = {name: entry.nmse() for name, entry in entries.items()}
    ours = next(entry for name, entry in entries.items() if name.startswith("ours"))
    host, _ = wall_microseconds(lambda: ours.enqueue(0), 50)
    _, repack = wall_microseconds(ours.repack, 5)
    return {"us": times, "nmse": errors, "python_us": host, "repack_us": repack}


def wrong_results(contest, points):
    return [
        f"{name} at M={point['m']} N={point['n']} K={point['k']}: NMSE {error:.1e}"
        for point in points
        for name, error in point["nmse"].items()
        if not error <= (contest.our_nmse_limit if name.startswith("ours") else contest.peer_nmse_limit)
    ]


def load_fp4_peers(folder):
    major, minor = torch.cuda.get_device_capability()
    ggml_file, packages = peers.prepare(folder.absolute(), f"{major}{minor}{'a' * (major == 12)}-real")
    sys.path.append(str(packages))
    return GgmlLibrary(ggml_file)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--kernels", choices=CONTESTS, default="mxfp4")
    parser.add_argument("--peers", type=Path, help="where the FP4 families' peers are fetched and built")
    parser.add_argument("--suite", choices=SUITES, action="append", help="default: all of the family's")
    parser.add_argument("--json", type=Path, help="a file for every measurement")
    options = parser.parse_args()
    if FAMILIES[options.kernels].is_fp4 and not options.peers:
        parser.error(f"{options.kernels} needs --peers")
    if foreign := set(options.suite or ()) - set(CONTESTS[options.kernels].suites):
        parser.error(f"{options.kernels} has no suite {foreign.pop()}")
    return options


def main():
    options = parse_options()
    contest = CONTESTS[options.kernels]
    torch.cuda.set_stream(torch.cuda.Stream())
    library = Library(options.library)
    ggml_library = load_fp4_peers(options.peers) if FAMILIES[options.kernels].is_fp4 else None

    results = {name: [] for name in options.suite or contest.suites}
    for name, points in results.items():
        for n, k in SUITES[name]["shapes"]:
            entries = contest.field(library, ggml_library, n, k)
            points += ({"m": m, "n": n, "k": k, **measure(entries(m))} for m in SUITES[name]["tokens"])
            if options.json:
                options.json.write_text(json.dumps(results))
        table = tables.markdown(points, contest.ratios)
        print(f"## {options.kernels}, {name}, on {torch.cuda.get_device_name()}\n\n{table}\n", flush=True)
    wrong = wrong_results(contest, (point for points in results.values() for point in points))
    sys.exit("\n".join(["Wrong results:", *wrong]) if wrong else 0)


if __name__ == "__main__":
    main()
