"""The findings of an inspection. GPUs that share a problem share its finding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from blackwell_build import shell
from blackwell_build.arch import Target, loads_on
from blackwell_build.arch.compatibility import same_family
from blackwell_build.arch.releases import FIRST_DRIVER_WITH_COMPRESSION, OLDEST_DRIVER, dotted
from blackwell_build.binary import ptx
from blackwell_build.binary.inspection import Inspection, JudgedFile, Subject
from blackwell_build.binary.loading import Device, Obstacle
from blackwell_build.binary.model import count_images, count_others
from blackwell_build.binary.reasons import counted, described, listed
from blackwell_build.binary.verdicts import add_up
from blackwell_build.findings import Finding, Severity, error, warning

Requirement = Literal["native", "jit"] | None

_MOST_NAMES = 4


class _Problem(NamedTuple):
    """A finding, but for the GPUs: the message is `before`, their list, `after`."""

    code: str
    severity: Severity
    before: str
    after: str
    fix: str = ""


def diagnose(inspection: Inspection, require: Requirement) -> list[Finding]:
    findings = [*inspection.unreadable, *_without_code(inspection, require), *_mixed_toolkits(inspection)]
    findings += _private_code(inspection)
    subjects = [subject for subject in inspection.subjects if subject.has_code]
    sufferers: defaultdict[_Problem, list[Device]] = defaultdict(list)
    for device in inspection.verdicts:
        for problem in (
            *_driver_problems(subjects, device),
            *_coverage_problems(subjects, device, require),
            *_missed_special_code(inspection.files, device),
            *_missed_fp4(inspection, device),
        ):
            sufferers[problem].append(device)
    for (code, severity, before, after, fix), devices in sufferers.items():
        message = f"{before} {listed(device.gpu for device in devices)}{after}"
        findings.append(Finding(code, severity, message, fix or _rebuild_for(devices)))
    return findings


def _rebuild_for(devices: Iterable[Device]) -> str:
    options = [word for gpu in dict.fromkeys(each.gpu for each in devices) for word in ("--gpu", str(gpu))]
    command = shell.command("blackwell-build", "resolve", *options)
    return f"get a build whose architectures include those that this prints:\n{command}"


def _names(items: Iterable[Subject | JudgedFile]) -> str:
    return listed(
        (item.name if isinstance(item, Subject) else item.binary.name for item in items), _MOST_NAMES
    )


def _files(subjects: Iterable[Subject], wanted: Callable[[JudgedFile], object]) -> list[JudgedFile]:
    return [file for subject in subjects for file in subject.files if wanted(file)]


def _without_code(inspection: Inspection, require: Requirement) -> Iterator[Finding]:
    bare = [subject for subject in inspection.subjects if not subject.has_code and not subject.unreadable]
    if bare:
        others_have_code = any(subject.has_code for subject in inspection.subjects)
        yield (warning if others_have_code and not require else error)(
            "no-gpu-code",
            f"No CUDA kernel was found in {_names(bare)}. It may be a CPU build, leave its kernels to "
            "another library, or make them at run time.",
            "inspect the library that holds the kernels, or the folder that holds them all.",
        )


def _private_code(inspection: Inspection) -> Iterator[Finding]:
    if files := _files(inspection.subjects, lambda file: file.binary.has_private_code):
        yield warning(
            "gpu-code-not-examined",
            f"More kernels lie in a private section of {_names(files)}. Verdicts and instruction counts "
            "leave them out.",
            "see NVIDIA's release notes for the GPUs that this library supports.",
        )


def _mixed_toolkits(inspection: Inspection) -> Iterator[Finding]:
    for binary in inspection.binaries:
        if binary.runtime and binary.toolkit and binary.runtime != binary.toolkit[0]:
            yield warning(
                "toolkit-version-skew",
                f"{binary.name} holds code from CUDA {dotted(binary.toolkit)} but links to libcudart "
                f"{binary.runtime}. Their structures differ, so launches can fail with `invalid argument`.",
                "build it with the compiler and the runtime of one toolkit:",
                shell.command("blackwell-build", "configure"),
            )


def _driver_problems(subjects: list[Subject], device: Device) -> Iterator[_Problem]:
    def stopped_by(obstacle: Obstacle) -> list[JudgedFile]:
        return _files(subjects, lambda file: file.verdicts[device].obstacles[obstacle])

    has = f"has driver {device.driver}."
    if files := stopped_by("old-driver"):
        major = max(file.binary.cuda_major or 0 for file in files)
        needed = f"driver {OLDEST_DRIVER[major]} or newer" if major in OLDEST_DRIVER else "a driver to match"
        yield _Problem(
            "driver-older-than-runtime",
            "error",
            f"CUDA {major} built {_names(files)}, and needs {needed}. The machine with",
            f" {has}",
            f"update the driver, or get a build for CUDA {device.driver and device.driver.cuda_major}.",
        )
    if files := stopped_by("compression"):
        yield _Problem(
            "driver-too-old-for-compression",
            "error",
            f"The code in {_names(files)} is compressed with zstd, which needs driver "
            f"{FIRST_DRIVER_WITH_COMPRESSION} or newer. The machine with",
            f" {has}",
            "update the driver, or build without --compress-mode.",
        )
    if files := stopped_by("new-ptx"):
        version = max(file.verdicts[device].newest_ptx for file in files)
        yield _Problem(
            "ptx-newer-than-driver",
            "error",
            f"The PTX in {_names(files)} is version {dotted(version)}, which needs a driver for CUDA "
            f"{dotted(ptx.first_cuda(version))}. The GPU that depends on it,",
            f", {has}",
            "update the driver, or get a build with machine code for this GPU.",
        )


def _coverage_problems(subjects: list[Subject], device: Device, require: Requirement) -> Iterator[_Problem]:
    def judged(word: str) -> list[Subject]:
        return [subject for subject in subjects if subject.verdicts[device].word == word]

    def lacks_images(item: Subject | JudgedFile) -> bool:
        return item.verdicts[device].obstacles["no-image"] > item.verdicts[device].excused

    if failing := list(filter(lacks_images, judged("none"))):
        binaries = [file.binary for subject in failing for file in subject.files]
        held = described(add_up(subject.verdicts[device] for subject in failing).unusable)
        yield _Problem(
            "binary-lacks-arch",
            "error",
            f"Nothing in {_names(failing)} loads on",
            f". A launch fails with `no kernel image`: there is only {held}."
            if held
            else f". There is only {listed(count_others(binaries))}, which no driver loads as it is.",
            "" if held else "inspect the program or library that is linked from it.",
        )
    if failing := list(filter(lacks_images, judged("partial"))):
        total = add_up(subject.verdicts[device] for subject in failing)
        lacking = total.obstacles["no-image"] - total.excused
        yield _Problem(
            "binary-partly-covered",
            "error" if require else "warning",
            f"In {_names(_files(failing, lacks_images))}, there is no code for",
            f" in {counted(lacking, 'module')}. A launch of their kernels fails with `no kernel image`, "
            "unless the program keeps them for other GPUs.",
        )
    if slow := _files(judged("jit"), lambda file: file.verdicts[device].jit):
        yield _Problem(
            "jit-only",
            "error" if require == "native" else "info" if require else "warning",
            f"The driver must compile or link {_names(slow)} for",
            ". The first start is slow, and PTX for an older target does without the newer instructions.",
        )
    runs = judged("native") + judged("jit")
    if idle := _files(runs, lambda file: file.binary.has_code and file.verdicts[device].word == "none"):
        yield _Problem(
            "binary-misses-special-code",
            "warning",
            f"All the code in {_names(idle)} is specialised for GPUs other than",
            ". The verdict assumes that the program then uses the general code beside it.",
        )


def _missed_special_code(files: list[JudgedFile], device: Device) -> Iterator[_Problem]:
    missed: dict[str, set[Target]] = {}
    for file in files:
        loaded = file.verdicts[device].loaded
        if loaded and not any(image.target.suffix for image in loaded):
            siblings = {
                image.target
                for image in count_images([file.binary])
                if image.target.suffix
                and same_family(image.target.number, device.gpu.number)
                and not loads_on(image, device.gpu)
            }
            if siblings:
                missed[file.binary.name] = siblings
    if missed:
        yield _Problem(
            "binary-misses-special-code",
            "warning",
            f"The code for {listed(sorted(set().union(*missed.values())))} in {listed(missed, _MOST_NAMES)} "
            "does not load on",
            ", which gets plain code without its family's special instructions.",
        )


def _missed_fp4(inspection: Inspection, device: Device) -> Iterator[_Problem]:
    if inspection.instructions is None or inspection.verdicts[device].word == "none":
        return
    found = inspection.instructions[device]
    if device.has_fp4_tensor_cores and not found.fp4 and not found.fp4_in_ptx:
        has_suffix = any(image.target.suffix for image in inspection.verdicts[device].loaded)
        yield _Problem(
            "fp4-instruction-absent",
            "warning",
            "No FP4 tensor-core instruction was found in the code for",
            ". Any FP4 arithmetic in it takes a slower path.",
            "the target allows them, so look in the source for a check that leaves this GPU out, such as "
            "`__CUDA_ARCH__ == 1200`."
            if has_suffix
            else "",
        )
