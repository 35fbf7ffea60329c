"""What a family gives the self-test."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from blackwell_build.ops.abi import KernelPath
from blackwell_build.ops.library import Library
from blackwell_build.selftest.cases import Case
from blackwell_build.selftest.compare import Verdict

Verdicts = Iterator[tuple[str, Verdict]]
"""Each with a title."""


class Suite(ABC):
    @abstractmethod
    def cases(self, path: KernelPath, common: Iterable[Case]) -> Iterator[Case]:
        """The common cases in the family's types, and those of its own."""

    @abstractmethod
    def judge(self, library: Library, path: KernelPath, case: Case) -> Verdicts: ...

    def judge_quantiser(self, library: Library) -> Verdicts:
        """Nothing, for a family that takes its activations as they come."""
        return iter(())
