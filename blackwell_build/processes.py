"""Child processes that never outlive this one."""

import atexit
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from blackwell_build.signals import stops_postponed

_GRACE_SECONDS = 2
_running: set[subprocess.Popen[bytes]] = set()


@contextmanager
def child_process(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a program with its output on one pipe. Leaving early stops it and all that it started."""
    with ExitStack() as on_leaving:
        with stops_postponed():
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=folder,
                process_group=None if sys.platform == "win32" else 0,
            )
            _running.add(child)
            on_leaving.callback(_release, child)
        yield child


def _release(child: subprocess.Popen[bytes]) -> None:
    _stop(child)
    _running.discard(child)
    if child.stdout:
        child.stdout.close()


def _stop(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is not None:
        return
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
        return
    # SIGTERM comes first because Ninja must pass it on: its compilers have process groups of their own.
    with suppress(ProcessLookupError, PermissionError):  # The whole group has ended.
        os.killpg(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.01)
            child.poll()
            os.killpg(child.pid, 0)
        os.killpg(child.pid, signal.SIGKILL)


@atexit.register
def _stop_those_of_other_threads() -> None:
    for child in list(_running):
        _stop(child)
