"""GPUs through the CUDA driver API: the only source that lists them in CUDA's own order."""

import json
import os
import sys
from pathlib import Path

from blackwell_build.arch import Capability
from blackwell_build.machine import Driver, Gpu
from blackwell_build.probe.asking import ask
from blackwell_build.probe.gpus.sighting import (
    START_TIME_LIMIT,
    Sighting,
    bus_address,
    cuda_version,
    driver_library,
)


def look() -> Sighting:
    library = driver_library("libcuda.so.1", "nvcuda.dll")
    if not library:
        return Sighting()
    # A child process can be shown every GPU, and may hang or crash without harm.
    unfiltered = {name: value for name, value in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
    script = Path(__file__).with_name("driver_api_child.py")
    answer = ask(
        sys.executable, "-I", "-S", script, library._name, environment=unfiltered, time_limit=START_TIME_LIMIT
    )

    seen = {}
    for line in answer.text.splitlines():
        if line.startswith('{"'):
            seen = json.loads(line)
    gpus = tuple(
        Gpu(name, Capability(major, minor) if major else None, "driver-api", uuid, bus_address(bus))
        for name, major, minor, uuid, bus in seen.get("gpus", ())
    )
    driver = Driver(None, cuda_version(seen["cuda"])) if seen.get("cuda") else None
    return Sighting(gpus, driver, f"driver API: error {seen['error']}" if seen.get("error") else "")
