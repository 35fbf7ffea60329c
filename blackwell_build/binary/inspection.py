"""Reads the inputs of `inspect` and judges them for each GPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from blackwell_build.binary.loading import Device
from blackwell_build.binary.model import Binary
from blackwell_build.binary.survey import Survey, Visitor, survey, survey_among
from blackwell_build.binary.verdicts import Verdict, add_up, as_one_product, judge
from blackwell_build.findings import Finding
from blackwell_build.machine import Host

if TYPE_CHECKING:
    from blackwell_build.binary.tensor_cores import Instructions

Verdicts = dict[Device, Verdict]


@dataclass(frozen=True)
class JudgedFile:
    binary: Binary
    verdicts: Verdicts


@dataclass(frozen=True)
class Subject:
    """One path or package, as the user named it."""

    name: str
    files: list[JudgedFile]
    unreadable: list[Finding]
    verdicts: Verdicts

    @property
    def has_code(self) -> bool:
        return any(file.binary.has_code for file in self.files)


@dataclass(frozen=True)
class Inspection:
    subjects: list[Subject]
    verdicts: Verdicts
    instructions: "dict[Device, Instructions] | None"

    @property
    def files(self) -> list[JudgedFile]:
        return [file for subject in self.subjects for file in subject.files]

    @property
    def binaries(self) -> list[Binary]:
        return [file.binary for file in self.files]

    @property
    def unreadable(self) -> list[Finding]:
        return [finding for subject in self.subjects for finding in subject.unreadable]


def devices_of(hosts: Sequence[Host]) -> list[Device]:
    """Like GPUs under like drivers count once."""
    devices = (Device(gpu.capability, host.driver) for host in hosts for gpu in host.gpus if gpu.capability)
    return sorted(dict.fromkeys(devices), key=lambda device: device.gpu)


def inspect(
    paths: Sequence[Path],
    packages: Sequence[str],
    devices: Sequence[Device],
    *,
    with_instructions: bool = False,
    toolkit_bin: Path | None = None,
) -> Inspection:
    finder = None
    if with_instructions:
        from blackwell_build.binary.tensor_cores import InstructionFinder

        finder = InstructionFinder(devices, toolkit_bin)
    visit = finder.visit if finder else None
    subjects = [_judged(name, _survey_package(name, visit), devices) for name in dict.fromkeys(packages)]
    subjects += [_judged(str(path), survey(path, visit), devices) for path in dict.fromkeys(paths)]
    verdicts = {device: add_up(subject.verdicts[device] for subject in subjects) for device in devices}
    return Inspection(subjects, verdicts, finder.results() if finder else None)


def _survey_package(name: str, visit: Visitor | None) -> Survey:
    from blackwell_build.binary.packages import package_paths

    return survey_among(package_paths(name), visit)


def _judged(name: str, found: Survey, devices: Sequence[Device]) -> Subject:
    files = [
        JudgedFile(binary, {device: judge(binary, device) for device in devices}) for binary in found.binaries
    ]
    verdicts = {device: as_one_product(add_up(file.verdicts[device] for file in files)) for device in devices}
    return Subject(name, files, found.unreadable, verdicts)
