"""Where the tool's own files lie."""

import os
from pathlib import Path


def bundled(name: str) -> Path:
    """`cmake` or `kernels`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def cache(section: str) -> Path:
    """A folder in the cache, made on demand. The cache holds code that gets loaded, so it is private."""
    if moved := os.environ.get("BLACKWELL_BUILD_CACHE"):
        root = Path(moved).expanduser().absolute()
    else:
        from platformdirs import user_cache_path

        root = user_cache_path("blackwell-build", appauthor=False)
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        (root / section).mkdir(0o700, exist_ok=True)
    except OSError as refused:
        advice = "Set BLACKWELL_BUILD_CACHE to a folder that can be written."
        raise OSError(f"The cache {root} cannot be made: {refused.strerror}. {advice}") from None
    return root / section
