"""GPUs in Windows' list of PCI devices."""

import re
import sys
from collections.abc import Iterator

from blackwell_build.arch.pci import NVIDIA_VENDOR, capability_of_device
from blackwell_build.machine import Driver, Gpu
from blackwell_build.probe.gpus.sighting import Sighting

assert sys.platform == "win32"

import winreg  # noqa: E402

_CONTROL_SET = r"SYSTEM\CurrentControlSet"
_DISPLAY_CLASS = "{4d36e968-e325-11ce-bfc1-08002be10318}"


def look() -> Sighting:
    adapters = list(_adapters())
    # The registry remembers cards that were taken out; only started ones have the volatile key Control.
    started = [(device, key) for device, key in adapters if "Control" in _subkeys(key)] or adapters
    gpus = tuple(
        Gpu(_name(key) or f"NVIDIA device {device:04x}", capability_of_device(device), "pci")
        for device, key in started
    )
    return Sighting(gpus, next(filter(None, (_driver(key) for _, key in started)), None))


def _adapters() -> Iterator[tuple[int, str]]:
    for hardware in _subkeys(rf"{_CONTROL_SET}\Enum\PCI"):
        if match := re.match(rf"VEN_{NVIDIA_VENDOR:X}&DEV_([0-9A-F]{{4}})", hardware, re.IGNORECASE):
            parent = rf"{_CONTROL_SET}\Enum\PCI\{hardware}"
            for key in (rf"{parent}\{instance}" for instance in _subkeys(parent)):
                if _value(key, "ClassGUID").lower() == _DISPLAY_CLASS or "CC_03" in _value(key, "HardwareID"):
                    yield int(match[1], 16), key


def _name(key: str) -> str:
    return _value(key, "DeviceDesc").rpartition(";")[2]


def _driver(key: str) -> Driver | None:
    settings = rf"{_CONTROL_SET}\Control\Class\{_value(key, 'Driver')}"
    # Windows' 32.0.15.7688 is NVIDIA's 576.88.
    match = re.fullmatch(r"\d+\.\d+\.\d*(\d)\.(\d{1,4})", _value(settings, "DriverVersion"))
    if not match or "NVIDIA" not in _value(settings, "ProviderName"):
        return None
    digits = match[1] + match[2].zfill(4)
    return Driver(f"{digits[:3]}.{digits[3:]}", None)


def _subkeys(path: str) -> list[str]:
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
            return [winreg.EnumKey(key, index) for index in range(winreg.QueryInfoKey(key)[0])]
    except OSError:
        return []


def _value(path: str, name: str) -> str:
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path) as key:
            return str(winreg.QueryValueEx(key, name)[0])
    except OSError:
        return ""
