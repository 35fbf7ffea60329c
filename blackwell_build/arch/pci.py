"""Compute capabilities by PCI device id. NVIDIA gives each chip a block of ids."""

from blackwell_build.arch.targets import Capability

NVIDIA_VENDOR = 0x10DE

_BLOCKS = (
    (0x1340, 0x13BF, "5.0"),
    (0x13C0, 0x143F, "5.2"),
    (0x15C0, 0x15FF, "6.0"),
    (0x17C0, 0x17FF, "5.2"),
    (0x1B00, 0x1D7F, "6.1"),
    (0x1D80, 0x1DFF, "7.0"),
    (0x1E00, 0x1FFF, "7.5"),
    (0x2080, 0x20FF, "8.0"),
    (0x2180, 0x21FF, "7.5"),
    (0x2200, 0x227F, "8.6"),
    (0x2300, 0x237F, "9.0"),
    (0x2400, 0x25FF, "8.6"),
    (0x2680, 0x28FF, "8.9"),
    (0x2900, 0x29FF, "10.0"),
    (0x2B00, 0x2B7F, "11.0"),
    (0x2B80, 0x2C7F, "12.0"),
    (0x2D00, 0x2DFF, "12.0"),
    (0x2E00, 0x2E7F, "12.1"),
    (0x2F00, 0x2F7F, "12.0"),
    (0x3180, 0x31FF, "10.3"),
)


def capability_of_device(device_id: int) -> Capability | None:
    return next(
        (Capability.parse(found) for first, last, found in _BLOCKS if first <= device_id <= last), None
    )
