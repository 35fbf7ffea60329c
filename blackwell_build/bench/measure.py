"""Measures a GPU's ceilings, and then each path's products."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from blackwell_build.bench.results import Bench, Ceilings, Timing, judge
from blackwell_build.bench.timing import Replay, median_times, new_stream
from blackwell_build.bench.workload import (
    WORKLOADS,
    RotatingWeights,
    dense_product,
    gaussian_operands,
    gaussian_weights,
    stored_bytes,
)
from blackwell_build.ops.abi import KernelPath
from blackwell_build.ops.library import Library
from blackwell_build.selftest.elements import DTYPES
from blackwell_build.selftest.memory import Arena

_MEMORY_BYTES = 1 << 30


def measure(
    library_file: Path,
    family: str,
    device: int,
    shapes: Sequence[tuple[int, int]],
    token_counts: Sequence[int],
    progress: Callable[[str, float], None],
) -> Bench:
    """The library must have been built with the family and with `ceilings`. Shapes are (N, K)."""
    library = Library(library_file)
    library.call("bwk_set_device", device)
    stream = new_stream()
    paths = [path for path in library.paths(family) if path != KernelPath.TWIN]
    progress("Measuring the ceilings", 0)
    tensor = {path.label: _tensor_ceiling(library, family, path, stream) for path in paths}
    ceilings = Ceilings(_memory_ceiling(library, stream), tensor)
    timings: list[Timing] = []
    for index, shape in enumerate(shapes):
        progress("Timing", index / len(shapes))
        timings += _time_shape(library, family, stream, paths, shape, token_counts, ceilings)
    return Bench(family, ceilings, tuple(timings))


def _microseconds(stream: int, enqueue: Callable[[int], None]) -> float:
    return median_times({"only": Replay(stream, enqueue)})["only"]


def _memory_ceiling(library: Library, stream: int) -> float:
    with Arena(library) as arena:
        data = arena.uninitialised(_MEMORY_BYTES)
        time = _microseconds(
            stream, lambda _: library.call("bwk_saturate_memory", data.address, data.size, stream)
        )
    return _MEMORY_BYTES / time / 1e3


def _tensor_ceiling(library: Library, family: str, path: KernelPath, stream: int) -> float:
    weights, operations = library.describe_weights(family, path, n=1, k=128), ctypes.c_double()
    time = _microseconds(
        stream, lambda _: library.call("bwk_saturate_tensor_cores", weights, operations, stream)
    )
    return operations.value / time / 1e6


def _time_shape(
    library: Library,
    family: str,
    stream: int,
    paths: Sequence[KernelPath],
    shape: tuple[int, int],
    token_counts: Sequence[int],
    ceilings: Ceilings,
) -> Iterator[Timing]:
    n, k = shape
    source = gaussian_weights(family, n, k)
    weight_bytes = stored_bytes(family, source)
    with Arena(library) as weight_arena:
        weights = {path.label: RotatingWeights(library, weight_arena, path, family, source) for path in paths}
        for m in token_counts:
            operands = gaussian_operands(family, source, m, k)
            with Arena(library) as arena:
                product = dense_product(arena, operands, n, WORKLOADS[family].y_type)
                replays = {
                    path: Replay(stream, rotation.multiplier(arena, product, stream), len(rotation.copies))
                    for path, rotation in weights.items()
                }
                times = median_times(replays)
            moved = weight_bytes + operands.x.nbytes + m * n * DTYPES[WORKLOADS[family].y_type].itemsize
            for path, rotation in weights.items():
                ran = library.instances(rotation.copies[0])[
                    library.plan(rotation.copies[0], product).instance
                ]
                yield judge(
                    (m, n, k),
                    path,
                    KernelPath(ran.path).label,
                    ran.name.decode(),
                    times[path],
                    ceilings,
                    moved,
                )
