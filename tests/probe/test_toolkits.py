import shutil
from pathlib import Path

import pytest

from blackwell_build.probe import toolkit_files
from blackwell_build.probe.asking import ask
from blackwell_build.probe.resources import compile_jobs
from blackwell_build.probe.toolkit import probe_toolkit
from blackwell_build.probe.toolkit_search import find_nvccs
from support.projects import script
from support.tools import NO_GPU, path_with


def test_every_usual_place_is_searched(tmp_path, monkeypatch):
    places = {
        "on path": "PATH",
        "home/bin": "CUDA_HOME",
        "v12/bin": "CUDA_PATH_V12_9",
        "usr/local/cuda-12.8/bin": "system",
        "usr/bin": "distribution",
        "opt/nvidia/hpc_sdk/Linux_x86_64/25.9/cuda/13.0/bin": "HPC SDK",
        "programs/NVIDIA GPU Computing Toolkit/CUDA/v13.1/bin": "Program Files",
        "conda/active/bin": "conda",
        "conda/other/bin": "conda",
        "venv/lib/python3.12/site-packages/nvidia/cu13/bin": "wheels",
    }
    expected = [(script(tmp_path / folder / "nvcc", ""), origin) for folder, origin in places.items()]
    (tmp_path / ".conda").mkdir()
    (tmp_path / ".conda/environments.txt").write_text(f"{tmp_path}/conda/other\n{tmp_path}/gone\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    folders = {"PATH": "on path", "CUDA_HOME": "home", "CUDA_PATH_V12_9": "v12", "PROGRAMFILES": "programs"}
    folders |= {"CONDA_PREFIX": "conda/active", "VIRTUAL_ENV": "venv"}
    found = find_nvccs({name: str(tmp_path / folder) for name, folder in folders.items()}, root=tmp_path)
    assert [each for each in found if each[0].is_relative_to(tmp_path)] == expected


@pytest.mark.parametrize("body", ["echo nonsense", "kill -SEGV $$", "echo 'release 13.0, V13.0.88'"])
def test_a_broken_nvcc_is_reported_and_passed_over(cli, nvcc, tmp_path, body):
    script(tmp_path / "nvcc", body)
    ran = cli("detect", "--json", "--gpu=5090", env={"PATH": path_with(tmp_path)})
    assert ran.status == 0
    assert ran.json["toolkits"][0]["problems"]
    assert (ran.json["architectures"], "toolkit-switched" in ran.codes()) == (["120a-real"], True)


def test_a_program_that_hangs_is_stopped_with_its_children(tmp_path):
    hanging = script(tmp_path / "nvcc", f"sleep 600 & echo $! > '{tmp_path}/pid'; wait")
    assert ask(hanging, time_limit=1) == (False, "no answer in 1 s")
    status = Path(f"/proc/{(tmp_path / 'pid').read_text().strip()}/status")
    assert not status.exists() or "zombie" in status.read_text()


def test_a_wrapper_and_a_link_lead_to_the_real_toolkit(cli, toolkit_named, tmp_path):
    real = toolkit_named("12.9")
    assert probe_toolkit(script(tmp_path / "wrapped/nvcc", f'exec "{real}" "$@"'), "").root == real.parents[1]
    (tmp_path / "nvcc").symlink_to(real)
    ran = cli("detect", "--json", env={"PATH": path_with(tmp_path), **NO_GPU})
    assert ran.json["toolkit"]["nvcc"] == str(real)
    assert str(real) in ran.finding("toolkit-incomplete")["fix"]


def test_cuda_home_of_another_toolkit_is_foreseen(cli, toolkit_named):
    environment = {
        "PATH": path_with(toolkit_named("13.0").parent),
        "CUDA_HOME": toolkit_named("12.9").parents[1],
    }
    assert "CUDA_HOME" in cli("detect", "--json", env=environment).finding("toolkit-version-skew")["message"]


def test_wheels_that_are_mixed_or_lack_headers(toolkit_named, tmp_path):
    wheels, root = toolkit_named("13.0").parents[1], tmp_path / "nvidia/cu13"
    shutil.copytree(
        wheels / "bin", root / "bin", ignore=shutil.ignore_patterns("ptxas", "nvlink", "cudafe++")
    )
    shutil.copytree(wheels / "include", root / "include", ignore=shutil.ignore_patterns("nv", "cccl"))
    for part in ("lib", "nvvm"):
        (root / part).symlink_to(wheels / part)
    (tmp_path / "nvidia_nvvm-13.5.79.dist-info").mkdir()
    toolkit = probe_toolkit(root / "bin/nvcc", "wheels")
    assert (toolkit.missing_parts, toolkit.mismatched_parts) == (("nv/target",), ("nvidia-nvvm 13.5",))


@pytest.mark.parametrize(
    ("release", "glibc", "clashes"),
    [
        ("12.8", (2, 40), ()),
        ("12.8", (2, 41), ("cospi",)),
        ("13.0", (2, 42), ("rsqrt",)),
        ("newest", (2, 42), ()),
    ],
)
def test_glibc_clashes_are_read_from_the_headers(toolkit_named, monkeypatch, release, glibc, clashes):
    monkeypatch.setattr(toolkit_files, "glibc_version", lambda: glibc)
    assert probe_toolkit(toolkit_named(release), "").glibc_clashes == clashes


def test_jobs_fit_the_container(tmp_path):
    cgroup = tmp_path / "sys/fs/cgroup"
    cgroup.mkdir(parents=True)
    if compile_jobs(tmp_path) < 2:
        pytest.skip("needs two cores")
    for name, limit in (("cpu.max", "50000 100000"), ("memory.max", str(1500 << 20))):
        (cgroup / name).write_text(limit)
        assert compile_jobs(tmp_path) == 1
        (cgroup / name).write_text("max")
