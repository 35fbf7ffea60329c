import json
import subprocess

import pytest

from support.tools import (
    GB10,
    NO_GPU,
    RTX_3090,
    RTX_5060_TI,
    cli_command,
    cli_environment,
    path_with,
    run_cli,
)

OLD_DRIVER = "576.88,12090"


def test_stdout_holds_the_list_alone(cli, nvcc, cmake_named):
    ran = cli("resolve", "--arch", "120", "--cmake", cmake_named("newest"))
    assert (ran.status, ran.stdout) == (0, "120a-real;120f-virtual\n")
    assert "arch-rewritten" in ran.stderr


def test_a_cmake_that_refuses_f_gets_machine_code_for_the_family(cli, nvcc, cmake_named):
    ran = cli("resolve", "--arch", "120", env={"PATH": path_with(cmake_named("3.28").parent)})
    assert (ran.status, ran.stdout) == (0, "120a-real;121a-real\n")
    assert "CMake 3.28.3" in ran.stderr


@pytest.mark.parametrize(
    ("options", "variable", "result", "source"),
    [
        (["--gpu", "b200"], "86", ["100a-real"], "--gpu"),
        (["--gpu", "NVIDIA H100 PCIe\nRTX 4090, RTX 4090"], None, ["89-real", "90a-real"], "--gpu"),
        ([], "86", ["86"], "CUDAARCHS"),
        ([], "", ["121a-real"], "the detected GPUs"),
        ([], "No CUDA devices found.-real", ["121a-real"], "CUDAARCHS"),
    ],
)
def test_precedence(cli, nvcc, pretend, options, variable, result, source):
    ran = cli("resolve", "--json", *options, env=pretend(GB10, CUDAARCHS=variable))
    assert (ran.json["architectures"], ran.json["architectures_from"]) == (result, source)
    assert ("gpu-not-covered" in ran.codes("warning")) == (result == ["86"])


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (["--exact", "--arch", "120"], 1, "plain-target-needs-suffix"),
        (["--arch", "native"], 1, "native-without-gpu"),
        (["--arch", "native", "--force"], 1, "native-without-gpu"),
        (["--arch", "twelve"], 2, "arch-invalid"),
        (["--gpu", "RTX 6000"], 2, "gpu-unknown"),
        (["--machine", "absent.json"], 2, "input-unreadable"),
        (["--nvcc", "/absent/nvcc"], 2, "nvcc-missing"),
        (["--cmake", "/absent/cmake"], 2, "cmake-missing"),
        (["--format", "scons"], 2, "usage"),
        (["--no-such-option"], 2, "usage"),
    ],
)
def test_failures_leave_stdout_empty_or_one_object(cli, nvcc, arguments, status, code):
    plain, as_json = (cli("resolve", *arguments, *more, env=NO_GPU) for more in ([], ["--json"]))
    assert (plain.status, plain.stdout, as_json.status) == (status, "", status)
    assert (as_json.json["schema"], as_json.json["ok"], as_json.codes()[0]) == (1, False, code)


def test_an_old_driver(cli, pretend, toolkit_named):
    environment = pretend(RTX_5060_TI, driver=OLD_DRIVER, CUDA_PATH_V12_9=toolkit_named("12.9").parents[1])
    environment["PATH"] = path_with(toolkit_named("13.0").parent)
    ran = cli("resolve", "--json", env=environment)
    assert (ran.status, ran.json["architectures"], ran.codes()[0]) == (
        1,
        ["120a-real"],
        "driver-older-than-runtime",
    )
    assert "12.9" in ran.json["findings"][0]["fix"]
    forced = cli("resolve", "--force", env=environment)
    assert (forced.status, forced.stdout) == (0, "120a-real\n")
    assert cli("configure", "--json", env=environment, cwd="/").json["toolkit"]["version"].startswith("12.9")


@pytest.mark.parametrize(
    "variable", [{"CUDACXX": "/absent/nvcc"}, {"CUDAARCHS": "twelve"}, {"CUDAARCHS": "13.0"}]
)
def test_detect_reports_bad_variables_and_exits_0(cli, nvcc, variable):
    ran = cli("detect", "--json", env=variable | NO_GPU)
    assert (ran.status, ran.json["ok"]) == (0, False)
    assert next(iter(variable)) in ran.json["findings"][0]["message"]


def test_detect_with_nothing_on_path(cli, tmp_path):
    ran = cli("detect", env={"PATH": tmp_path, "HOME": tmp_path, "CONDA_PREFIX": None, **NO_GPU})
    assert ran.status == 0
    assert ran.stdout.startswith("NOT READY")


def test_names_stay_text_in_the_terminal(cli, pretend):
    ran = cli("detect", env=pretend("[red]:smile:\x1b[2J\u2713,12,0,2b85", PYTHONIOENCODING="cp1252"))
    assert "[red]:smile:?[2J?" in ran.stdout


@pytest.fixture(scope="module")
def saved(pretend):
    return run_cli("detect", "--json", env=pretend(RTX_5060_TI, RTX_3090)).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_machine_files_add_up_however_they_were_saved(cli, nvcc, saved, tmp_path, encoding):
    (tmp_path / "desk.json").write_bytes(saved.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "spark.json").write_text('{"gpus": [{"compute_capability": 12.1}]}')
    ran = cli("resolve", "--machine", "desk.json", "--machine", "spark.json", cwd=tmp_path, env=NO_GPU)
    assert ran.stdout == "86-real;120a-real;121a-real\n"


def test_a_machine_file_of_format_1(cli, toolkit_named, tmp_path):
    gpu = {"name": "NVIDIA GeForce RTX 5060 Ti", "compute_capability": "12.0", "source": "nvml"}
    (tmp_path / "gpu.json").write_text(
        json.dumps({"schema": 1, "gpus": [gpu], "driver": {"version": "576.88", "cuda": "12.9"}})
    )
    ran = cli("resolve", "--json", "--machine", tmp_path / "gpu.json", "--nvcc", toolkit_named("13.0"))
    assert (ran.json["architectures"], ran.codes("error")) == (["120a-real"], ["driver-older-than-runtime"])


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "[" * 100_000,
        " " * (5 << 20),
        '{"gpus": []}',
        '{"gpus": [{"name": "RTX 5090"}]}',
        '{"gpus": [{"compute_capability": "twelve"}]}',
        '{"gpus": [{"compute_capability": "12.0"}], "driver": "576.88"}',
        '{"gpus": [{"compute_capability": "12.0"}], "driver": {"version": "new"}}',
        '{"gpus": [{"compute_capability": "12.0"}], "schema": 2}',
    ],
    ids=lambda content: content[-30:],
)
def test_unusable_machine_files(cli, tmp_path, content):
    (tmp_path / "gpu.json").write_text(content)
    ran = cli("resolve", "--json", "--machine", tmp_path / "gpu.json")
    assert (ran.status, ran.codes()) == (2, ["input-unreadable"])
    assert "gpu.json" in ran.json["findings"][0]["message"]


def test_resolve_loads_no_heavy_library(nvcc):

    environment = cli_environment({"PYTHONPROFILEIMPORTTIME": "1"})
    imports = subprocess.run(
        cli_command("resolve", "--arch", "120"), env=environment, capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"rich", "numpy", "pynvml", "platformdirs"}
