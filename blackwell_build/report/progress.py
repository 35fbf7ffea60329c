"""A progress bar on stderr that leaves nothing behind."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_display() -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with a step's name and the fraction done. A log gets one line a step."""
    if not sys.stderr.isatty():
        shown: set[str] = set()

        def log(step: str, _done: float) -> None:
            if step not in shown:
                shown.add(step)
                print(f"{step}...", file=sys.stderr, flush=True)

        yield log
        return

    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from blackwell_build.report.terminal import console

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console(err=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda step, done: bar.update(task, description=step, completed=done)
