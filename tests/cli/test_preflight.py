import subprocess
from pathlib import Path

import pytest

from blackwell_build.arch import ptx, sass
from blackwell_build.kernel_families import FAMILIES
from blackwell_build.preflight import device_findings, find_kernels, passed_over
from blackwell_build.probe import probe_gpus
from blackwell_build.selftest import Check, DeviceResult
from support.projects import built_images
from support.tools import NO_GPU, RTX_5060_TI, run_cli


@pytest.fixture(scope="module")
def first(nvcc):
    return run_cli("preflight", "--json", "--arch", "120", env=NO_GPU)


def test_without_a_gpu_it_compiles_inspects_and_says_not_run(first, cuobjdump):
    assert (first.status, first.json["selftest"]["status"]) == (0, "not-run")
    (kernel,) = first.json["kernels"]
    assert (kernel["name"], kernel["target"]) == ("mxfp4", "120a")
    assert kernel["instruction"].startswith("OMMA.SF")
    assert built_images(cuobjdump, first.json["library"]) == set(first.json["architectures"])
    listing = subprocess.run(
        [cuobjdump, "-sass", first.json["library"]], capture_output=True, text=True
    ).stdout
    assert listing.count("OMMA.SF") == kernel["count"]


def test_the_report(cli, first):
    ran = cli("preflight", "--arch", "120", env=NO_GPU)
    assert ran.stdout.startswith("PASSED")
    assert all(fact in ran.stdout for fact in ("OMMA.SF", "not run", "from the cache"))


@pytest.mark.parametrize(
    ("option", "status", "code"),
    [
        ("--require-gpu", 1, "selftest-not-run"),
        ("--exact", 1, "plain-target-needs-suffix"),
        ("--kernels=fp3", 2, "usage"),
    ],
)
def test_the_gate_closes(cli, first, option, status, code):
    ran = cli("preflight", "--json", "--arch", "120", option, env=NO_GPU)
    assert (ran.status, ran.codes("error")) == (status, [code])


def test_a_gpu_that_cuda_cannot_use_does_not_pass_the_gate(cli, first, pretend):
    environment = pretend(RTX_5060_TI, driver="470.10,11040")
    ran = cli("preflight", "--json", "--arch", "120", "--require-gpu", env=environment)
    assert (ran.status, ran.json["selftest"]["status"] != "passed") == (1, True)


def test_a_damaged_cache_entry_is_built_again(cli, first):
    library = Path(first.json["library"])
    library.write_bytes(library.read_bytes()[:-100])
    ran = cli("preflight", "--json", "--arch", "120", env=NO_GPU)
    assert (ran.status, ran.json["cached"], ran.json["kernels"]) == (0, False, first.json["kernels"])
    assert not list(library.parents[1].glob("draft-*"))


def test_other_flags_are_another_build_and_its_failure_is_explained(cli, first):
    ran = cli("preflight", "--json", "--arch", "120", env=NO_GPU | {"NVCC_APPEND_FLAGS": "-arch=sm_61"})
    assert (ran.status, ran.json["library"], ran.codes()[0]) == (1, None, "arch-dropped")


def test_on_a_gpu(cli, nvcc):
    if not probe_gpus().gpus:
        pytest.skip("needs an NVIDIA GPU")
    ran = cli("preflight", "--json", "--require-gpu")
    assert (ran.status, ran.json["selftest"]["status"]) == (0, "passed")


def test_a_silent_fallback_in_the_machine_code_is_an_error():
    kernels, findings = find_kernels([sass(121, "a")], {"mxfp4": {"121a": {"HMMA.16816.F32": 64}}})
    assert (kernels[0].instruction, [each.code for each in findings]) == (None, ["instruction-missing"])


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        (["--kernels=INT8", "--kernels=mxfp4"], '"nvfp4"'),
        (["--kernels=int8, mxfp4"], "[]"),
        ([], '["int8", "mxfp4"]'),
    ],
)
def test_no_family_that_was_named_is_left_out(cli, nvcc, tmp_path, options, setting):
    (tmp_path / "pyproject.toml").write_text(f"[tool.blackwell-build]\nkernels = {setting}\n")
    ran = cli("preflight", "--json", "--gpu=5090", *options, env=NO_GPU, cwd=tmp_path)
    assert [kernel["name"] for kernel in ran.json["kernels"]] == ["mxfp4", "int8"]


def test_each_family_is_judged_by_its_own_kernels(cli, nvcc, cuobjdump):
    """On 10.0, three families use HMMA."""
    ran = cli("preflight", "--json", "--gpu=b200", "--kernels=all", env=NO_GPU)
    counts = {kernel["name"]: kernel["count"] for kernel in ran.json["kernels"]}
    assert ran.status == 0 and list(counts) == list(FAMILIES) and all(counts.values())
    listing = subprocess.check_output([cuobjdump, "-sass", ran.json["library"]], text=True)
    assert listing.count("IMMA") == counts.pop("int8")
    assert listing.count("HMMA") == sum(counts.values())


def device(capability, *paths, status="passed", cuda_error=None, family="mxfp4"):
    checks = tuple(Check(family, path, "case", status == "passed", 0.0, "") for path in paths)
    return DeviceResult(status, "GPU", capability, checks, cuda_error, cuda_error)


NO_CODE = {"status": "failed", "cuda_error": "cudaErrorNoKernelImageForDevice"}


@pytest.mark.parametrize(
    ("result", "image", "expected"),
    [
        (device("12.0", "native", "twin"), sass(120, "a"), []),
        (device("9.0", "portable", "twin"), sass(90, "a"), []),
        (device("12.0", "portable", "twin"), ptx(89), ["warning jit-only", "warning fp4-not-exercised"]),
        (device("12.0", "portable", family="int8"), sass(120, "a"), []),
        (device("10.0", "portable"), sass(100, "a"), ["info fp4-not-exercised"]),
        (device("12.0", "native", status="failed"), sass(120, "a"), ["error selftest-failed"]),
        (device("9.0", **NO_CODE), sass(120, "a"), ["warning selftest-not-run"]),
        (device("12.0", **NO_CODE), sass(120, "a"), ["error binary-lacks-arch"]),
    ],
)
def test_what_each_gpu_is_told(result, image, expected):
    findings = device_findings(passed_over(result, [image]), [image], require_gpu=False)
    assert [f"{each.severity} {each.code}" for each in findings] == expected
