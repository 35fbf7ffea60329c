"""The machine file: the GPUs and driver in the output of `detect --json`. Format 1."""

import json
import re
from typing import Any

from blackwell_build.arch import Capability
from blackwell_build.arch.releases import dotted, parse_version
from blackwell_build.findings import BadInput
from blackwell_build.machine import Driver, Gpu, Host

FORMAT = 1
LARGEST_FILE = 4 << 20
_WRITE_IT_AGAIN = ("write it on the machine with the GPU:", "blackwell-build detect --json > gpu.json")


def host_to_json(host: Host) -> dict[str, object]:
    driver = host.driver
    return {
        "gpus": [_gpu_to_json(gpu) for gpu in host.gpus],
        "hidden_gpus": [_gpu_to_json(gpu) for gpu in host.hidden_gpus],
        "driver": driver and {"version": driver.version, "cuda": driver.cuda and dotted(driver.cuda)},
    }


def _gpu_to_json(gpu: Gpu) -> dict[str, object]:
    return {
        "name": gpu.name,
        "compute_capability": gpu.capability and str(gpu.capability),
        "source": gpu.source,
    }


def host_from_json(content: bytes, label: str) -> Host:
    try:
        if len(content) > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE >> 20} MiB")
        # Numbers stay text, so that an unquoted 12.0 or 576.80 keeps its digits.
        return _host(json.loads(content, parse_float=str, parse_int=str), label)
    except (ValueError, RecursionError) as problem:
        raise BadInput(
            "input-unreadable", f"{label} is not a usable machine file: {problem}.", *_WRITE_IT_AGAIN
        ) from None


def _host(document: Any, label: str) -> Host:
    if not isinstance(document, dict) or not isinstance(document.get("gpus"), list):
        raise ValueError('it has no "gpus" list')
    if document.get("schema", str(FORMAT)) != str(FORMAT):
        raise ValueError(f"its schema is {document['schema']}, and this release reads {FORMAT}")
    if not document["gpus"]:
        raise ValueError("it lists no GPU")
    return Host(label, tuple(map(_gpu, document["gpus"])), _driver(document.get("driver")))


def _gpu(record: Any) -> Gpu:
    if not isinstance(record, dict) or not isinstance(record.get("compute_capability"), str):
        raise ValueError('a GPU has no "compute_capability", such as "12.0"')
    capability = Capability.parse(record["compute_capability"])
    return Gpu(str(record.get("name") or f"{capability} GPU"), capability, "machine file")


def _driver(record: Any) -> Driver | None:
    if record is None:
        return None
    if not isinstance(record, dict):
        raise ValueError('"driver" is neither null nor an object with "version" and "cuda"')
    version, cuda = _dotted_number(record, "version"), _dotted_number(record, "cuda")
    return Driver(version, (*parse_version(cuda), 0)[:2] if cuda else None) if version or cuda else None


def _dotted_number(record: dict[str, Any], key: str) -> str | None:
    text = str(record.get(key) or "").strip()
    if text and not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6})*", text):
        raise ValueError(f"the driver's {key} {text[:40]!r} is not a version number")
    return text or None
