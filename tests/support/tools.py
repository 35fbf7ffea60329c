import json
import os
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def installed_tool(folder, *patterns):
    tools = os.environ.get("BLACKWELL_BUILD_TEST_TOOLS")
    found = [path for pattern in patterns for path in Path(tools, folder).glob(pattern)] if tools else []
    if not found:
        pytest.skip(f"needs {folder}: run .ci/install-tools and set BLACKWELL_BUILD_TEST_TOOLS")
    return found[0]


def wheel_program(name):
    return next(Path(sysconfig.get_path("purelib")).glob(f"nvidia/cu*/bin/{name}"), None)


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    def codes(self, severity=None):
        return [each["code"] for each in self.json["findings"] if severity in (None, each["severity"])]

    def finding(self, code):
        return next(each for each in self.json["findings"] if each["code"] == code)


def cli_command(*arguments):
    return [sys.executable, "-m", "blackwell_build", *map(str, arguments)]


def cli_environment(changes=None):
    """A value of None removes the variable."""
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    merged = {**os.environ, "PYTHONPATH": search_path, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run_cli(*arguments, env=None, cwd=None, stdin=b""):
    """Runs the program as its own process, as a user does."""
    done = subprocess.run(
        cli_command(*arguments),
        env=cli_environment(env),
        cwd=cwd,
        input=stdin,
        capture_output=True,
        timeout=600,
    )
    ran = Ran(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))
    assert "Traceback" not in ran.stderr, ran.stderr
    return ran


NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
# For the `pretend` fixture.
RTX_5060_TI = "NVIDIA GeForce RTX 5060 Ti,12,0,2d04"
RTX_3090 = "NVIDIA GeForce RTX 3090,8,6,2204"
GB10 = "NVIDIA GB10,12,1,2e12"


def path_with(*folders):
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])
