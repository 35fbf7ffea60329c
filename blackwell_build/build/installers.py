"""Notices when an installer succeeded without building."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from blackwell_build import shell
from blackwell_build.findings import Finding, info, warning

_BUILT = re.compile(rb"Building (wheel|editable) for|Running setup.py|^\s*Built ")
_QUIET = re.compile(r"-q+|--quiet")


def is_pip_install(command: Sequence[str]) -> bool:
    names = [Path(word).stem.lower() for word in command[:4]]
    return any(re.fullmatch(r"pip[\d.]*", name) for name in names) and bool(
        {"install", "wheel"} & set(command)
    )


def installer_findings(command: Sequence[str], log: BinaryIO) -> list[Finding]:
    if not is_pip_install(command):
        return []
    rebuild = "--no-binary NAME --force-reinstall --no-deps"
    if any(map(_QUIET.fullmatch, command)):
        message = (
            "pip's cache was off. A package that was installed already, or has a published wheel, "
            "is not rebuilt."
        )
        return [info("wheel-cache-off", message, f"to be sure, add {rebuild}.")]
    log.seek(0)
    if any(map(_BUILT.search, log)):
        return []
    return [
        warning(
            "nothing-was-built",
            "pip compiled nothing: it kept what was installed or took a ready wheel, "
            "which may be for another GPU.",
            f"add {rebuild}, or check the package's GPU code:",
            shell.command("blackwell-build", "inspect", "--package", "NAME"),
        )
    ]
