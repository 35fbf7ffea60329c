"""Says what a consumer's limits did to the result."""

from collections.abc import Sequence

from blackwell_build import shell
from blackwell_build.arch import Image
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.findings import Finding, error, info, warning
from blackwell_build.machine import Toolkit
from blackwell_build.resolve.consumers import Consumer
from blackwell_build.resolve.coverage import listed


def limit_findings(
    refused: Sequence[Image], result: Sequence[Image], consumer: Consumer, toolkit: Toolkit, exact: bool
) -> list[Finding]:
    findings = []
    gpus = {image.target.capability for image in result}
    if consumer.one_gpu and len(gpus) > 1:
        message = f"{consumer.name} builds for one kind of GPU, and this request needs {listed(gpus)}."
        findings.append(error("consumer-limit", message, "name one GPU with --gpu."))
    if unknown := [gpu for gpu in gpus if gpu.number in consumer.lacks]:
        message = (
            f"{consumer.name} has a fixed list of GPUs, and not every release of it takes {listed(unknown)}."
        )
        findings.append(warning("consumer-limit", message))
    for target, release in consumer.drops:
        if toolkit.version[:2] == release and any(image.target == target for image in result):
            message = f"{consumer.name} leaves {target} out of the build under CUDA {toolkit.release}."
            findings.append(error("consumer-limit", message, "pass the flags of --format nvcc in cuda_args."))
    if refused:
        findings.append(_cannot_spell(refused, result, consumer, exact))
    return findings


def _cannot_spell(lost: Sequence[Image], result: Sequence[Image], consumer: Consumer, exact: bool) -> Finding:
    refusal = f"{consumer.name} cannot be given {cmake_list(lost)}"
    loses_instructions = not consumer.suffixes and any(image.target.suffix for image in lost)
    if consumer.is_cmake:
        upgrade = shell.command("pip", "install", "--upgrade", "cmake")
        fix = "use `blackwell-build configure`, which works around it, or a newer CMake:", upgrade
        if exact or loses_instructions:
            return error("cmake-too-old", f"{refusal}.", *fix)
        return info("cmake-too-old", f"{refusal}, so the rest of the family gets machine code instead.", *fix)
    if exact:
        return error("consumer-limit", f"{refusal}.", f"use {cmake_list(result)}, or leave out --exact.")
    if loses_instructions:
        return warning(
            "consumer-limit", f"{refusal}: it takes plain numbers, which lack the special instructions."
        )
    return info("consumer-limit", f"{refusal}, and builds {cmake_list(result)} instead.")
