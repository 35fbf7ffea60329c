"""Signals that must not end this process while it has a child to stop or to tell."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType


def signals_named(*names: str) -> list[int]:
    """Those that this system has."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


@contextmanager
def caught(numbers: Iterable[int], react: Callable[[int], None] | None = None) -> Iterator[list[int]]:
    """Lists the signals that arrive. An ignored one stays ignored, so that children inherit `nohup`."""
    received: list[int] = []

    def handle(number: int, _frame: FrameType | None) -> None:
        received.append(number)
        if react:
            react(number)

    heeded = [number for number in numbers if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    previous = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def stops_postponed() -> Iterator[None]:
    """Python's handlers raise wherever the main thread is, such as between a fork and its record."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    stops = signals_named("SIGINT", "SIGTERM", "SIGHUP") if in_main_thread else []
    received: list[int] = []
    try:
        with caught(number for number in stops if callable(signal.getsignal(number))) as received:
            yield
    finally:
        for number in received:
            signal.raise_signal(number)
