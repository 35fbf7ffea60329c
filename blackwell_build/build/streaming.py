"""Runs the user's command as if it were run directly, and keeps a copy of its output."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NamedTuple

from blackwell_build.signals import caught, signals_named

_CHUNK = 1 << 16
# A daemon that the command started, such as sccache's, may hold the pipes open for good.
_QUIET_SECONDS = 0.5
_WAKE_SECONDS = 0.1
_BROKEN_PIPE = 141
_FORWARDED = signals_named("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGBREAK")


class Ended(NamedTuple):
    """`status` is as a shell gives it: 128 + N after signal N."""

    status: int
    was_stopped: bool


class _Pump(threading.Thread):
    """Copies one of the command's streams to one of ours, and to the log."""

    def __init__(self, destination: int, log: BinaryIO) -> None:
        super().__init__(daemon=True)
        self._destination, self._log = destination, log
        self._source, self.inlet = _channel(destination)
        self._chunks = 0
        self._writing = False

    def run(self) -> None:
        unfinished_line = b""
        with suppress(OSError):  # The end of a terminal's output, or our own reader has gone.
            while chunk := os.read(self._source, _CHUNK):
                self._chunks += 1
                self._writing = True
                # Whole lines only, so that the two streams do not tear each other's in the log.
                lines, newline, unfinished_line = (unfinished_line + chunk).rpartition(b"\n")
                if len(unfinished_line) > _CHUNK:
                    lines, newline, unfinished_line = lines + newline + unfinished_line, b"", b""
                self._keep(lines + newline)
                while chunk:
                    chunk = chunk[os.write(self._destination, chunk) :]
                self._writing = False
        self._keep(unfinished_line)
        os.close(self._source)

    def _keep(self, output: bytes) -> None:
        with suppress(OSError, ValueError):  # A full disk costs the explanation, not the build.
            self._log.write(output)

    def drain(self) -> None:
        seen = -1
        while self.is_alive() and (self._writing or seen != self._chunks):
            seen = self._chunks
            self.join(_QUIET_SECONDS)


def _channel(destination: int) -> tuple[int, int]:
    """A terminal where ours is one, so that colours and progress bars survive."""
    if sys.platform != "win32" and os.isatty(destination):
        import termios
        import tty

        with suppress(OSError):
            source, inlet = os.openpty()
            tty.setraw(inlet)
            termios.tcsetwinsize(inlet, termios.tcgetwinsize(destination))
            return source, inlet
    return os.pipe()


def stream(
    command: Sequence[str], environment: Mapping[str, str], log: BinaryIO, *, keep_stdout_clear: bool
) -> Ended:
    pumps = [_Pump(2 if keep_stdout_clear else 1, log), _Pump(2, log)]
    for pump in pumps:
        pump.start()
    # Caught from before the start: a signal in between would end this process and leave the command running.
    with caught(_FORWARDED) as early:
        try:
            # Inherited descriptors stay open: make's job server travels in them.
            child = subprocess.Popen(
                command, env=environment, stdout=pumps[0].inlet, stderr=pumps[1].inlet, close_fds=False
            )
        finally:
            for pump in pumps:
                os.close(pump.inlet)
        with caught(_FORWARDED, partial(_forward, child)) as late:
            for number in early:  # Even a Ctrl-C: the command may not have been there to get it.
                child.send_signal(signal.SIGTERM if sys.platform == "win32" else number)
            status = _wait(child)
    for pump in pumps:
        pump.drain()
    status = status if status >= 0 else 128 - status
    return Ended(status, bool(early or late) or status == _BROKEN_PIPE)


def _wait(child: subprocess.Popen[bytes]) -> int:
    """Wakes now and then: Python handles a signal that lands just before a wait only after that wait."""
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    while waiter.is_alive():
        waiter.join(_WAKE_SECONDS)
    return child.returncode


def _forward(child: subprocess.Popen[bytes], number: int) -> None:
    if not _came_from_keyboard(number):
        child.send_signal(number)


def _came_from_keyboard(number: int) -> bool:
    """The terminal has then signalled the command too, and a second Ctrl-C would abort its clean-up."""
    if sys.platform == "win32":
        return number != signal.SIGTERM
    if number in (signal.SIGINT, signal.SIGQUIT):
        for descriptor in range(3):
            with suppress(OSError):
                return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
