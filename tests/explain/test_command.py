"""The command, on logs that real tools write here, with its fixes pasted into a shell."""

import gzip
import shutil
import subprocess
import sys

import pytest

from support.tools import cli_environment, path_with

KERNEL = """
__global__ void convert(float* values) {
    int unused;
#if __CUDA_ARCH__ >= 1200
    unsigned short pair;
    asm("cvt.rn.satfinite.e3m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(values[0]), "f"(values[1]));
    values[2] = pair;
#endif
}
int main() { convert<<<1, 1>>>(nullptr); }
"""
LTO = "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nset(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)"


@pytest.fixture
def shell(tmp_path, cmake_named):
    if sys.platform == "win32" or not shutil.which("make"):
        pytest.skip("needs sh and make")
    environment = cli_environment({"PATH": path_with(cmake_named("newest").parent)})

    def run(script, setting=""):
        (tmp_path / "error.cu").write_text(KERNEL)
        (tmp_path / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.22)\nproject(k CUDA)\n{setting}\nadd_executable(k error.cu)\n"
        )
        done = subprocess.run(
            f"({script}) 2>&1", shell=True, cwd=tmp_path, env=environment, stdout=subprocess.PIPE
        )
        return done.returncode, done.stdout

    return run


def _build(nvcc, architectures):
    return (
        f"cmake -B build -DCMAKE_CUDA_COMPILER={nvcc} '-DCMAKE_CUDA_ARCHITECTURES={architectures}' && cmake "
        "--build build -v"
    )


@pytest.mark.parametrize(
    ("release", "architectures", "code"),
    [
        ("12.9", "86-real;120", "plain-target-needs-suffix"),
        ("12.8", "120f", "toolkit-too-old"),
        ("newest", "61;86-real", "arch-dropped"),
    ],
)
def test_the_pasted_fix_gives_a_build_that_is_not_blamed(
    cli, shell, toolkit_named, release, architectures, code
):
    status, log = shell(_build(toolkit_named(release), architectures))
    ran = cli("explain", "--log-only", "--json", stdin=log)
    assert status != 0 and ran.status == 1 and ran.codes() == [code]

    status, log = shell(" && ".join([*ran.finding(code)["fix"].splitlines()[1:], "cmake --build build -v"]))
    assert status == 0 and b"warning" in log, log.decode()
    ran = cli("explain", stdin=log)
    assert (ran.status, ran.stdout) == (0, "The log shows no failure.\n")


def test_link_time_optimisation_loses_the_suffix(explain, shell, toolkit_named):
    _, log = shell(_build(toolkit_named("12.9"), "120a-real"), LTO)
    assert [finding.code for finding in explain(log)] == ["lto-drops-suffix"]


def test_the_shorthand_gives_way_to_a_flag_that_compiles(explain, shell, nvcc):
    _, log = shell(f"set -x; {nvcc} -c error.cu -arch=sm_120a")
    (finding,) = explain(log)
    assert finding.code == "arch-shorthand-adds-plain-ptx"
    assert shell(f"{nvcc} -c error.cu {finding.fix.split('`')[1]}")[0] == 0


def test_this_machine_counts_unless_log_only(cli, sample, nvcc):
    log = sample("old_nvcc_120").encode()
    assert cli("explain", "--json", "--nvcc", nvcc, "-", stdin=log).codes() == ["old-nvcc-shadows-new"]
    assert cli("explain", "--json", "--log-only", "-", stdin=log).codes() == ["toolkit-too-old"]


def test_a_named_gpu_shapes_the_fix(cli, sample, tmp_path):
    (tmp_path / "run.log").write_text(sample("no_kernel_image"), encoding="utf-16")
    ran = cli("explain", "--log-only", "--gpu", "b200", tmp_path / "run.log")
    assert ran.status == 1 and "100a-real" in ran.stdout


@pytest.mark.parametrize("name", ["absent.log", "."])
def test_an_unreadable_log_is_bad_input(cli, tmp_path, name):
    ran = cli("explain", "--json", tmp_path / name)
    assert (ran.status, ran.codes()) == (2, ["input-unreadable"])


def test_a_packed_log_is_not_passed_as_good(cli):
    ran = cli("explain", "--json", stdin=gzip.compress(b"CMake Error at a.txt:1\n" * 99))
    assert (ran.status, ran.codes()) == (2, ["input-unreadable"])


def test_an_empty_log_gets_a_hint(cli):
    ran = cli("explain")
    assert ran.status == 0 and "2>&1" in ran.stdout
