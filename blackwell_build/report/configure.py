"""The outcome of `configure`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blackwell_build import shell
from blackwell_build.arch.releases import dotted
from blackwell_build.arch.spelling import cmake_entries
from blackwell_build.findings import Finding, has_error
from blackwell_build.machine import CMake
from blackwell_build.report.plan import plan_facts, plan_keys
from blackwell_build.resolve.overrides import Compilation
from blackwell_build.resolve.plan import Plan
from blackwell_build.resolve.rewriting import in_order


@dataclass
class Configured:
    """Filled in as far as `configure` got. `build` is set once CMake has succeeded."""

    plan: Plan
    findings: list[Finding]
    cmake: CMake | None = None
    command: Sequence[str] = ()
    build: Path | None = None
    build_command: Sequence[str] = ()
    compilations: Sequence[Compilation] = field(default_factory=list)
    preset_file: Path | None = None

    def keys(self) -> dict[str, object]:
        return {
            **plan_keys(self.plan),
            "command": list(self.command),
            "build": self.build and str(self.build),
            "targets": [
                {"name": name, "architectures": cmake_entries(in_order(each.images))}
                for each in self.compilations
                for name in each.targets
            ],
        }

    def show(self) -> None:
        from blackwell_build.report import terminal

        terminal.console().print(end="\n" * bool(self.build))
        if has_error(self.findings):
            outcome = (
                "The folder is set up, but would build the wrong code."
                if self.build
                else "Nothing is configured."
            )
            terminal.print_verdict("FAILED", "red", outcome)
        elif self.build:
            terminal.print_verdict("CONFIGURED", "green", str(self.build))
        else:
            terminal.print_verdict(
                "SETTINGS", "green", "There is no CMakeLists.txt here, so nothing was configured."
            )

        facts = plan_facts(self.plan)
        if self.cmake:
            facts.append(("CMake", f"{dotted(self.cmake.version)}  {self.cmake.path}"))
        for each in self.compilations:
            facts.append(
                (
                    "Read back",
                    f"{';'.join(cmake_entries(in_order(each.images))) or 'nothing'}  ({each.label})",
                )
            )
        if self.preset_file:
            facts.append(("Preset", str(self.preset_file)))
        terminal.console().print()
        terminal.print_facts(facts)

        next_step = self.build_command if self.build else self.command
        if next_step and not has_error(self.findings):
            terminal.console().print("\nBuild with:" if self.build else "\nIn a project, run:")
            terminal.console().print(terminal.text(f"  {shell.command(*next_step)}", "green"), soft_wrap=True)
