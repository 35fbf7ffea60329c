"""What each request resolves to."""

import pytest

from blackwell_build.findings import BadInput
from blackwell_build.machine import Gpu, Host
from support.model import codes, finding, host, listed, machine, plan, toolkit

PORTABLE = "75-real;80-real;86-real;89;90a-real;100a-real;103a-real;120a-real;121a-real"


@pytest.mark.parametrize("release", ["12.9", "13.0"])
@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("12.0", "120a-real"),
        ("sm_120", "120a-real"),
        ("12.1 10.0 10.3 9.0 8.9", "89-real;90a-real;100a-real;103a-real;121a-real"),
        ("120", "120a-real;120f-virtual"),
        ("12.0+PTX", "120a-real;120f-virtual"),
        ("121", "121a-real;121f-virtual"),
        ("100", "100a-real;100f-virtual"),
        ("103", "103a-real;103f-virtual"),
        ("120;121", "120a-real;121a-real;120f-virtual"),
        ("120-real", "120a-real;121a-real"),
        ("100-real", "100a-real;103a-real"),
        ("120-virtual", "120f-virtual"),
        ("compute_120", "120f-virtual"),
        ("90", "90a-real;90-virtual"),
        ("86", "86"),
        ("89-virtual", "89-virtual"),
        ("120a", "120a"),
        ("120f-real", "120f-real"),
        ("120f;121f", "120f;121f"),
        ("120;120f", "120a-real;120f"),
    ],
)
def test_table(release, typed, result):
    resolved = plan(typed, release)
    assert listed(resolved) == result
    assert not codes(resolved, "error")


def test_a_gpu_asks_for_itself_alone_however_it_is_named():
    here = machine("13.0", host=host("12.0"))
    ways = [plan(on=here), plan("native", here), plan(gpu=["RTX 5090"]), plan(hosts=(host("12.0"),))]
    assert [listed(each) for each in ways] == ["120a-real"] * 4
    assert not any("coverage-narrowed" in codes(each) for each in ways)


def test_choices_add_up():
    assert listed(plan("86", gpu=["b200"], hosts=(host("12.1"),))) == "86;100a-real;121a-real"


def test_every_rewrite_is_shown_and_nothing_else():
    assert "120a-real;120f-virtual" in finding(plan("120"), "arch-rewritten").message
    assert codes(plan("86;120a-real")) == []


@pytest.mark.parametrize(
    ("typed", "fallback", "result"),
    [
        ("12.0", "family", "120a-real;120f-virtual"),
        ("12.0", "forward", "120a-real;89-virtual;120f-virtual"),
        ("12.0 12.1 10.3", "family", "103a-real;120a-real;121a-real;103f-virtual;120f-virtual"),
        ("8.6", "family", "86"),
        ("120", "none", "120a-real;121a-real"),
        ("120-virtual", "none", "120a-real;121a-real"),
        ("90;86-virtual", "none", "86-real;90a-real"),
    ],
)
def test_fallback(typed, fallback, result):
    assert listed(plan(typed, fallback=fallback)) == result


def test_all_and_all_major():
    blackwell = "90a-real;100a-real;103a-real;110a-real;120a-real;121a-real"
    family = "100f-virtual;110f-virtual;120f-virtual"
    assert listed(plan("all")) == f"75-real;80-real;86-real;87-real;88-real;89;{blackwell};{family}"
    assert listed(plan("all-major")) == f"75-real;80-real;{blackwell};89-virtual;{family}"


def test_portable():
    assert listed(plan(portable=True)) == PORTABLE
    assert listed(plan(on="12.9", portable=True)) == PORTABLE
    assert "107a-real" in plan(on="13.5", portable=True).architectures
    assert {"87-real", "110a-real"} < set(plan(on=machine("13.0", arm=True), portable=True).architectures)
    assert codes(plan(on="12.4", portable=True), "error") == ["toolkit-too-old"]
    assert "10.3, 12.1" in finding(plan(on="12.8", portable=True), "coverage-narrowed").message


def test_no_gpu_and_no_request_is_portable_with_a_warning():
    assert (listed(plan()), codes(plan(), "warning")) == (PORTABLE, ["no-gpu"])


def test_native_needs_a_known_gpu():
    unknown = machine("13.0", host=Host(gpus=(Gpu("NVIDIA device 4000", None, "pci"),)))
    for result, code in ((plan("native"), "native-without-gpu"), (plan(on=unknown), "gpu-unknown")):
        assert (listed(result), codes(result, "error")) == ("", [code])
        assert "--gpu" in finding(result, code).fix


def test_thor_takes_the_name_that_the_toolkit_knows():
    assert listed(plan("11.0", "12.9")) == "101a-real"
    assert listed(plan("101-real", "13.0")) == "110a-real"
    assert listed(plan("100;101", "12.9")) == "100a-real;101a-real;100f-virtual;101f-virtual"
    assert codes(plan("101a", exact=True), "error") == ["arch-renamed"]


def test_cuda_12_8_has_no_family_targets():
    result = plan("120", "12.8")
    assert (listed(result), codes(result, "warning")) == ("120a-real", ["coverage-narrowed"])
    assert "12.1" in finding(result, "coverage-narrowed").message
    for typed in ("120-virtual", "120f", "12.1"):
        assert "12.9" in finding(plan(typed, "12.8"), "toolkit-too-old").fix


def test_a_gpu_is_never_dropped():
    too_old, too_new = plan("89;120", "12.4"), plan("61;120", "13.0")
    assert (listed(too_old), codes(too_old, "error")) == ("", ["toolkit-too-old"])
    assert (listed(too_new), codes(too_new, "error")) == ("", ["arch-dropped"])
    assert "12.9" in finding(too_new, "arch-dropped").fix


def test_allow_jit_accepts_older_ptx_and_says_so():
    result = plan("12.0", "12.4", allow_jit=True)
    assert (listed(result), codes(result, "warning")) == ("90-virtual", ["jit-only"])
    assert listed(plan("12.1", "12.8", allow_jit=True)) == "90-virtual"
    assert codes(plan("6.1", "13.0", allow_jit=True), "error") == ["arch-dropped"]


def test_a_gpu_newer_than_this_release_works_once_nvcc_knows_it():
    future = machine(toolkit("13.5", extra_numbers=[140, 141]))
    assert listed(plan("140-real", future)) == "140a-real;141a-real"
    assert codes(plan(on=machine("13.0", host=host("14.0"))), "error") == ["toolkit-too-old"]


@pytest.mark.parametrize("typed", ["12.8", "13.0", "99"])
def test_a_number_that_is_no_gpu_is_bad_input(typed):
    with pytest.raises(BadInput, match="not a GPU architecture"):
        plan(typed)


@pytest.mark.parametrize(
    ("typed", "errors"),
    [
        ("120", ["plain-target-needs-suffix"]),
        ("120a;120-virtual", ["plain-target-needs-suffix"]),
        ("120-real;120f", ["arch-conflict", "plain-target-needs-suffix"]),
        ("120a-real;89;86", []),
        ("80;90", []),
    ],
)
def test_exact_judges_and_rewrites_nothing(typed, errors):
    result = plan(typed, exact=True)
    assert (listed(result), codes(result, "error")) == (typed, errors)
