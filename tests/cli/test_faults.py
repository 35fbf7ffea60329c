"""Each fault ends in the right answer or a clear finding."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from blackwell_build.build import kernel_cache, kernels
from support.projects import script
from support.tools import NO_GPU, cli_command, cli_environment

PREFLIGHT = ("preflight", "--json", "--gpu=5090")


@pytest.fixture
def own_cache(tmp_path):
    return {"BLACKWELL_BUILD_CACHE": tmp_path / "cach\u00e9 \u65e5\u672c", **NO_GPU}


def start(*arguments, env):
    return subprocess.Popen(cli_command(*arguments), env=cli_environment(env), stdout=subprocess.PIPE)


def wait_for(condition):
    while not (found := condition()):
        time.sleep(0.02)
    return found


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def nvcc_that(folder, nvcc, action):
    """Real, until it is asked to compile one of the bundled kernels."""
    return script(folder / "nvcc", f'case "$*" in *kernels/mxfp4/*) {action};; esac\nexec "{nvcc}" "$@"')


@pytest.fixture
def plain_nvcc(toolkit_named):
    return toolkit_named("12.9")


def test_eight_at_once_compile_once_under_odd_paths_and_locale(nvcc, own_cache):
    runs = [start(*PREFLIGHT, env=own_cache | {"LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}) for _ in range(8)]
    reports = [json.loads(run.communicate()[0]) for run in runs]
    assert [report["ok"] for report in reports] == [True] * 8
    assert sorted(report["cached"] for report in reports) == [False] + [True] * 7
    (library,) = {Path(report["library"]) for report in reports}
    assert library.parents[2].stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stop_leaves_no_child_no_draft_and_no_pass(plain_nvcc, own_cache, tmp_path, number):
    pids, report = tmp_path / "pids", tmp_path / "report.xml"
    hanging = nvcc_that(tmp_path, plain_nvcc, f"echo $$ >> '{pids}'; exec sleep 600")
    run = start(*PREFLIGHT, "--nvcc", hanging, "--junit", report, env=own_cache)
    wait_for(lambda: run.poll() is not None or (pids.exists() and pids.read_text()))
    run.send_signal(number)
    run.communicate(timeout=60)
    assert run.returncode == 128 + number
    assert not any(map(is_running, pids.read_text().split()))
    assert not list(own_cache["BLACKWELL_BUILD_CACHE"].rglob("draft-*"))
    assert 'failures="1"' in report.read_text()


SIGNALLED_AS_A_CHILD_STARTS = """
import os, signal, subprocess
from blackwell_build.cli import main

class Popen(subprocess.Popen):
    def __init__(self, command, **options):
        chosen = os.environ["WORD"] in command
        # A silent child, which its closed pipe does not end.
        super().__init__(["sleep", "30"] if chosen else command, **options)
        if chosen:
            with open(os.environ["PID_FILE"], "w") as file:
                file.write(str(self.pid))
            signal.raise_signal(signal.SIGTERM)

subprocess.Popen = Popen
main()
"""


@pytest.mark.parametrize("arguments, word", [(("run", "--gpu=5090", "make"), "make"), (PREFLIGHT, "--build")])
def test_a_stop_just_as_a_child_starts_stops_it_too(nvcc, own_cache, tmp_path, arguments, word):
    environment = cli_environment(own_cache | {"WORD": word, "PID_FILE": tmp_path / "pid"})
    done = subprocess.run([sys.executable, "-c", SIGNALLED_AS_A_CHILD_STARTS, *arguments], env=environment)
    assert done.returncode == 128 + signal.SIGTERM
    assert not is_running((tmp_path / "pid").read_text())


def test_after_a_kill_and_after_an_upgrade_in_place_it_builds_again(cli, plain_nvcc, own_cache, tmp_path):
    marker = tmp_path / "compiling"
    wrapper = nvcc_that(tmp_path, plain_nvcc, f"touch '{marker}'")
    run = start(*PREFLIGHT, "--nvcc", wrapper, env=own_cache)
    wait_for(lambda: run.poll() is not None or marker.exists())
    run.kill()
    run.communicate()
    again = cli(*PREFLIGHT, "--nvcc", wrapper, env=own_cache)
    assert (again.status, again.json["cached"]) == (0, False)

    nvcc_that(tmp_path, plain_nvcc, "kill -SEGV $$")
    crashed = cli(*PREFLIGHT, "--nvcc", wrapper, env=own_cache)
    assert (crashed.status, crashed.json["library"], len(crashed.codes("error"))) == (1, None, 1)


def test_a_compiler_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(kernels, "TIME_LIMIT", 0.2)
    with pytest.raises(kernels.BuildFailed) as failure:
        kernels._run(["sleep", "600"], os.environ, print)
    assert b"stopped after 0.2 s" in failure.value.log


def test_a_home_that_cannot_be_written(cli, tmp_path):
    (tmp_path / "file").touch()
    environment = {
        "BLACKWELL_BUILD_CACHE": None,
        "XDG_CACHE_HOME": None,
        "HOME": tmp_path / "file",
        "TMPDIR": tmp_path,
    }
    assert Path(cli("cache", "--json", env=environment).json["path"]).parent == tmp_path
    refused = cli("cache", "--json", env={"BLACKWELL_BUILD_CACHE": tmp_path / "file"})
    assert (refused.status, "BLACKWELL_BUILD_CACHE" in refused.finding("system-error")["message"]) == (
        1,
        True,
    )


def test_a_full_disk(nvcc, tmp_path):
    mounted = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=200k none "$0" && "$@"',
        tmp_path,
    ]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("needs to mount a small file system in a namespace")
    environment = cli_environment({"BLACKWELL_BUILD_CACHE": tmp_path, **NO_GPU})
    done = subprocess.run(
        [*mounted, *cli_command(*PREFLIGHT)], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, json.loads(done.stdout)["findings"][0]["code"]) == (1, "disk-full")


@pytest.mark.parametrize(
    "arguments", ["detect", "detect --json", "resolve --gpu=5090", "resolve --json --arch=x"]
)
@pytest.mark.parametrize("where", ["closed pipe", "/dev/full"])
def test_output_that_cannot_be_written(arguments, where):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, Path("/dev/full").open("wb") as full:
        stdout = pipe if where == "closed pipe" else full
        done = subprocess.run(
            cli_command(*arguments.split()), env=cli_environment(), stdout=stdout, stderr=subprocess.PIPE
        )
    assert done.returncode in (1, 2)
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr


def test_the_cache_is_bounded_and_clears_only_its_own_files(cli, tmp_path, monkeypatch):
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/mine.cu").touch()
    environment = {"BLACKWELL_BUILD_CACHE": tmp_path}
    monkeypatch.setattr(kernel_cache.folders, "cache_root", lambda: tmp_path / "v1")
    (tmp_path / "v1").mkdir()
    for number in range(40):
        with kernel_cache.sole_use(), kernel_cache.draft_folder() as draft:
            (draft / "library").write_text(str(number))
            kernel_cache.store(f"key{number}", draft, draft / "library", {})
    assert (kernel_cache.look_up("key0"), kernel_cache.look_up("key39").path.read_text()) == (None, "39")
    assert cli("cache", "--json", env=environment).json["kernels"]["entries"] == 32
    assert cli("cache", "--json", "--clear", env=environment).json["kernels"] == {"entries": 0, "bytes": 0}
    assert (tmp_path / "kernels/mine.cu").exists()
