"""The outcome of `configure`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blackwell_build import shell
from blackwell_build.arch.releases import dotted
from blackwell_build.arch.spelling import cmake_entries, cmake_list
from blackwell_build.emit.tools import Tools
from blackwell_build.findings import Finding, has_error
from blackwell_build.machine import CMake
from blackwell_build.report.plan import plan_facts, plan_keys
from blackwell_build.report.summary import Summary
from blackwell_build.resolve.overrides import Compilation
from blackwell_build.resolve.plan import Plan
from blackwell_build.resolve.rewriting import in_order


@dataclass
class Configured:
    """Filled in as far as `configure` got. `build` is set once CMake has succeeded."""

    plan: Plan
    findings: list[Finding]
    cmake: CMake | None = None
    tools: Tools | None = None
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

    def summary(self) -> Summary:
        facts = plan_facts(self.plan)
        if self.cmake:
            facts.append(("CMake", f"{dotted(self.cmake.version)}  {self.cmake.path}"))
        for each in self.compilations:
            facts.append(("Read back", f"{cmake_list(in_order(each.images)) or 'nothing'}  ({each.label})"))
        if self.preset_file:
            facts.append(("Preset", str(self.preset_file)))

        if has_error(self.findings):
            outcome = "The folder would build the wrong code." if self.build else "Nothing is configured."
            return Summary("FAILED", False, outcome, facts)
        if self.build:
            next_step = "Build with:", shell.command(*self.build_command)
            return Summary(
                "CONFIGURED",
                True,
                "The build folder is set up, and was read back.",
                facts,
                next_step=next_step,
            )
        sentence = "There is no CMakeLists.txt here, so nothing was configured."
        return Summary(
            "SETTINGS", True, sentence, facts, next_step=("In a project, run:", shell.command(*self.command))
        )
