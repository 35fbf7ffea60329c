"""Machines as plain values, for the pure tests. test_real_toolkits.py checks these toolkits against nvcc."""

from pathlib import Path

from blackwell_build.arch import Capability, Target
from blackwell_build.arch.gpu_names import capability_of
from blackwell_build.arch.releases import parse_version
from blackwell_build.machine import Driver, Gpu, Host, HostCompiler, Machine, Toolkit
from blackwell_build.resolve.choosing import resolve
from blackwell_build.resolve.consumers import ANYTHING
from blackwell_build.resolve.request import Request, parse_lists, with_default

_CUDA_12 = (50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90)
_CUDA_13 = (75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121)
NUMBERS = {
    "12.4": _CUDA_12,
    "12.8": (*_CUDA_12, 100, 101, 120),
    "12.9": (*_CUDA_12, 100, 101, 103, 120, 121),
    "13.0": _CUDA_13,
    "13.1": _CUDA_13,
    "13.2": _CUDA_13,
    "13.5": (*_CUDA_13, 107),
}


def toolkit(version="13.0", extra_numbers=(), **changes):
    parsed = (*parse_version(version), 0)[:3]
    numbers = (*NUMBERS[f"{parsed[0]}.{parsed[1]}"], *extra_numbers)
    targets = {Target(number) for number in numbers} | {
        Target(number, "a") for number in numbers if number >= 90
    }
    targets |= {Target(number, "f") for number in numbers if number >= 100 and parsed >= (12, 9)}
    root = Path(f"/opt/cuda-{version}")
    return Toolkit(
        root / "bin/nvcc", "PATH", version=parsed, root=root, targets=frozenset(targets), **changes
    )


def host(*capabilities, driver=None, cuda=None, label="this machine"):
    gpus = tuple(Gpu(f"{each} GPU", Capability.parse(each), "nvml") for each in capabilities)
    return Host(label, gpus, Driver(driver, cuda and parse_version(cuda)) if driver or cuda else None)


def gcc(major):
    return HostCompiler(Path(f"/usr/bin/g++-{major}"), "gcc", (major, 1))


def machine(*toolkits, **changes):
    return Machine(
        toolkits=tuple(toolkit(each) if isinstance(each, str) else each for each in toolkits), **changes
    )


def plan(arch=None, on=None, *, gpu=(), consumer=ANYTHING, may_switch=True, **options):
    on = machine(on or "13.0") if not isinstance(on, Machine) else on
    entries, findings = parse_lists("--arch", [arch] if arch else [])
    request = Request("--arch", entries, tuple(map(capability_of, gpu)), findings=findings, **options)
    return resolve(on, with_default(request, on.host), consumer, may_switch=may_switch)


def listed(result):
    return ";".join(result.architectures)


def codes(result, severity=None):
    return [finding.code for finding in result.findings if severity in (None, finding.severity)]


def finding(result, code):
    return next(each for each in result.findings if each.code == code)
