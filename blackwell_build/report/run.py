"""What `run` has set."""

from collections.abc import Mapping

from blackwell_build.report import terminal
from blackwell_build.report.plan import plan_facts
from blackwell_build.resolve.plan import Plan


def show_settings(plan: Plan, changes: Mapping[str, str], before: Mapping[str, str]) -> None:
    """A value that extends the user's own is shown by what it adds, since theirs may hold secrets."""
    facts = plan_facts(plan)
    for index, (name, value) in enumerate(changes.items()):
        own = before.get(name, "")
        shown = value.replace(own, f"${name}", 1) if own and own != value and own in value else value
        was = f"  (was {own})" if own and own not in value and name.endswith(("ARCHS", "LIST")) else ""
        facts.append(("" if index else "Environment", f"{name}={shown}{was}"))
    terminal.print_facts(facts, err=True)
    terminal.console(err=True).print()
