"""Whether the drivers that will run the code can load what this toolkit makes."""

from collections.abc import Collection, Sequence

from blackwell_build import advice
from blackwell_build.arch import Image, support
from blackwell_build.arch.releases import FIRST_DRIVER_WITH_COMPRESSION, OLDEST_DRIVER, Version, dotted
from blackwell_build.findings import Finding, error, info, warning
from blackwell_build.machine import Driver, Host, Toolkit

_FIRST_WITH_COMPRESS_MODE: Version = (12, 8)


def driver_findings(hosts: Sequence[Host], toolkit: Toolkit, images: Collection[Image]) -> list[Finding]:
    """A fleet is judged by its oldest driver."""
    driven = [(host, host.driver) for host in hosts if host.driver and host.driver.cuda_major]
    driven.sort(key=lambda pair: (pair[1].cuda_major, pair[1].cuda or (99,), pair[1].branch or 0))
    if not driven:
        return []
    host, driver = driven[0]
    if (driver.cuda_major or 0) < toolkit.version[0]:
        return [_older_major(host, driver, toolkit)]

    findings = []
    if behind := [
        (host, driver) for host, driver in driven if driver.cuda and driver.cuda < toolkit.version[:2]
    ]:
        on_jit = [pair for pair in behind if _depends_on_jit(pair[0], images)]
        findings.append(_older_minor(*(on_jit or behind)[0], toolkit, images))
    if (
        driver.branch
        and driver.branch < FIRST_DRIVER_WITH_COMPRESSION
        and toolkit.version >= _FIRST_WITH_COMPRESS_MODE
    ):
        findings.append(
            warning(
                "driver-too-old-for-compression",
                f"{host.label} has driver {driver}. "
                "Projects that pass --compress-mode to nvcc will fail there "
                "with `device kernel image is invalid`.",
                f"update the driver to {FIRST_DRIVER_WITH_COMPRESSION} or newer, or turn that option off.",
            )
        )
    return findings


def _depends_on_jit(host: Host, images: Collection[Image]) -> bool:
    return any(gpu.capability and support(images, gpu.capability) == "jit" for gpu in host.gpus)


def _older_major(host: Host, driver: Driver, toolkit: Toolkit) -> Finding:
    needed = OLDEST_DRIVER.get(toolkit.version[0], f"for CUDA {toolkit.version[0]}")
    message = (
        f"Toolkit {toolkit.release} needs driver {needed} or newer; {host.label} has {driver}.\n"
        "The build would succeed, and the program would then find no GPU."
    )
    if (driver.cuda_major or 0) < advice.LAST_CUDA_12[0]:
        return error("driver-older-than-runtime", message, f"update the driver to {needed} or newer.")
    release = (
        advice.LAST_CUDA_12 if driver.cuda_major == advice.LAST_CUDA_12[0] else (driver.cuda_major or 0, 0)
    )
    fix = f"update the driver, or install CUDA {dotted(release)}:", advice.install_command(release)
    return error("driver-older-than-runtime", message, *fix)


def _older_minor(host: Host, driver: Driver, toolkit: Toolkit, images: Collection[Image]) -> Finding:
    evidence = f"Driver {driver} on {host.label} cannot compile PTX from toolkit {toolkit.release}."
    fix = f"update the driver to one for CUDA {toolkit.release} or newer."
    if _depends_on_jit(host, images):
        return error(
            "ptx-newer-than-driver", f"{evidence} A GPU there has no machine code, so would fail.", fix
        )
    if any(image.kind == "ptx" for image in images):
        return warning("ptx-newer-than-driver", f"{evidence} Its GPUs get machine code, which runs.", fix)
    return info("ptx-newer-than-driver", f"{evidence} The result is all machine code, which runs.")
