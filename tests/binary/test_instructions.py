import re
import sys
from collections import Counter

import pytest
from binary.samples import FP4, FP16, run

from blackwell_build.arch import Target
from blackwell_build.binary import disassembly
from blackwell_build.binary.disassembly import find_nvdisasm
from blackwell_build.findings import BadInput


def instructions(path, **options):
    return disassembly.instructions(path, [""], **options)[""]


@pytest.fixture(autouse=True)
def nvdisasm():
    try:
        return find_nvdisasm()
    except BadInput:
        pytest.skip("needs nvdisasm")


def test_counts_for_each_true_target(mixed):
    assert instructions(mixed) == {
        Target(80): {FP16: 3},
        Target(90, "a"): {FP16: 3},
        Target(120, "f"): {FP4: 1},
    }


@pytest.mark.parametrize("saved_up", [16, 100_000])
def test_counts_match_a_full_disassembly(build, nvdisasm, monkeypatch, saved_up):
    monkeypatch.setattr("blackwell_build.binary.opcodes._MOST_UNNAMED", saved_up)
    cubin = build("unrolled.cubin", "86-real", "-cubin")
    expected = Counter(re.findall(r"\b[A-Z]+MMA[\w.]*", run(nvdisasm, cubin)))
    assert expected
    assert instructions(cubin) == {Target(86): expected}


def test_compressed_code(packed, packed_fast):
    assert instructions(packed) == instructions(packed_fast) == {Target(80): {FP16: 3}}


def test_concatenated_code(concatenated):
    assert instructions(concatenated) == {Target(80): {FP16: 3}, Target(90, "a"): {FP16: 3}}


def test_a_target_without_any_has_an_empty_count(library):
    assert sorted(map(len, instructions(library).values())) == [0, 1]


def test_a_check_that_names_only_one_gpu_is_exposed(inspect, build):
    both = build("both.fatbin", "120a-real 121a-real", "-fatbin")
    ran = inspect(both, "--gpu", "12.0", "--gpu", "12.1", "--instructions")
    found = [(each["verdict"], each["fp4"], each["instructions"]) for each in ran.json["verdicts"]]
    assert found == [("native", True, {FP4: 1}), ("native", False, {FP16: 3})]
    assert "for 12.1." in ran.finding("fp4-instruction-absent")["message"]


def test_ptx_is_never_shown_as_machine_code(inspect, cli, build):
    arguments = (build("family.fatbin", "120f-virtual", "-fatbin"), "--gpu", "12.1", "--instructions")
    (verdict,) = inspect(*arguments).json["verdicts"]
    assert (verdict["fp4"], verdict["fp4_in_ptx"], verdict["instructions"]) == (False, True, {})
    assert re.search(r"12\.1 +in PTX", cli("inspect", *arguments).stdout)


@pytest.mark.parametrize(
    ("script", "code"),
    [(None, "disassembler-missing"), ("exit 1", "disassembly-failed"), ("exit 0", "disassembly-failed")],
)
def test_a_missing_or_broken_disassembler_is_an_error(ampere, tmp_path, monkeypatch, script, code):
    instructions(ampere)  # Imports everything before the search path goes.
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setenv("PATH", "")
    if script:
        (tmp_path / "nvdisasm").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvdisasm").chmod(0o755)
    with pytest.raises(BadInput) as raised:
        instructions(ampere, toolkit_bin=tmp_path)
    assert raised.value.finding.code == code
