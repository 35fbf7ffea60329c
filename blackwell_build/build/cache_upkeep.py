"""Measures and empties the cache. Only this tool's own sections of the folder are touched."""

import shutil
from pathlib import Path
from typing import NamedTuple

from blackwell_build import folders
from blackwell_build.build import kernel_cache

_SECTIONS = ("kernels", "toolkits")


class Usage(NamedTuple):
    entries: int
    size: int


def _entries(section: str) -> list[Path]:
    return [entry for entry in folders.cache(section).iterdir() if entry.is_dir() and not entry.is_symlink()]


def usage() -> dict[str, Usage]:
    def measured(entries: list[Path]) -> Usage:
        return Usage(
            len(entries), sum(path.lstat().st_size for entry in entries for path in entry.rglob("*"))
        )

    return {section: measured(_entries(section)) for section in _SECTIONS}


def clear() -> None:
    with kernel_cache.sole_use():
        for section in _SECTIONS:
            for entry in _entries(section):
                shutil.rmtree(entry)
