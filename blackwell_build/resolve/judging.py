"""Judges a list that is built exactly as typed."""

from collections.abc import Sequence

from blackwell_build.arch import Image, sass
from blackwell_build.arch.spelling import cmake_list
from blackwell_build.arch.targets import FIRST_WITH_A, FIRST_WITH_F
from blackwell_build.findings import Finding, error, warning


def judge(typed: Sequence[Image], better: Sequence[Image]) -> list[Finding]:
    """`better` is what the list would have been rewritten to."""
    fix = f"use {cmake_list(better)}, or leave out --exact."
    findings = [
        error("arch-conflict", f"nvcc refuses machine code for both {number} and {number}f.", fix)
        for (number, suffix), kind in typed
        if kind == "sass" and suffix == "f" and sass(number) in typed
    ]
    plain = sorted({image.target.number for image in typed if not image.target.suffix})
    if blackwell := [str(number) for number in plain if number >= FIRST_WITH_F]:
        message = (
            f"Plain {', '.join(blackwell)} has no FP4 instructions. Code that uses them stops the build with "
            '"not supported on .target", or is silently left out.'
        )
        findings.append(error("plain-target-needs-suffix", message, fix))
    if sass(FIRST_WITH_A) in typed and sass(FIRST_WITH_A, "a") not in typed:
        findings.append(warning("plain-target-needs-suffix", "Plain 90 has no wgmma instructions.", fix))
    return findings
