"""This machine's GPUs and driver, from the first source that knows them all."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from blackwell_build import shell
from blackwell_build.arch.gpu_names import known_capability
from blackwell_build.findings import Finding, info, warning
from blackwell_build.machine import Driver, Gpu, Host
from blackwell_build.probe.gpus import bus, driver_api, nvml, smi
from blackwell_build.probe.gpus.health import driver_findings
from blackwell_build.probe.gpus.sighting import Sighting
from blackwell_build.probe.gpus.visibility import uses_indices, visible_positions

SOURCES: tuple[Callable[[], Sighting], ...] = (nvml.look, driver_api.look, smi.look, bus.look)


def probe_host(sources: Sequence[Callable[[], Sighting]] = SOURCES) -> Host:
    sightings: list[Sighting] = []
    gpus: tuple[Gpu, ...] = ()
    driver = None
    for look in sources:
        sightings.append(look())
        gpus, driver = _best_gpus(sightings), _merged_driver(sightings)
        if _complete(gpus) and driver and driver.version and driver.cuda:
            break

    problems = [sighting.problem for sighting in sightings if sighting.problem]
    findings = driver_findings(gpus, problems, bus.kernel_module_banner())
    variable = os.environ.get("CUDA_VISIBLE_DEVICES")
    if variable is None:
        return Host(gpus=gpus, driver=driver, findings=tuple(findings))

    if uses_indices(variable):
        gpus = _in_cuda_order(gpus, findings)
    visible = visible_positions(gpus, variable)
    hidden = tuple(gpu for position, gpu in enumerate(gpus) if position not in visible)
    if hidden:
        names = ", ".join(gpu.name for gpu in hidden)
        findings.append(info("gpu-hidden", f"CUDA_VISIBLE_DEVICES={variable!r} hides {names}."))
    return Host(
        gpus=tuple(gpus[at] for at in visible), driver=driver, hidden_gpus=hidden, findings=tuple(findings)
    )


def _complete(gpus: Sequence[Gpu]) -> bool:
    return bool(gpus) and all(gpu.capability for gpu in gpus)


def _best_gpus(sightings: Sequence[Sighting]) -> tuple[Gpu, ...]:
    lists = [
        tuple(replace(gpu, capability=gpu.capability or known_capability(gpu.name)) for gpu in sighting.gpus)
        for sighting in sightings
        if sighting.gpus
    ]
    return next(filter(_complete, lists), lists[0] if lists else ())


def _merged_driver(sightings: Sequence[Sighting]) -> Driver | None:
    drivers = [sighting.driver for sighting in sightings if sighting.driver]
    version = next((driver.version for driver in drivers if driver.version), None)
    cuda = next((driver.cuda for driver in drivers if driver.cuda), None)
    # The toolkit's stub library reports a CUDA version with no driver behind it.
    return Driver(version, cuda) if version or (cuda and any(each.gpus for each in sightings)) else None


def _in_cuda_order(gpus: tuple[Gpu, ...], findings: list[Finding]) -> tuple[Gpu, ...]:
    """CUDA numbers the fastest GPU first; the other sources go by bus."""
    alike = len({gpu.capability for gpu in gpus}) < 2
    if alike or gpus[0].source == "driver-api" or os.environ.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID":
        return gpus
    order = [gpu.bus for gpu in driver_api.look().gpus]
    if all(gpu.bus and gpu.bus in order for gpu in gpus):
        return tuple(sorted(gpus, key=lambda gpu: order.index(gpu.bus)))
    findings.append(
        warning(
            "gpu-order-guessed",
            "CUDA_VISIBLE_DEVICES counts from the fastest GPU, which was taken to be the newest.",
            "make it count in nvidia-smi's order:",
            shell.set_variable("CUDA_DEVICE_ORDER", "PCI_BUS_ID"),
        )
    )
    return tuple(sorted(gpus, key=lambda gpu: -(gpu.capability.number if gpu.capability else 0)))
