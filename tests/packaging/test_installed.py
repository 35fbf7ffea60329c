"""The package as users get it: built into an sdist, from that into a wheel, and installed elsewhere."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from support.projects import built_images, cache_of, write_project
from support.tools import ROOT

EXAMPLE = ROOT / "examples/fp4-demo"


def run(*command, env=None, cwd="/", status=0):
    environment = {**os.environ, "PYTHONPATH": "", "CUDA_VISIBLE_DEVICES": "", **(env or {})}
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """A new environment that borrows this one's dependencies."""
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*-py3-none-any.whl")
    venv.create(folder / "env")
    (next((folder / "env").glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    run(
        folder / "env/bin/python",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--ignore-installed",
        wheel,
    )
    return folder / "env/bin"


def test_preflight_runs_outside_the_checkout(scripts, nvcc):
    assert Path(run(scripts / "blackwell-build", "--cmake-dir").stdout.strip()).is_relative_to(scripts.parent)
    report = json.loads(run(scripts / "blackwell-build", "preflight", "--gpu", "DGX Spark", "--json").stdout)
    assert report["kernels"][0]["instruction"].startswith("OMMA.SF")


def test_the_example_installs_through_pip(scripts, toolkit_named, cuobjdump):
    environment = {"CUDAARCHS": "12.0", "CUDACXX": str(toolkit_named("13.0"))}
    run(
        scripts / "python",
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        "--no-index",
        EXAMPLE,
        env=environment,
    )
    assert built_images(cuobjdump, scripts.parent / "lib/libblackwell_kernels.so") == {"120a-real"}
    assert run(scripts / "fp4-demo", status=1).stderr.startswith("fp4-demo: ")


@pytest.mark.parametrize(
    ("release", "call", "definitions", "expected"),
    [
        ("newest", "", ["-DCMAKE_CUDA_ARCHITECTURES=120"], "120a-real;120f-virtual"),
        ("3.28", "ARCHITECTURES 89 120", [], "89;120a-real;121a-real"),
        ("3.22", 'GPUS "RTX 5090" b200 FALLBACK family', [], "100a-real;120a-real;100f-virtual;120f-virtual"),
        ("newest", "", [], "75-real;80-real;86-real;89;90a-real;100a-real;103a-real;120a-real;121a-real"),
        ("newest", "EXACT", ["-DCMAKE_CUDA_ARCHITECTURES=120"], None),
    ],
)
def test_the_cmake_function(
    scripts, cmake_named, toolkit_named, tmp_path, release, call, definitions, expected
):
    show = 'get_target_property(list gemm CUDA_ARCHITECTURES)\nset(SEEN "${list}" CACHE STRING "" FORCE)'
    write_project(
        tmp_path, f"find_package(BlackwellBuild REQUIRED)\nblackwell_build_set_architectures({call})", show
    )
    package = run(scripts / "blackwell-build", "--cmake-dir").stdout.strip()
    command = [cmake_named(release), "-B", "build", f"-DBlackwellBuild_DIR={package}", *definitions]
    done = run(
        *command, env={"CUDACXX": str(toolkit_named("12.9"))}, cwd=tmp_path, status=0 if expected else 1
    )
    if expected:
        assert cache_of(tmp_path / "build")["SEEN"] == expected
    else:
        assert "plain-target-needs-suffix" in done.stderr
