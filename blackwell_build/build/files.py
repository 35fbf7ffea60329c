import os
import secrets
import shutil
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, mode: int | None = None) -> None:
    """Readers see the old file or the new one. A link is followed, and permissions are kept."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # Such as /dev/null, which must not be replaced.
        return
    path = Path(os.path.realpath(path))
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.write_bytes(content)
        if mode is not None:
            draft.chmod(mode)
        elif path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
