"""Times launches in CUDA graphs, through the driver's API, so that the host's speed plays no part."""

import ctypes
import statistics
import sys
from collections.abc import Callable, Mapping
from ctypes import byref, c_float, c_uint64, c_void_p
from functools import cache

_NON_BLOCKING = 1
_CAPTURE_RELAXED = 2
# Long enough that starting the graph, a few microseconds, is lost in it.
_GRAPH_MICROSECONDS = 1000


class DriverError(RuntimeError):
    pass


@cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def _call(name: str, *arguments: object) -> None:
    if result := getattr(_driver(), name)(*arguments):
        raise DriverError(f"{name} failed with CUDA error {result}")


def new_stream() -> int:
    stream = c_void_p()
    _call("cuStreamCreate", byref(stream), _NON_BLOCKING)
    return stream.value or 0


def synchronize() -> None:
    _call("cuCtxSynchronize")


class Replay:
    """A graph of `enqueue(0)` to `enqueue(copies - 1)`, as many times over as make a measurable length."""

    def __init__(self, stream: int, enqueue: Callable[[int], object], copies: int = 1) -> None:
        self._stream = c_void_p(stream)
        self._graph = c_void_p()
        self._events = (c_void_p(), c_void_p())
        for event in self._events:
            _call("cuEventCreate", byref(event), 0)
        # Libraries load code and size their pools on first use, which a capture must not see.
        synchronize()
        enqueue(0)
        synchronize()
        self._capture(enqueue, copies, rounds=1)
        if (rounds := int(_GRAPH_MICROSECONDS / (self.sample() * copies)) + 1) > 1:
            _call("cuGraphExecDestroy", self._graph)
            self._capture(enqueue, copies, rounds)

    def sample(self) -> float:
        """Microseconds for one call. An untimed replay goes first, to keep the GPU busy meanwhile."""
        for event in self._events:
            _call("cuGraphLaunch", self._graph, self._stream)
            _call("cuEventRecord", event, self._stream)
        _call("cuEventSynchronize", self._events[1])
        milliseconds = c_float()
        _call("cuEventElapsedTime", byref(milliseconds), *self._events)
        return milliseconds.value * 1000 / self._calls

    def close(self) -> None:
        _call("cuGraphExecDestroy", self._graph)
        for event in self._events:
            _call("cuEventDestroy_v2", event)

    def _capture(self, enqueue: Callable[[int], object], copies: int, rounds: int) -> None:
        self._calls = copies * rounds
        graph = c_void_p()
        _call("cuStreamBeginCapture_v2", self._stream, _CAPTURE_RELAXED)
        try:
            for call in range(self._calls):
                enqueue(call % copies)
        finally:
            _call("cuStreamEndCapture", self._stream, byref(graph))
        _call("cuGraphInstantiateWithFlags", byref(self._graph), graph, c_uint64(0))
        _call("cuGraphDestroy", graph)


def median_times(replays: Mapping[str, Replay], samples: int = 15) -> dict[str, float]:
    """Samples the replays in turn, so that all meet the same clocks and heat, and closes them."""
    rounds = [{name: replay.sample() for name, replay in replays.items()} for _ in range(samples)]
    for replay in replays.values():
        replay.close()
    return {name: statistics.median(times[name] for times in rounds) for name in replays}
