import subprocess
import sys

import pytest

from blackwell_build.probe import probe_machine
from blackwell_build.probe.cublas import alignment_findings, find_cublas
from support.model import toolkit
from support.tools import GB10, cli_environment

_TRY = """
import pathlib, sys
from blackwell_build.probe.cublas import alignment_findings
(finding,) = alignment_findings(pathlib.Path(sys.argv[1]), 0, "GB10")
print(finding.severity, finding.message)
"""


@pytest.mark.parametrize(
    ("behaviour", "opening", "ending"),
    [
        ({"STAND_IN_CUBLAS": "1,1,4"}, "info", "only if K is a multiple of 4."),
        ({"STAND_IN_CUBLAS": "1,16,8"}, "info", "only if N is a multiple of 16 and K is a multiple of 8."),
        ({"STAND_IN_CUBLAS": "-2,1,1"}, "info", "only if M is a multiple of 2."),
        ({"STAND_IN_CUBLAS": "1,1,1"}, "info", "every size that was tried."),
        ({"STAND_IN_CUBLAS": "1,1,7"}, "warning", "multiple of 16."),
        ({"STAND_IN_FAIL": "cublasCreate_v2"}, "info", "starting cuBLAS gave error 3."),
    ],
)
def test_the_alignment_is_measured(pretend, behaviour, opening, ending):
    environment = pretend(GB10, **behaviour)
    command = [sys.executable, "-c", _TRY, environment["LD_LIBRARY_PATH"] / "libcublas.so.13"]
    said = subprocess.run(
        command, env=cli_environment(environment), capture_output=True, text=True
    ).stdout.strip()
    assert said.startswith(opening) and said.endswith(ending), said


def test_the_toolkits_own_comes_first_and_none_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert find_cublas(toolkit(library_dir=tmp_path / "lib")) is None
    for folder in ("nvidia/cublas/lib", "lib"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "libcublas.so.12").touch()
        assert find_cublas(toolkit(library_dir=tmp_path / "lib")) == tmp_path / folder / "libcublas.so.12"


def test_on_a_gpu(nvcc):
    machine = probe_machine()
    cublas = find_cublas(machine.toolkits[0])
    if not machine.host.gpus or not cublas:
        pytest.skip("needs an NVIDIA GPU and cuBLAS")
    (finding,) = alignment_findings(cublas, 0, machine.host.gpus[0].name)
    print(finding.message)
    assert "only if" in finding.message or "every size that was tried" in finding.message
