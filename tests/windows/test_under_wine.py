"""An RTX 5060 Ti with driver 576.88 and toolkit 13.1: the machine of "No CUDA devices found.-real"."""

import json
import shutil
from pathlib import Path

import pytest

from support.tools import installed_tool

REGISTRY = r"""REGEDIT4

[HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2D04&SUBSYS_00000000&REV_A1\4&1]
"ClassGUID"="{4d36e968-e325-11ce-bfc1-08002be10318}"
"DeviceDesc"="@oem5.inf,%nvidia_dev.2d04%;NVIDIA GeForce RTX 5060 Ti"
"Driver"="{4d36e968-e325-11ce-bfc1-08002be10318}\\0007"

[HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_22EB&SUBSYS_00000000&REV_A1\4&2]
"ClassGUID"="{4d36e97d-e325-11ce-bfc1-08002be10318}"

[HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}\0007]
"DriverVersion"="32.0.15.7688"
"ProviderName"="NVIDIA"
"""


@pytest.fixture(scope="module")
def desk(windows, tmp_path_factory):
    """With Visual Studio's folders but no compiler in them, which nothing here starts."""
    entries = tmp_path_factory.mktemp("registry") / "gpu.reg"
    entries.write_text(REGISTRY)
    assert windows.run("regedit", "/S", windows.path(entries)).status == 0
    studio = Path(
        windows.environment["WINEPREFIX"], "drive_c/Program Files/Microsoft Visual Studio/2022/Community/VC"
    )
    for toolset in ("14.44.35207", "14.50.35717"):
        (studio / f"Tools/MSVC/{toolset}/bin/Hostx64/x64").mkdir(parents=True)
        (studio / f"Tools/MSVC/{toolset}/bin/Hostx64/x64/cl.exe").touch()
    (studio / "Auxiliary/Build").mkdir(parents=True)
    (studio / "Auxiliary/Build/vcvarsall.bat").write_bytes(b'@set "STUDIO_ARGUMENTS=%*"\r\n')
    return windows


@pytest.fixture(scope="module")
def cuda_12_9(tmp_path_factory):
    """A stand-in: no wheel holds nvcc.exe 12.9, so this is 13.1's with another version text."""
    real = installed_tool("windows-packages", "nvidia/cu13")
    root = tmp_path_factory.mktemp("CUDA v12.9")
    shutil.copytree(real / "include", root / "include")
    header = root / "include/cuda_runtime_api.h"
    header.write_bytes(header.read_bytes().replace(b"13010", b"12090"))
    for part in ("lib", "nvvm"):
        (root / part).symlink_to(real / part)
    (root / "extras/visual_studio_integration/MSBuildExtensions").mkdir(parents=True)
    (root / "bin").mkdir()
    program = (real / "bin/nvcc.exe").read_bytes().replace(b"release 13.1, V13.1", b"release 12.9, V12.9")
    (root / "bin/nvcc.exe").write_bytes(program)
    return root


@pytest.fixture(scope="module")
def toolkit_13_1(windows):
    return [installed_tool("windows-packages", "nvidia/cu13/bin")]


def test_detect(desk, toolkit_13_1):
    ran = desk.cli("detect", "--json", on_path=toolkit_13_1)
    assert ran.json["gpus"] == [
        {"name": "NVIDIA GeForce RTX 5060 Ti", "compute_capability": "12.0", "source": "pci"}
    ]
    assert (ran.json["driver"]["version"], ran.json["toolkit"]["version"][:4]) == ("576.88", "13.1")
    assert (ran.json["architectures"], ran.codes("error")) == (["120a-real"], ["driver-older-than-runtime"])
    assert (ran.status, ran.json["toolkits"][0]["problems"]) == (0, [])
    assert "vs-no-cuda-toolset" in ran.codes()
    assert "NOT READY" in desk.cli("detect", on_path=toolkit_13_1).stdout


def test_resolve(desk):
    assert desk.cli("resolve", "--arch", "120").stdout.split() == ["120a-real;120f-virtual"]
    garbage = {"CUDAARCHS": "No CUDA devices found.-real"}
    assert desk.cli("resolve", env=garbage).status == 1
    assert desk.cli("resolve", "--force", env=garbage).stdout.split() == ["120a-real"]
    assert desk.cli("resolve", "--gpu", "\u2713 \u65e5\u672c").status == 2


def test_configure_takes_12_9_and_visual_studio(desk, toolkit_13_1, cuda_12_9, tmp_path):
    environment = {"CUDA_PATH_V12_9": desk.path(cuda_12_9)}
    ran = desk.cli("configure", "--json", on_path=toolkit_13_1, env=environment, cwd=tmp_path)
    assert (ran.status, ran.json["toolkit"]["version"][:4], ran.json["architectures"]) == (
        0,
        "12.9",
        ["120a-real"],
    )
    assert f"-Tcuda=Z:{cuda_12_9}" in ran.json["command"]


def test_configure_takes_ninja_for_the_wheels(desk, tmp_path):
    assert "-GNinja" in desk.cli("configure", "--json", "--gpu", "5090", cwd=tmp_path).json["command"]


@pytest.mark.parametrize(
    ("variables", "opening"), [({}, "$env:CUDACXX = 'Z:\\"), ({"PROMPT": "$P$G"}, 'set "CUDACXX=Z:\\')]
)
def test_fixes_are_quoted_for_the_users_shell(desk, toolkit_13_1, cuda_12_9, variables, opening):
    ran = desk.cli(
        "resolve", "--json", on_path=toolkit_13_1, env={"CUDA_PATH_V12_9": desk.path(cuda_12_9), **variables}
    )
    assert ran.json["findings"][0]["fix"].splitlines()[-1].startswith(opening)


def test_run_enters_the_newest_msvc_that_the_toolkit_takes(desk):
    show = "import json, os, sys; print(json.dumps(dict(os.environ))); sys.exit(3)"
    ran = desk.cli("run", "--gpu", "5090", "--", "python", "-c", show)
    seen = json.loads(ran.stdout)
    assert (ran.status, seen["CUDAARCHS"], seen["CMAKE_GENERATOR"]) == (3, "120a-real", "Ninja")
    assert seen["STUDIO_ARGUMENTS"].strip() == "x64 -vcvars_ver=14.44"


def test_the_pure_tests_pass(windows):
    pure = ["tests/arch", "--ignore-glob=*_real_*", "tests/resolve", "tests/test_shell.py"]
    ran = windows.run(windows.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *pure)
    assert ran.status == 0, ran.stdout
