"""Where the tool's own files lie."""

import os
import sys
from functools import cache as remembered
from pathlib import Path

# A folder of its own, so that the one the user names keeps its permissions and its other files.
_LAYOUT = "v1"


def bundled(name: str) -> Path:
    """`cmake` or `kernels`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def cache(section: str) -> Path:
    (cache_root() / section).mkdir(exist_ok=True)
    return cache_root() / section


@remembered
def cache_root() -> Path:
    """Made on demand. It holds code that gets loaded, so it is private to its user."""
    if moved := os.environ.get("BLACKWELL_BUILD_CACHE"):
        candidates = [Path(moved).expanduser().absolute() / _LAYOUT]
    else:
        import tempfile

        from platformdirs import user_cache_path

        # Containers often run as a user whose home cannot be written.
        user = "" if sys.platform == "win32" else f"-{os.geteuid()}"
        candidates = [
            user_cache_path("blackwell-build", appauthor=False) / _LAYOUT,
            Path(tempfile.gettempdir(), f"blackwell-build-{_LAYOUT}{user}"),
        ]
    for root in candidates:
        try:
            return _made_private(root)
        except OSError as refused:
            reason = refused.strerror or refused
    raise OSError(
        f"The cache {root} cannot be used: {reason}. Set BLACKWELL_BUILD_CACHE to a folder of your own."
    )


def _made_private(root: Path) -> Path:
    root.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        if root.is_symlink() or root.stat().st_uid != os.geteuid():
            raise OSError("it is a link, or belongs to another user")
        root.chmod(0o700)
    return root
