"""Built kernel libraries, each in a folder named for everything that went into it."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from blackwell_build import folders

_MANIFEST = "manifest.json"
_MOST_ENTRIES = 32
_DRAFT_PREFIX = "draft-"
_ABANDONED_AFTER_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Library:
    """`instructions` are the tensor-core mnemonics of each machine-code target, with their counts."""

    path: Path
    instructions: dict[str, dict[str, int]]
    was_cached: bool


def _digest(library: Path, instructions: object) -> str:
    return hashlib.sha256(library.read_bytes() + json.dumps(instructions).encode()).hexdigest()


def look_up(key: str) -> Library | None:
    """A damaged entry counts as absent."""
    entry = folders.cache("kernels") / key
    try:
        manifest = json.loads((entry / _MANIFEST).read_bytes())
        library = entry / Path(manifest["library"]).name
        if _digest(library, manifest["instructions"]) != manifest["sha256"]:
            return None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    with suppress(OSError):
        os.utime(entry)
    return Library(library, manifest["instructions"], was_cached=True)


@contextmanager
def draft_folder() -> Iterator[Path]:
    """A private folder on the cache's file system, removed afterwards."""
    with tempfile.TemporaryDirectory(
        prefix=_DRAFT_PREFIX, dir=folders.cache("kernels"), ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def store(key: str, draft: Path, built: Path, instructions: dict[str, dict[str, int]]) -> Library:
    """The entry appears by one rename. If another process got there first, its entry stands."""
    staged, entry = draft / "entry", draft.with_name(key)
    staged.mkdir()
    library = built.rename(staged / built.name)
    manifest = {
        "library": library.name,
        "instructions": instructions,
        "sha256": _digest(library, instructions),
    }
    (staged / _MANIFEST).write_text(json.dumps(manifest))
    if entry.exists() and not look_up(key):
        with suppress(FileNotFoundError):
            entry.rename(draft / "damaged")
    try:
        staged.rename(entry)
    except OSError:
        if not look_up(key):
            raise
    _evict(entry.parent)
    return Library(entry / library.name, instructions, was_cached=False)


def _evict(folder: Path) -> None:
    with suppress(OSError):  # Another process is evicting too.
        newest_first = sorted(folder.iterdir(), key=lambda entry: -entry.stat().st_mtime)
        drafts = [entry for entry in newest_first if entry.name.startswith(_DRAFT_PREFIX)]
        abandoned = [
            entry for entry in drafts if time.time() - entry.stat().st_mtime > _ABANDONED_AFTER_SECONDS
        ]
        for entry in abandoned + [entry for entry in newest_first if entry not in drafts][_MOST_ENTRIES:]:
            shutil.rmtree(entry, ignore_errors=True)
