"""Pure: the verdicts of a preflight, from what was found in the machine code and seen on each GPU."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from blackwell_build import shell
from blackwell_build.arch import Capability, Image, support
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.arch.targets import FIRST_WITH_F
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding, error, info, warning
from blackwell_build.kernel_families import FAMILIES, InstructionCounts, expected_instruction, expected_path
from blackwell_build.resolve.plan import Plan
from blackwell_build.selftest.results import DeviceResult

_NO_CODE = "cudaErrorNoKernelImageForDevice"
_CAUSES = {
    "cudaErrorInsufficientDriver": "driver-older-than-runtime",
    "cudaErrorUnsupportedPtxVersion": "ptx-newer-than-driver",
    "cudaErrorSystemDriverMismatch": "driver-library-mismatch",
    _NO_CODE: "binary-lacks-arch",
}
_MOST_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Kernel:
    """One family's machine code for one target. `instruction` is None if the expected one is absent."""

    name: str
    target: str
    path: str
    instruction: str | None
    count: int


@dataclass
class Preflight:
    """Filled in as far as the preflight got."""

    plan: Plan
    findings: list[Finding]
    tools: Tools | None = None
    library: Path | None = None
    was_cached: bool = False
    kernels: list[Kernel] = field(default_factory=list)
    devices: list[DeviceResult] = field(default_factory=list)

    @property
    def selftest_status(self) -> Literal["passed", "failed", "not-run"]:
        statuses = {device.status for device in self.devices}
        return "failed" if "failed" in statuses else "passed" if "passed" in statuses else "not-run"


def find_kernels(
    images: Sequence[Image], instructions: InstructionCounts
) -> tuple[list[Kernel], list[Finding]]:
    kernels, findings = [], []
    for family, targets in instructions.items():
        for target in (str(image.target) for image in images if image.kind == "sass"):
            expected = expected_instruction(family, target)
            counts = {
                name: count for name, count in targets.get(target, {}).items() if name.startswith(expected)
            }
            commonest = max(counts, key=counts.__getitem__, default=None)
            kernels.append(
                Kernel(family, target, expected_path(family, target), commonest, sum(counts.values()))
            )
            if not commonest:
                message = (
                    f"The {family} kernels compiled, but hold no {expected} in machine code for {target}."
                )
                fix = (
                    "look for flags that change the target in CUDAFLAGS, "
                    "NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS."
                )
                findings.append(error("instruction-missing", message, fix))
    return kernels, findings


def device_label(device: DeviceResult) -> str:
    return f"{device.device_name} ({device.compute_capability})" if device.device_name else "a GPU"


def passed_over(device: DeviceResult, images: Sequence[Image]) -> DeviceResult:
    """A GPU that was not built for has not failed: a builder's own GPU need not be among the targets."""
    if (
        device.cuda_error != _NO_CODE
        or support(images, Capability.parse(device.compute_capability)) != "none"
    ):
        return device
    problem = f"{cmake_list(images)} holds no code for it."
    return replace(device, status="not-run", checks=(), problem=problem, cuda_error=None)


def device_findings(device: DeviceResult, images: Sequence[Image], require_gpu: bool) -> list[Finding]:
    name = device_label(device)
    cause = _CAUSES.get(device.cuda_error or "")
    if device.status == "not-run":
        report = error if require_gpu else warning
        return [report(cause or "selftest-not-run", f"The kernels were not run on {name}: {device.problem}")]
    if device.status == "failed":
        failed = [check for check in device.checks if not check.passed]
        evidence = [device.problem] if device.problem else []
        evidence += [f"{check.family} {check.path} {check.case}: {check.detail}" for check in failed]
        lines = "".join(f"\n  {line}" for line in evidence[:_MOST_FAILURES_SHOWN])
        summary = (
            f"The self-test failed on {name}"
            + f" in {len(failed)} of {len(device.checks)} checks" * bool(failed)
        )
        fix = (
            "do not trust this toolkit and driver together. Try another toolkit with --nvcc, "
            "or update the driver."
        )
        return [error(cause or "selftest-failed", f"{summary}.{lines}", fix)]

    gpu = Capability.parse(device.compute_capability)
    findings = []
    if support(images, gpu) == "jit":
        findings.append(warning("jit-only", f"{name} ran PTX that the driver compiled, not machine code."))
    fp4_paths = {check.path for check in device.checks if FAMILIES[check.family].is_fp4}
    if gpu.number >= FIRST_WITH_F and fp4_paths and "native" not in fp4_paths:
        findings.append(_fp4_not_exercised(name, gpu, images))
    return findings


def _fp4_not_exercised(name: str, gpu: Capability, images: Sequence[Image]) -> Finding:
    if gpu.major == 12:
        message = f"{name} ran the portable kernels: {cmake_list(images)} gives it no FP4 instructions."
        fix = "build for it:", shell.command("blackwell-build", "preflight", "--gpu", str(gpu))
        return warning("fp4-not-exercised", message, *fix)
    return info(
        "fp4-not-exercised", f"{name} ran the portable kernels. No bundled kernel uses its tcgen05 FP4."
    )


def no_gpu_finding(require_gpu: bool) -> list[Finding]:
    fix = (
        "run it where a GPU is visible, or leave out --require-gpu. This shows what was seen:",
        "blackwell-build detect",
    )
    return [error("selftest-not-run", "--require-gpu was given, and no GPU is visible.", *fix)] * require_gpu
