"""Where an installed Python package's files are. Nothing of the package is imported."""

import importlib.machinery
import importlib.metadata
import importlib.util
import os
import re
import sys
from pathlib import Path

from blackwell_build import shell
from blackwell_build.findings import BadInput

_NAME = re.compile(r"\w[\w-]*(\.\w[\w-]*)*")


def package_paths(name: str) -> list[Path]:
    """`name` is a distribution's (llama-cpp-python) or an importable one (llama_cpp, nvidia.cudnn)."""
    if not _NAME.fullmatch(name):
        raise BadInput("usage", f"--package wants a name such as torch, not {name!r}.")
    search_path = _search_path()
    distribution = next(iter(importlib.metadata.distributions(name=name, path=search_path)), None)
    if distribution is None:
        paths = _importable(name, search_path)
    else:
        recorded = (Path(str(distribution.locate_file(file))) for file in distribution.files or ())
        paths = [path for path in recorded if path.suffix not in (".py", ".pyc") and path.is_file()]
        # These record a pointer to the source folder, or nothing, in place of their files.
        if not paths or re.search(r'"editable":\s*true', distribution.read_text("direct_url.json") or ""):
            for top in (distribution.read_text("top_level.txt") or name.replace("-", "_")).split():
                paths += _importable(top, search_path)
    if not paths:
        raise BadInput(
            "input-unreadable",
            f"No package named {name} is installed for {sys.executable} or in the active environment.",
            "activate the environment that has it, or give its folder, which this shows:",
            shell.command("pip", "show", name),
        )
    return paths


def _search_path() -> list[str]:
    """With the active environment too, since pipx and uvx run this program in one of its own."""
    prefixes = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    patterns = ("lib/python*/site-packages", "Lib/site-packages")
    return [*sys.path, *(str(p) for prefix in prefixes for each in patterns for p in Path(prefix).glob(each))]


def _importable(name: str, search_path: list[str]) -> list[Path]:
    # Asking for a dotted name would import its parents.
    top, *inner = name.split(".")
    spec = importlib.machinery.PathFinder.find_spec(top, search_path)
    if spec is None and top not in sys.modules:
        spec = importlib.util.find_spec(top)  # An editable install's own finder.
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.origin and spec.has_location and not inner else []
    folders = [Path(folder, *inner) for folder in spec.submodule_search_locations]
    # Wheel repair tools put bundled libraries beside the package.
    return [path for folder in folders for path in (folder, Path(f"{folder}.libs")) if path.is_dir()]
