"""Resolved lists, compiled by real nvcc."""

import subprocess

import pytest

from blackwell_build.probe.toolkit import probe_toolkit
from support.model import toolkit
from support.projects import FP4_SOURCE, built_images


@pytest.mark.parametrize("release", ["12.4", "12.8", "12.9", "13.0"])
def test_the_pure_tests_toolkits_are_true(toolkit_named, release):
    real = probe_toolkit(toolkit_named(release), "test")
    assert (real.release, real.targets) == (release, toolkit(release).targets)
    assert (real.missing_parts, real.mismatched_parts) == ((), ())
    assert real.host_levels["gcc"][-1] == {"12.4": 13, "13.0": 15}.get(release, 14)
    assert real.host_levels["clang"][-1] == {"12.4": 17, "13.0": 20}.get(release, 19)


@pytest.mark.parametrize("release", ["12.8", "12.9", "13.0", "newest"])
@pytest.mark.parametrize(
    "request_", ["--arch=120", "--arch=90;100-real;120-real", "--arch=all-major", "--portable", "--gpu=thor"]
)
def test_resolved_lists_compile_fp4_code(cli, toolkit_named, cuobjdump, tmp_path, release, request_):
    nvcc = toolkit_named(release)
    resolved = cli("resolve", "--nvcc", nvcc, "--format", "nvcc", "--json", request_).json
    (tmp_path / "fp4.cu").write_text(FP4_SOURCE)
    subprocess.run([nvcc, *resolved["value"].split(), "-fatbin", "fp4.cu"], cwd=tmp_path, check=True)
    assert built_images(cuobjdump, tmp_path / "fp4.fatbin") == set(resolved["architectures"])


def test_the_list_as_typed_does_not(nvcc, tmp_path):
    (tmp_path / "fp4.cu").write_text(FP4_SOURCE)
    done = subprocess.run(
        [nvcc, "-arch=sm_120", "-fatbin", "fp4.cu"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "not supported on .target 'sm_120'" in done.stderr
