"""GPUs as the operating system lists them. Needs no driver, so it works inside `docker build`."""

import re
import sys
from pathlib import Path

from blackwell_build.arch import Capability
from blackwell_build.arch.pci import NVIDIA_VENDOR, capability_of_device
from blackwell_build.machine import Driver, Gpu
from blackwell_build.probe.asking import read_text
from blackwell_build.probe.gpus.sighting import Sighting, bus_address

_DISPLAY_CLASS = "0x03"
_JETSON_CHIPS = {
    "tegra194": ("Jetson Xavier", Capability(7, 2)),
    "tegra234": ("Jetson Orin", Capability(8, 7)),
    "tegra264": ("Jetson Thor", Capability(11, 0)),
}


def look(root: Path = Path("/")) -> Sighting:
    if sys.platform == "win32":
        from blackwell_build.probe.gpus import registry

        return registry.look()
    version = re.search(r"\s(\d{3,}\.\d+(?:\.\d+)?)\s", kernel_module_banner(root))
    return Sighting(_on_pci(root) or _on_chip(root), Driver(version[1], None) if version else None)


def kernel_module_banner(root: Path = Path("/")) -> str:
    return read_text(root / "proc/driver/nvidia/version").partition("\n")[0]


def _on_pci(root: Path) -> tuple[Gpu, ...]:
    gpus = []
    for folder in sorted(root.glob("sys/bus/pci/devices/*")):
        if read_text(folder / "vendor").strip() != hex(NVIDIA_VENDOR):
            continue
        if read_text(folder / "class").startswith(_DISPLAY_CLASS):
            device = int(read_text(folder / "device") or "0", 16)
            name = f"NVIDIA device {device:04x}"
            gpus.append(Gpu(name, capability_of_device(device), "pci", bus=bus_address(folder.name)))
    return tuple(gpus)


def _on_chip(root: Path) -> tuple[Gpu, ...]:
    compatible = read_text(root / "proc/device-tree/compatible")
    return tuple(
        Gpu(*gpu, "device-tree") for chip, gpu in _JETSON_CHIPS.items() if f"nvidia,{chip}" in compatible
    )
