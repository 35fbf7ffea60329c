"""The options that commands share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from blackwell_build.arch.gpu_names import WELL_KNOWN
from blackwell_build.resolve.request import Fallback

Command = Callable[..., None]


@dataclass(frozen=True)
class Shared:
    as_json: bool = False
    nvcc: Path | None = None
    cmake: Path | None = None
    arch: tuple[str, ...] = ()
    gpu: tuple[str, ...] = ()
    machine: tuple[Path, ...] = ()
    portable: bool = False
    fallback: Fallback | None = None
    exact: bool = False
    allow_jit: bool = False
    force: bool = False


def _gpu_names(_context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
    """Without spaces, which shells would split at."""
    names = (name.lower().replace(" ", "-") for name in WELL_KNOWN)
    return [name for name in names if name.startswith(typed.lower())]


_PATH = click.Path(path_type=Path)
_SHARED = (
    click.option(
        "--gpu",
        multiple=True,
        metavar="NAME",
        shell_complete=_gpu_names,
        help='A GPU: "RTX 5090", b200, 12.1. Repeatable.',
    ),
    click.option(
        "--arch", multiple=True, metavar="LIST", help='Architectures: 120, "89;120", sm_120, native.'
    ),
    click.option(
        "--machine", multiple=True, type=_PATH, metavar="FILE", help="GPUs from `detect --json`. Repeatable."
    ),
    click.option("--portable", is_flag=True, help="Every common GPU from Turing on."),
    click.option("--nvcc", type=_PATH, help="Use this toolkit and no other."),
    click.option("--cmake", type=_PATH, help="Use this CMake."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
)
_RESOLUTION = (
    click.option(
        "--fallback",
        type=click.Choice(["none", "family", "forward"], case_sensitive=False),
        help="PTX for no other GPU, the rest of the family, or later generations too.",
    ),
    click.option("--exact", is_flag=True, help="Judge the list as typed; rewrite nothing."),
    click.option("--allow-jit", is_flag=True, help="Accept older PTX for a GPU that nvcc lacks."),
    click.option("--force", is_flag=True, help="Go on despite errors, if there is a list."),
)


def _with_options(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    @functools.wraps(command)
    def gather(**given: Any) -> None:
        shared = {field.name: given.pop(field.name) for field in fields(Shared) if field.name in given}
        command(shared=Shared(**shared), **given)

    decorated: Command = gather
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


def shared_options(command: Command) -> Command:
    """Passes the options as one argument, `shared`."""
    return _with_options(command, _SHARED)


def resolving_options(command: Command) -> Command:
    """`shared_options`, with those that steer the resolver."""
    return _with_options(command, _SHARED + _RESOLUTION)
