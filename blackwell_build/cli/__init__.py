"""The command line: one thin command a file, loaded only when it is called."""

import atexit
import gc
import importlib
import io
import signal
import sys
from types import FrameType
from typing import NoReturn

import click

from blackwell_build import folders
from blackwell_build.cli.outcome import Exit, fail
from blackwell_build.findings import BadInput, error
from blackwell_build.signals import signals_named

COMMANDS = ("detect", "resolve", "configure", "preflight", "run", "explain", "inspect", "bench", "cache")
_FOR_THE_CMAKE_PACKAGE = "cmake-settings"


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*COMMANDS, _FOR_THE_CMAKE_PACKAGE):
            return None
        command: click.Command = importlib.import_module(f".{cmd_name.replace('-', '_')}", __name__).command
        return command


def _print_cmake_dir(ctx: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(folders.bundled("cmake").as_posix())
        ctx.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="blackwell-build", prog_name="blackwell-build")
@click.option(
    "--cmake-dir",
    is_flag=True,
    expose_value=False,
    callback=_print_cmake_dir,
    help="Print the folder of the CMake package and exit.",
)
def program() -> None:
    """CUDA build settings that fit your GPUs, driver, toolkit and CMake.

    \b
    Examples:
      blackwell-build detect
      blackwell-build preflight --gpu "RTX 5090"
      blackwell-build configure llama.cpp -- -DGGML_CUDA=ON
    """


def _stop(signal_number: int, _frame: FrameType | None) -> NoReturn:
    # Unwinding, unlike the default action, stops child processes and removes unfinished files.
    raise SystemExit(128 + signal_number)


def main() -> NoReturn:
    # Collecting garbage during imports and at exit would cost a short command a tenth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A pipe on Windows is cp1252.
    for number in signals_named("SIGTERM", "SIGHUP"):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _stop)
    arguments = sys.argv[1:]
    as_json = "--json" in (arguments[: arguments.index("--")] if "--" in arguments else arguments)
    try:
        sys.exit(program.main(arguments, "blackwell-build", standalone_mode=False))
    except BadInput as bad:
        fail(bad.finding, Exit.BAD_INPUT, as_json)
    except click.ClickException as wrong:
        if as_json:
            fail(error("usage", wrong.format_message()), Exit.BAD_INPUT, as_json)
        wrong.show()
        sys.exit(Exit.BAD_INPUT)
    except click.Abort:
        fail(error("interrupted", "Stopped before it was done."), Exit.INTERRUPTED, as_json)
    except OSError as refused:
        fail(error("system-error", str(refused)), Exit.ERROR_FOUND, as_json)
