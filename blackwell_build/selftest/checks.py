"""Runs a family's cases on every path that the GPU loaded."""

from collections.abc import Iterator

from blackwell_build.ops.abi import KernelPath
from blackwell_build.ops.library import KernelError, Library
from blackwell_build.selftest import blockscale_checks, fp4_checks, int8_checks
from blackwell_build.selftest.cases import DISPATCHED, Case, instance_cases
from blackwell_build.selftest.memory import Arena
from blackwell_build.selftest.results import Check
from blackwell_build.selftest.suite import Suite

SUITES: dict[str, Suite] = {
    "mxfp4": fp4_checks.MXFP4,
    "nvfp4": fp4_checks.NVFP4,
    "int8": int8_checks.SUITE,
    "blockscale": blockscale_checks.SUITE,
}


def run(library: Library, family: str) -> Iterator[Check]:
    suite = SUITES[family]
    with Arena(library) as arena:
        # While one buffer lives, the driver keeps the pages that each case would otherwise map anew.
        arena.uninitialised(1)
        for path in library.paths(family):
            for case in suite.cases(path, _common_cases(library, family, path)):
                try:
                    for title, verdict in suite.judge(library, path, case):
                        yield Check(family, path.label, title, verdict.passed, verdict.nmse, verdict.detail)
                except KernelError as error:
                    error.add_note(f"on the {family} {path.label} path, {case}")
                    raise
        for title, verdict in suite.judge_quantiser(library):
            yield Check(family, "quantiser", title, verdict.passed, verdict.nmse, verdict.detail)


def _common_cases(library: Library, family: str, path: KernelPath) -> Iterator[Case]:
    for number, instance in library.instances(library.describe_weights(family, path, n=1, k=128)).items():
        # Borrowed portable kernels are tested under their own path.
        if instance.path == path:
            yield from instance_cases(number, instance)
    yield from DISPATCHED
