"""GPUs through nvidia-smi, which some sandboxes offer without its libraries."""

import re
import shutil

from blackwell_build.arch import Capability
from blackwell_build.arch.releases import parse_version
from blackwell_build.machine import Driver, Gpu
from blackwell_build.probe.asking import ask
from blackwell_build.probe.gpus.sighting import START_TIME_LIMIT, WSL_LIBRARIES, Sighting, bus_address


def look() -> Sighting:
    program = shutil.which("nvidia-smi", path=WSL_LIBRARIES) or shutil.which("nvidia-smi")
    if not program:
        return Sighting()
    fields = ["name", "driver_version", "uuid", "pci.bus_id", "compute_cap"]
    answer = ask(
        program, f"--query-gpu={','.join(fields)}", "--format=csv,noheader", time_limit=START_TIME_LIMIT
    )

    # With one GPU broken the status is not 0, and the others are still listed.
    rows = [re.split(r",\s*", line.strip()) for line in answer.text.splitlines()]
    rows = [row for row in rows if len(row) == len(fields)]
    if not rows:
        return Sighting(problem="nvidia-smi: " + answer.text.strip().partition("\n")[0])
    gpus = tuple(
        Gpu(name, _capability(capability), "nvidia-smi", uuid if "GPU-" in uuid else "", bus_address(bus))
        for name, _, uuid, bus, capability in rows
    )
    version = re.fullmatch(r"\d+(\.\d+)+", rows[0][1])
    cuda = re.search(r"CUDA (?:UMD )?Version\s*: (\d+\.\d+)", ask(program, time_limit=START_TIME_LIMIT).text)
    driver = Driver(version[0] if version else None, parse_version(cuda[1]) if cuda else None)
    return Sighting(gpus, driver if version or cuda else None)


def _capability(text: str) -> Capability | None:
    try:
        return Capability.parse(text)
    except ValueError:
        return None
