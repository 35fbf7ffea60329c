"""Built kernel libraries, each in a folder named for everything that went into it."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from blackwell_build import folders
from blackwell_build.kernel_families import InstructionCounts

_MANIFEST = "manifest.json"
_MOST_ENTRIES = 32
_DRAFT_PREFIX = "draft-"


@dataclass(frozen=True)
class Library:
    path: Path
    instructions: InstructionCounts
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
def sole_use() -> Iterator[None]:
    """Writers take turns: a compile fills the machine, and the one before may have made the same entry."""
    from filelock import FileLock

    with FileLock(folders.cache_root() / "lock"):
        yield


@contextmanager
def draft_folder() -> Iterator[Path]:
    """A scratch folder on the cache's file system. Call it within `sole_use`."""
    folder = folders.cache("kernels")
    for left_by_a_kill in folder.glob(f"{_DRAFT_PREFIX}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=folder, ignore_cleanup_errors=True) as draft:
        yield Path(draft)


def store(key: str, draft: Path, built: Path, instructions: InstructionCounts) -> Library:
    """The entry appears by one rename, so readers need no lock."""
    staged, entry = draft / "entry", draft.with_name(key)
    staged.mkdir()
    library = built.rename(staged / built.name)
    manifest = {
        "library": library.name,
        "instructions": instructions,
        "sha256": _digest(library, instructions),
    }
    (staged / _MANIFEST).write_text(json.dumps(manifest))
    with suppress(FileNotFoundError):
        entry.rename(draft / "damaged")
    staged.rename(entry)

    others = [each for each in entry.parent.iterdir() if each not in (draft, entry)]
    for unused in sorted(others, key=lambda each: -each.stat().st_mtime)[_MOST_ENTRIES - 1 :]:
        shutil.rmtree(unused, ignore_errors=True)
    return Library(entry / library.name, instructions, was_cached=False)
