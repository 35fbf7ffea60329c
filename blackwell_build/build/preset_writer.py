"""Adds the resolved settings to CMakeUserPresets.json, for IDEs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from blackwell_build.build.files import write_atomically
from blackwell_build.build.presets import USER_PRESETS, read_presets_file
from blackwell_build.build.project import Project
from blackwell_build.emit.cmake_variables import HOOK, HOOK_VARIABLE

PRESET_NAME = "blackwell-build"


def read_user_presets(source: Path) -> dict[str, Any]:
    path = source / USER_PRESETS
    return read_presets_file(path) if path.exists() else {"version": 3}


def write_preset(project: Project, generator: str, toolset: str, ours: Mapping[str, str]) -> Path:
    """Other presets, and whatever the user added to this one, stay as they are."""
    document = read_user_presets(project.source)
    presets = document.setdefault("configurePresets", [])
    preset = next((each for each in presets if each["name"] == PRESET_NAME), None)
    if preset is None:
        preset = {"name": PRESET_NAME, "displayName": "CUDA settings from blackwell-build"}
        presets.append(preset)

    arguments = project.arguments
    if (parent := arguments.options.get("--preset")) and parent != PRESET_NAME:
        preset["inherits"] = parent
    preset["generator"] = generator
    for key, value in (("toolset", toolset), ("architecture", arguments.options.get("-A"))):
        preset.update({key: value} if value else {})
    inside = project.build.is_relative_to(project.source)
    build = project.build.relative_to(project.source) if inside else project.build
    preset["binaryDir"] = "${sourceDir}/" * inside + _literal(build.as_posix())

    variables = preset.setdefault("cacheVariables", {})
    if str(variables.get(HOOK_VARIABLE)).endswith(HOOK) and HOOK_VARIABLE not in ours:
        del variables[HOOK_VARIABLE]
    for name, value in {**arguments.variables, **ours}.items():
        kind = arguments.types.get(name)
        variables[name] = {"type": kind, "value": _literal(value)} if kind else _literal(value)

    path = project.source / USER_PRESETS
    write_atomically(path, (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode())
    return path


def _literal(text: str) -> str:
    return text.replace("$", "${dollar}")
