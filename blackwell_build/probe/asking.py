"""Questions to programs and libraries that may fail or never answer."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from blackwell_build.processes import child_process

Value = TypeVar("Value")
PROGRAM_TIME_LIMIT = 20.0


class Background(Generic[Value]):
    """A call in its own thread. Unlike an executor's, the thread cannot hold up exit if the call hangs."""

    def __init__(self, call: Callable[[], Value]) -> None:
        self._outcome: list[Value] = []
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=[call], daemon=True)
        self._thread.start()

    def _run(self, call: Callable[[], Value]) -> None:
        try:
            self._outcome.append(call())
        except Exception as failure:
            self._failure = failure

    def result(self, time_limit: float | None = None) -> Value:
        self._thread.join(time_limit)
        if self._failure:
            raise self._failure
        if not self._outcome:
            raise TimeoutError(f"no answer in {time_limit:g} s")
        return self._outcome[0]


class Answer(NamedTuple):
    """`text` is stdout and stderr together, or why the program gave neither."""

    ok: bool
    text: str


def ask(
    *command: str | Path,
    environment: Mapping[str, str] | None = None,
    folder: Path | None = None,
    time_limit: float = PROGRAM_TIME_LIMIT,
) -> Answer:
    in_english = {**(os.environ if environment is None else environment), "LC_ALL": "C"}
    try:
        with child_process(command, in_english, folder) as child:
            output, _ = child.communicate(timeout=time_limit)
    except subprocess.TimeoutExpired:
        return Answer(False, f"no answer in {time_limit:g} s")
    except OSError as refused:
        return Answer(False, refused.strerror or str(refused))
    return Answer(child.returncode == 0, output.decode(errors="replace"))


def find_program(name: Path, environment: Mapping[str, str]) -> Path | None:
    """pathlib drops the dot of ./nvcc, so the current folder is tried before PATH."""
    found = shutil.which(name.absolute()) or shutil.which(name, path=environment.get("PATH"))
    return Path(found).absolute() if found else None


def read_text(path: Path) -> str:
    """The file's text, or nothing if it cannot be read."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
