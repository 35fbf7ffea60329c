"""CUDA's reading of CUDA_VISIBLE_DEVICES."""

import re
from collections.abc import Sequence

from blackwell_build.machine import Gpu


def visible_positions(gpus: Sequence[Gpu], variable: str) -> list[int]:
    """Positions in `gpus`, which are in CUDA's order. The list ends at its first bad entry."""
    chosen: list[int] = []
    for entry in variable.split(","):
        matches = _positions(gpus, entry.strip())
        if not matches:
            break
        chosen += [position for position in matches if position not in chosen]
    return chosen


def uses_indices(variable: str) -> bool:
    return any(entry.strip()[:1].isdecimal() for entry in variable.split(","))


def _positions(gpus: Sequence[Gpu], entry: str) -> list[int]:
    if index := re.match(r"\+?[0-9]{1,9}", entry):
        return [int(index[0])] if int(index[0]) < len(gpus) else []
    identifiers: list[tuple[str, ...]]
    if entry.startswith(("GPU-", "MIG-GPU-")):
        prefix = entry.removeprefix("MIG-").partition("/")[0].lower()
        identifiers = [(gpu.uuid,) if gpu.uuid else () for gpu in gpus]
    elif entry.startswith("MIG-"):
        prefix, identifiers = entry.lower(), [gpu.mig_uuids for gpu in gpus]
    else:
        return []
    matches = [
        at for at, known in enumerate(identifiers) if any(one.lower().startswith(prefix) for one in known)
    ]
    if matches:
        return matches if len(matches) == 1 else []
    # It may mean any GPU whose identifier could not be read.
    unidentified = [at for at, known in enumerate(identifiers) if not known]
    return unidentified if entry.startswith("GPU-") or len(unidentified) == len(gpus) else []
