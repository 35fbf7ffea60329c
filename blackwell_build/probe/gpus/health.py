"""Why a GPU on the bus has no working driver."""

from collections.abc import Sequence

from blackwell_build.arch.targets import FIRST_WITH_F
from blackwell_build.findings import Finding, warning
from blackwell_build.machine import Gpu

_LIBRARY_MISMATCH = ("version mismatch", "driver API: error 803")


def driver_findings(gpus: Sequence[Gpu], problems: Sequence[str], module_banner: str) -> list[Finding]:
    evidence = "".join(f"\n  {problem}" for problem in problems)
    if any(sign in problem for problem in problems for sign in _LIBRARY_MISMATCH):
        message = (
            "The driver was updated, and the kernel still runs the old module. Programs will find no GPU."
        )
        return [warning("driver-library-mismatch", message + evidence, "restart the machine:", "sudo reboot")]
    if not gpus or gpus[0].source not in ("pci", "device-tree"):
        return []

    blackwell = any(gpu.capability and gpu.capability.number >= FIRST_WITH_F for gpu in gpus)
    if blackwell and module_banner and "Open Kernel Module" not in module_banner:
        return [
            warning(
                "driver-needs-open-modules",
                f"The loaded kernel module is the proprietary one, which lacks Blackwell.\n  {module_banner}",
                "install the open modules and restart; with NVIDIA's apt repository:",
                "sudo apt-get install nvidia-open",
            )
        ]
    return [
        warning(
            "driver-not-working",
            f"{gpus[0].name} is present with no driver: code builds, and cannot run here.{evidence}",
            "none inside `docker build`. Start containers with --gpus all; on a host, install the driver.",
        )
    ]
