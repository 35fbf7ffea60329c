"""What `run` has set."""

from collections.abc import Mapping

from blackwell_build.report import terminal
from blackwell_build.report.plan import plan_facts
from blackwell_build.report.summary import labelled
from blackwell_build.resolve.plan import Plan

_EXTENDED = ("PATH", "CMAKE_ARGS", "LDFLAGS", "NVCC_APPEND_FLAGS")


def shown_values(changes: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str]:
    """A value that extends the user's own is shown by what it adds, since theirs may hold secrets."""
    shown = dict(changes)
    for name, value in changes.items():
        own = before.get(name)
        if own and name in _EXTENDED and own in value:
            shown[name] = value.replace(own, f"${name}", 1)
    return shown


def show_settings(plan: Plan, changes: Mapping[str, str], before: Mapping[str, str]) -> None:
    names_by_value: dict[str, list[str]] = {}
    for name, value in shown_values(changes, before).items():
        replaced = name not in _EXTENDED and before.get(name, value) != value
        names_by_value.setdefault(f"{value}  (was {before[name]})" if replaced else value, []).append(name)
    lines = [f"{', '.join(names)} = {value}" for value, names in names_by_value.items()]
    terminal.print_facts([*plan_facts(plan), *labelled("Environment", lines)], err=True)
    terminal.console(err=True).print()
