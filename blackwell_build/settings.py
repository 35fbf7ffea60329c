"""A project's standing choices: `[tool.blackwell-build]` in its pyproject.toml."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_args

from blackwell_build.findings import BadInput
from blackwell_build.resolve.request import Fallback

FILE = "pyproject.toml"
_TABLE = "blackwell-build"
_LARGEST_FILE = 4 << 20


@dataclass(frozen=True)
class Settings:
    """No key names a program: `detect` in a stranger's checkout must not run their code."""

    gpu: tuple[str, ...] = ()
    arch: tuple[str, ...] = ()
    machine: tuple[str, ...] = ()
    portable: bool = False
    fallback: Fallback | None = None
    exact: bool = False
    allow_jit: bool = False
    kernels: tuple[str, ...] = ()
    require_gpu: bool = False


def read_settings(folder: Path) -> Settings:
    path = folder / FILE
    if not path.is_file():
        return Settings()
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise ValueError(f"it is larger than {_LARGEST_FILE >> 20} MiB")
        if b"blackwell" not in content.replace(b"\0", b""):
            return Settings()

        import tomllib

        return _settings(tomllib.loads(content.decode("utf-8-sig")).get("tool", {}))
    except (OSError, ValueError, RecursionError) as problem:
        raise BadInput(
            "input-unreadable", f"{path}: {problem}.", "correct the file, and save it as UTF-8."
        ) from None


def _settings(tools: Any) -> Settings:
    if not isinstance(tools, dict) or not isinstance(table := tools.get(_TABLE, {}), dict):
        raise ValueError(f"[tool.{_TABLE}] is not a table")
    if (misspelt := _TABLE.replace("-", "_")) in tools:
        raise ValueError(f"[tool.{misspelt}] must be spelled [tool.{_TABLE}]")
    defaults = {field.name.replace("_", "-"): field.default for field in fields(Settings)}
    values = {}
    for key, value in table.items():
        if key not in defaults:
            raise ValueError(f"[tool.{_TABLE}] has no key {key!r}. Its keys are {', '.join(defaults)}")
        values[key.replace("-", "_")] = _checked(key, value, defaults[key])
    return Settings(**values)


def _checked(key: str, value: Any, default: object) -> Any:
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        raise ValueError(f"{key} must be true or false")
    if default is None:
        if value in get_args(Fallback):
            return value
        raise ValueError(f"{key} must be one of {', '.join(get_args(Fallback))}")
    items = value if isinstance(value, list) else [value]
    if all(type(item) in (str, int, float) for item in items):
        return tuple(map(str, items))
    raise ValueError(f"{key} must be a string or a list of strings")
