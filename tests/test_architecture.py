"""Data flows one way, and the pure parts stay pure."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from support.tools import ROOT

PACKAGE = ROOT / "blackwell_build"
PURE = ("findings", "arch", "machine", "machine_file", "resolve", "emit", "preflight", "kernel_families")
TOUCH_THE_MACHINE = {
    "probe",
    "build",
    "processes",
    "signals",
    "folders",
    "subprocess",
    "ctypes",
    "shutil",
    "pynvml",
}


@pytest.fixture(scope="module")
def imports():
    """For each part of the package, the parts and outside modules that it imports."""
    graph = defaultdict(set)
    for source in PACKAGE.rglob("*.py"):
        part = source.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = {(prefix + alias.name).removeprefix("blackwell_build.") for alias in node.names}
                graph[part] |= {name.partition(".")[0] for name in names} - {part}
    return graph


def test_no_cycles(imports):
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("findings") < order.index("resolve") < order.index("build") < order.index("cli")


def test_the_pure_parts_do_not_touch_the_machine(imports):
    assert {part: imports[part] & TOUCH_THE_MACHINE for part in PURE} == {part: set() for part in PURE}


def test_only_cli_and_report_can_print(imports):
    assert {part for part, used in imports.items() if used & {"click", "rich", "report"}} == {"cli", "report"}
