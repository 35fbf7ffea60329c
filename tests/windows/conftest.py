"""Windows' Python, CMake and nvcc.exe, under Wine."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import pytest

from support.tools import ROOT, Ran, installed_tool


@dataclass
class Windows:
    python: Path
    environment: dict

    @staticmethod
    def path(path):
        return str(PureWindowsPath("Z:", path))

    def run(self, *command, on_path=(), env=None, cwd=ROOT):
        folders = [*on_path, self.python.parent, self.python.parent / "Library/bin"]
        environment = {**self.environment, "WINEPATH": ";".join(map(self.path, folders)), **(env or {})}
        done = subprocess.run(
            ["wine", *command],
            env=environment,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=600,
        )
        ran = Ran(done.returncode, done.stdout.decode("cp1252"), done.stderr.decode("cp1252"))
        assert "Traceback" not in ran.stderr, ran.stderr
        return ran

    def cli(self, *arguments, **options):
        return self.run(self.python, "-m", "blackwell_build", *arguments, **options)


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    if not shutil.which("wine"):
        pytest.skip("needs wine")
    python, packages = (
        installed_tool("windows-python", "python.exe"),
        installed_tool("windows-packages", "click").parent,
    )
    prefix = tmp_path_factory.mktemp("wine")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(prefix),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "PYTHONPATH": f"{Windows.path(ROOT)};{Windows.path(packages)}",
    }
    # Wine's services inherit the streams of the first program, and would hold a pipe open.
    (prefix / "prefix").mkdir()
    for command in (
        ["wineserver", "--persistent=60"],
        ["wine", "wineboot", "-i"],
        ["wine", "winecfg", "-v", "win10"],
    ):
        subprocess.run(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
    yield Windows(python, environment)
    subprocess.run(["wineserver", "-k"], env=environment)
    shutil.rmtree(prefix, ignore_errors=True)
