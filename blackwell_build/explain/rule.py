"""A rule joins the messages of tools to the function that names their cause."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from blackwell_build.explain.flags import Flags
from blackwell_build.explain.scan import Sighting
from blackwell_build.explain.setting import Setting
from blackwell_build.findings import Finding, error


class Weight(Enum):
    CAUSE = auto()
    # Good builds print it too, and other causes bring it along: it counts only where nothing else explains.
    SYMPTOM = auto()
    # The build goes on, and its result is wrong.
    WRONG_BUILD = auto()


@dataclass(frozen=True)
class Case:
    """One sighting to judge. `related` holds all those of its rule."""

    sighting: Sighting
    related: list[Sighting]
    setting: Setting

    @property
    def flags(self) -> Flags:
        return self.setting.flags_for(self.sighting)

    def __getitem__(self, field: str) -> str:
        return self.sighting.fields.get(field, "")


Judge = Callable[[Case], Finding | None]


@dataclass(frozen=True)
class Rule:
    """`messages` are templates. A judge returns None for a message that is not its to explain."""

    judge: Judge
    messages: tuple[str, ...]
    weight: Weight


def rule(judge: Judge, *messages: str, weight: Weight = Weight.CAUSE) -> Rule:
    return Rule(judge, messages, weight)


def always(code: str, message: str, *fix: str) -> Judge:
    """The judge of messages that have one cause."""
    return lambda _case: error(code, message, *fix)
