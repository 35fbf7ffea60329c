"""Reads a configure preset. CMake has no way to print one in full."""

import json
import os
import platform
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from blackwell_build.findings import BadInput

USER_PRESETS = "CMakeUserPresets.json"
_MAPS = ("cacheVariables", "environment")


@dataclass(frozen=True)
class Preset:
    variables: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    generator: str = ""
    toolset: str = ""
    build: Path | None = None


def read_presets_file(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError) as problem:
        raise BadInput("input-unreadable", f"{path} cannot be read: {problem}", "correct the file.") from None
    presets = document.get("configurePresets", []) if isinstance(document, dict) else None
    if not isinstance(presets, list) or not all(
        isinstance(each, dict) and "name" in each for each in presets
    ):
        raise BadInput("input-unreadable", f"{path} is not a CMake presets file.", "correct the file.")
    return dict(document)


def load_preset(source: Path, name: str) -> Preset:
    known: dict[str, dict[str, Any]] = {}
    seen: set[Path] = set()
    for path in filter(Path.exists, (source / USER_PRESETS, source / "CMakePresets.json")):
        _collect(path, source, known, seen)
    if name not in known:
        usable = ", ".join(each for each in known if not known[each].get("hidden")) or "none"
        raise BadInput("usage", f"{source} has no configure preset {name!r}.", f"choose among: {usable}.")
    try:
        return _expanded(_inherited(name, known), name, source)
    except (KeyError, TypeError, AttributeError, RecursionError):
        check = ("let CMake say where:", "cmake --list-presets")
        raise BadInput("input-unreadable", f"The preset {name!r} is malformed.", *check) from None


def _collect(path: Path, source: Path, known: dict[str, dict[str, Any]], seen: set[Path]) -> None:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    document = read_presets_file(path)
    for preset in document.get("configurePresets", []):
        known[preset["name"]] = {**preset, "fileDir": str(path.parent)}
    expand = _expander(source, {"fileDir": str(path.parent)}, {})
    for included in document.get("include", []):
        _collect(path.parent / expand(str(included)), source, known, seen)


def _inherited(name: str, known: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    preset = known[name]
    parents = preset.get("inherits", [])
    parents = [parents] if isinstance(parents, str) else parents
    merged: dict[str, Any] = {}
    # The first parent wins over later ones.
    for layer in (*(_inherited(parent, known) for parent in reversed(parents)), preset):
        merged |= layer | {key: merged.get(key, {}) | layer.get(key, {}) for key in _MAPS}
    return merged


def _expanded(preset: dict[str, Any], name: str, source: Path) -> Preset:
    generator = preset.get("generator", "")
    macros = {"presetName": name, "generator": generator, "fileDir": preset["fileDir"]}
    expand = _expander(source, macros, preset["environment"])
    values = {key: _plain(value) for key, value in preset["cacheVariables"].items() if value is not None}
    if "toolchainFile" in preset:
        values["CMAKE_TOOLCHAIN_FILE"] = preset["toolchainFile"]
    return Preset(
        {key: expand(value) for key, value in values.items()},
        {key: expand(value) for key, value in preset["environment"].items() if value is not None},
        generator,
        _plain(preset.get("toolset", "")),
        source / expand(preset["binaryDir"]) if "binaryDir" in preset else None,
    )


def _plain(value: Any) -> str:
    value = value.get("value", "") if isinstance(value, dict) else value
    return str(value).upper() if isinstance(value, bool) else str(value)


def _expander(
    source: Path, own: Mapping[str, str], environment: Mapping[str, str | None]
) -> Callable[[str], str]:
    macros = {
        "sourceDir": str(source),
        "sourceParentDir": str(source.parent),
        "sourceDirName": source.name,
        "hostSystemName": platform.system(),
        "dollar": "$",
        "pathListSep": os.pathsep,
        **own,
    }

    def value_of(macro: re.Match[str]) -> str:
        namespace, name = macro.groups()
        if namespace == "env" and name in environment:
            return expand(environment[name] or "")
        return os.environ.get(name, "") if namespace else macros.get(name, macro[0])

    def expand(text: str) -> str:
        return re.sub(r"\$(env|penv|)\{([^}]*)\}", value_of, text)

    return expand
