"""GPUs through NVML: the quickest source, and blind to CUDA_VISIBLE_DEVICES."""

import os
from types import ModuleType
from typing import Any

from blackwell_build.arch import Capability
from blackwell_build.arch.pci import capability_of_device
from blackwell_build.machine import Driver, Gpu
from blackwell_build.probe.asking import Background
from blackwell_build.probe.gpus.sighting import (
    START_TIME_LIMIT,
    Sighting,
    bus_address,
    cuda_version,
    driver_library,
)

_QUERY_TIME_LIMIT = 2.0


class _Queries:
    """Answers None for a query that fails or hangs, and does not wait for a hanging one twice."""

    def __init__(self, pynvml: ModuleType) -> None:
        self._pynvml = pynvml
        self._hanging: set[str] = set()

    def __call__(self, name: str, *arguments: object, time_limit: float = _QUERY_TIME_LIMIT) -> Any:
        if name in self._hanging:
            return None
        try:
            return Background(lambda: getattr(self._pynvml, f"nvml{name}")(*arguments)).result(time_limit)
        except TimeoutError:
            self._hanging.add(name)
        except (self._pynvml.NVMLError, UnicodeDecodeError):
            pass
        return None


def look() -> Sighting:
    library = driver_library("libnvidia-ml.so.1", "nvml.dll")
    if not library:
        return Sighting(problem="NVML: its library was not found")

    import pynvml  # Slow to import, so only where there is a driver.

    pynvml.nvmlLib = library
    try:
        Background(pynvml.nvmlInit).result(START_TIME_LIMIT)
    except (pynvml.NVMLError, TimeoutError) as failure:
        return Sighting(problem=f"NVML: {failure}")

    query = _Queries(pynvml)
    version, cuda = query("SystemGetDriverVersion"), query("SystemGetCudaDriverVersion")
    driver = Driver(version or None, cuda_version(cuda) if cuda else None) if version or cuda else None
    return Sighting(tuple(_gpu(query, index) for index in range(query("DeviceGetCount") or 0)), driver)


def _gpu(query: _Queries, index: int) -> Gpu:
    handle = query("DeviceGetHandleByIndex", index, time_limit=START_TIME_LIMIT)
    if handle is None:
        return Gpu(f"GPU {index}", None, "nvml")
    reported, pci = query("DeviceGetCudaComputeCapability", handle), query("DeviceGetPciInfo", handle)
    return Gpu(
        name=query("DeviceGetName", handle) or f"GPU {index}",
        capability=Capability(*reported) if reported else pci and capability_of_device(pci.pciDeviceId >> 16),
        source="nvml",
        uuid=query("DeviceGetUUID", handle) or "",
        bus=bus_address(pci.busId) if pci else "",
        mig_uuids=_mig_uuids(query, handle) if "MIG-" in os.environ.get("CUDA_VISIBLE_DEVICES", "") else (),
    )


def _mig_uuids(query: _Queries, handle: object) -> tuple[str, ...]:
    slots = range(query("DeviceGetMaxMigDeviceCount", handle) or 0)
    instances = filter(None, (query("DeviceGetMigDeviceHandleByIndex", handle, slot) for slot in slots))
    return tuple(filter(None, (query("DeviceGetUUID", instance) for instance in instances)))
