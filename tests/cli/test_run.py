import json
import os
import pty
import shlex
import signal
import subprocess
import sys

import pytest

from support.projects import FP4_SOURCE, built_images, script, write_project
from support.tools import cli_command, cli_environment

PRINT_ENVIRONMENT = [sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"]


def test_settings_are_merged_with_the_users_own(cli, toolkit_named):
    own = {"CMAKE_ARGS": "-DGGML_CUDA=on -DTOKEN=secret -DCMAKE_CUDA_ARCHITECTURES=120", "LDFLAGS": "-s"}
    ran = cli(
        "run",
        "--nvcc",
        toolkit_named("13.0"),
        "--",
        *PRINT_ENVIRONMENT,
        env=own | {"TORCH_CUDA_ARCH_LIST": "7.5"},
    )
    seen = json.loads(ran.stdout)
    assert seen["CMAKE_ARGS"].split()[:4] == [
        *own["CMAKE_ARGS"].split(),
        "-DCMAKE_CUDA_ARCHITECTURES=120a-real;121a-real",
    ]
    assert (seen["CUDAARCHS"], seen["TORCH_CUDA_ARCH_LIST"]) == ("120a-real;121a-real", "12.0a;12.1a")
    assert seen["CUDACXX"] == f"{seen['CUDA_HOME']}/bin/nvcc"
    assert seen["LDFLAGS"].startswith("-s -Wl,-rpath=")
    assert seen["PATH"].endswith(os.environ["PATH"])
    assert "(was 7.5)" in ran.stderr and "secret" not in ran.stderr


def test_a_plain_cmake_build(cli, toolkit_named, cmake_named, cuobjdump, tmp_path):
    cmake = shlex.quote(str(cmake_named("3.28")))
    write_project(tmp_path, before="find_package(CUDAToolkit REQUIRED)")
    steps = f"{cmake} -B build && {cmake} --build build"
    assert (
        cli(
            "run", "--arch=120", "--nvcc", toolkit_named("newest"), "--", "sh", "-c", steps, cwd=tmp_path
        ).status
        == 0
    )
    assert built_images(cuobjdump, tmp_path / "build/libgemm.a") == {"120a-real", "121a-real"}


def test_pip_builds_again_for_another_gpu(cli, nvcc, cuobjdump, tmp_path):
    source = write_project(tmp_path / "demo-1.0", after="install(TARGETS gemm DESTINATION demo)")
    backend = '[build-system]\nrequires = []\nbuild-backend = "scikit_build_core.build"\n'
    (source / "pyproject.toml").write_text(f'{backend}[project]\nname = "demo"\nversion = "1.0"\n')
    subprocess.run(["tar", "czf", "demo-1.0.tar.gz", "demo-1.0"], cwd=tmp_path, check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--no-index",
        "--find-links=.",
        "demo",
    ]
    for gpu, expected in (("DGX Spark", "121a-real"), ("5090", "120a-real")):
        environment = {"PIP_CACHE_DIR": tmp_path / "pip-cache"}
        ran = cli("run", "--json", "--gpu", gpu, "--", *pip, "--target", gpu, cwd=tmp_path, env=environment)
        assert (ran.status, ran.codes("warning")) == (0, [])
        assert built_images(cuobjdump, tmp_path / gpu / "demo/libgemm.a") == {expected}


def test_pip_that_builds_nothing_is_noticed(cli, nvcc):
    ran = cli(
        "run", "--json", "--gpu=5090", "--", sys.executable, "-m", "pip", "install", "--no-index", "click"
    )
    assert (ran.status, ran.codes("warning")) == (0, ["nothing-was-built"])


def test_a_failure_is_explained_and_keeps_its_status(cli, nvcc, tmp_path):
    (tmp_path / "fp4.cu").write_text(FP4_SOURCE)
    ran = cli("run", "--json", "--gpu=5090", "--", "nvcc", "-arch=sm_120", "-cubin", "fp4.cu", cwd=tmp_path)
    assert (ran.status, ran.json["ok"], ran.codes()[0]) == (255, False, "plain-target-needs-suffix")


def test_streams_pass_through_byte_for_byte(nvcc):
    data = bytes(range(256)) * 4096
    command = cli_command("run", "--gpu=5090", "sh", "-c", "cat; printf oops >&2; exit 7")
    done = subprocess.run(command, input=data, env=cli_environment(), capture_output=True)
    assert (done.returncode, done.stdout == data, b"oops" in done.stderr) == (7, True, True)


def test_the_command_does_not_start_after_an_error(cli, nvcc, tmp_path):
    assert cli("run", "--exact", "--arch=120", "--", "touch", tmp_path / "ran").status == 1
    assert not (tmp_path / "ran").exists()
    assert cli("run", "--gpu=5090", "--", "no-such-program").status == 127


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_output_streams_and_signals_are_passed_on(nvcc, tmp_path, number):
    steps = f"trap 'exit 42' {number:d}; echo ready; for _ in $(seq 600); do sleep 0.1; done"
    waiting = script(tmp_path / "wait", steps)
    command = cli_command("run", "--gpu=5090", "--", waiting)
    with subprocess.Popen(
        command, env=cli_environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as ran:
        assert ran.stdout.readline() == b"ready\n"
        ran.send_signal(number)
        assert ran.wait(30) == 42
        assert b"unrecognised" not in ran.stderr.read()


def test_under_nohup_a_hangup_neither_stops_the_build_nor_hides_its_failure(nvcc):
    steps = "sleep 0.5; kill -HUP $$ $PPID; sleep 0.5; echo 'a.cc:1:1: error: oops'; exit 7"
    command = ["nohup", *cli_command("run", "--gpu=5090", "--", "sh", "-c", steps)]
    done = subprocess.run(command, env=cli_environment(), capture_output=True)
    assert (done.returncode, b"unrecognised" in done.stderr) == (7, True)


def test_a_daemon_that_keeps_the_pipes_does_not_hold_it_up(nvcc, tmp_path):
    command = cli_command("run", "--gpu=5090", "--", "sh", "-c", f"sleep 300 & echo $! > '{tmp_path}/pid'")
    assert (
        subprocess.run(command, env=cli_environment(), stdout=subprocess.DEVNULL, timeout=60).returncode == 0
    )
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)


def test_a_terminal_stays_a_terminal(nvcc):
    ours, theirs = pty.openpty()
    done = subprocess.run(
        cli_command("run", "--gpu=5090", "--", "test", "-t", "1"), env=cli_environment(), stdout=theirs
    )
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 0
