"""Times our MXFP4 product beside ggml, Humming and cuBLAS, interleaved, and checks every result.

    python benchmarks/kernels/compare.py LIBRARY --peers FOLDER [--suite grid] [--json FILE]

LIBRARY is the file that `blackwell-build preflight` builds. Needs PyTorch.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import contenders
import numpy as np
import peers
import tables
import torch
from shapes import SUITES

from blackwell_build.bench.timing import Replay, median_times
from blackwell_build.bench.workload import gaussian_weights
from blackwell_build.ops import Library
from blackwell_build.selftest.mxfp4 import Mxfp4

OUR_NMSE_LIMIT = 3e-5
# A peer beyond this was called wrongly, and its time means nothing.
PEER_NMSE_LIMIT = 1e-4


def nmse(entry, source):
    """Against float64 on the activations as given, over a sample that includes the edges."""
    y = entry.result()
    if not y.isfinite().all():
        return float("inf")
    tokens, rows = (
        np.unique(np.linspace(0, size - 1, most).astype(int))
        for size, most in zip(y.shape, (16, 256), strict=True)
    )
    weights = Mxfp4(source.codes[rows], source.scales[rows]).values()
    reference = entry.x[tokens].double().cpu().numpy() @ weights.T
    error = y[tokens][:, rows].double().cpu().numpy() - reference
    return float(np.sum(error**2) / np.sum(reference**2))


def wall_microseconds(call, repeats):
    """How long the host takes to make the call, and how long until the GPU has finished it too."""
    call()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    enqueued = time.perf_counter()
    torch.cuda.synchronize()
    return [(end - start) / repeats * 1e6 for end in (enqueued, time.perf_counter())]


def measure_shape(library, ggml_library, n, k, token_counts):
    source = gaussian_weights(n, k)
    ours, ggml = contenders.Ours(library, source), contenders.Ggml(ggml_library, library, source)
    humming, cublas = contenders.Humming(source), contenders.Cublas(source)
    _, repack = wall_microseconds(ours.repack, 5)
    for m in token_counts:
        f32 = torch.randn(m, k, device="cuda")
        bf16 = f32.bfloat16()
        entries = {
            "ours f32": ours.enter(f32),
            "ggml": ggml.enter(f32),
            "ours bf16": ours.enter(bf16),
            "humming": humming.enter(bf16),
            "cublas": cublas.enter(bf16),
        }
        times = median_times({name: Replay(e.stream, e.enqueue, e.copies) for name, e in entries.items()})
        errors = {name: nmse(entry, source) for name, entry in entries.items()}
        host, _ = wall_microseconds(lambda entry=entries["ours bf16"]: entry.enqueue(0), 50)
        yield {"m": m, "n": n, "k": k, "us": times, "nmse": errors, "repack_us": repack, "python_us": host}
    ggml.close()


def wrong_results(points):
    return [
        f"{name} at M={point['m']} N={point['n']} K={point['k']}: NMSE {error:.1e}"
        for point in points
        for name, error in point["nmse"].items()
        if not error <= (OUR_NMSE_LIMIT if name.startswith("ours") else PEER_NMSE_LIMIT)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--peers", type=Path, required=True, help="where the peers are fetched and built")
    parser.add_argument("--suite", choices=SUITES, action="append", help="default: all")
    parser.add_argument("--json", type=Path, help="a file for every measurement")
    options = parser.parse_args()

    major, minor = torch.cuda.get_device_capability()
    ggml_file, packages = peers.prepare(options.peers.absolute(), f"{major}{minor}{'a' * (major == 12)}-real")
    sys.path.append(str(packages))
    torch.manual_seed(0)
    torch.cuda.set_stream(torch.cuda.Stream())
    library, ggml_library = Library(options.library), contenders.GgmlLibrary(ggml_file)

    results = {name: [] for name in options.suite or SUITES}
    for name, points in results.items():
        for n, k in SUITES[name]["shapes"]:
            points += measure_shape(library, ggml_library, n, k, SUITES[name]["tokens"])
            if options.json:
                options.json.write_text(json.dumps(results))
        print(f"## {name}, on {torch.cuda.get_device_name()}\n\n{tables.markdown(points)}\n", flush=True)
    wrong = wrong_results(point for points in results.values() for point in points)
    sys.exit("\n".join(["Wrong results:", *wrong]) if wrong else 0)


if __name__ == "__main__":
    main()
