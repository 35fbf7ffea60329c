"""The table of instructions, and the causes drawn from it, against what real ptxas does."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from blackwell_build.arch import Target
from blackwell_build.arch.instructions import INSTRUCTIONS, instructions_called

_LINES = (Path(__file__).parent / "instructions.ptx").read_text().splitlines()[1:]
_BY_NAME = {each.name: each for each in INSTRUCTIONS}
PROBES = [(_BY_NAME[name[3:]], code) for name, code in zip(_LINES[::2], _LINES[1::2], strict=True)]
HEADER = (
    ".version {ptx} .target sm_{target} .address_size 64 .entry k() {{ "
    ".reg .b32 r<9>; .reg .f32 f<4>; .reg .b64 d<5>; .reg .b16 h0; .reg .b8 b0; .reg .pred p0;"
)


def _has(target, instruction):
    return target.number in instruction.numbers and target.suffix in instruction.suffixes


def _output(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr


def _complaints(ptxas, ptx, target, probes, folder):
    """What ptxas says of each probe. It checks every line before it gives up."""
    source = folder / "k.ptx"
    source.write_text("\n".join([HEADER.format(ptx=ptx, target=target), *(code for _, code in probes), "}"]))
    said = defaultdict(str)
    for line in _output(ptxas, f"-arch=sm_{target}", source, "-o", folder / "k.cubin").splitlines():
        number = re.search(r", line (\d+); (error|fatal)", line)
        if number:
            said[probes[int(number[1]) - 2]] += line + "\n"
    return said


@pytest.fixture(scope="module", params=["12.4", "12.8", "12.9", "13.0", "newest"])
def trials(request, toolkit_named, tmp_path_factory):
    """(release, target, instruction, complaint) for every probe on every target from Turing on."""
    nvcc, folder = toolkit_named(request.param), tmp_path_factory.mktemp("ptx")
    ptxas = nvcc.with_stem("ptxas")
    release = tuple(map(int, re.search(r"release (\d+)\.(\d+)", _output(nvcc, "--version")).groups()))
    (folder / "v.ptx").write_text(".version 99.0\n.target sm_90\n")
    ptx = re.search(r"current version is '(.*)'", _output(ptxas, folder / "v.ptx"))[1]
    targets = {Target.parse(name) for name in re.findall(r"'(sm_\d+[af]?)'", _output(nvcc, "--help"))}
    known = [probe for probe in PROBES if probe[0].first_toolkit <= release]
    found = []
    for target in sorted(each for each in targets if each.number >= 75):
        said = _complaints(ptxas, ptx, target, known, folder)
        found += [(release, target, probe[0], said[probe]) for probe in known]
    newest = max(targets, key=lambda each: (each.number, each.suffix == "a"))
    for probe in set(PROBES) - set(known):
        target = max((each for each in targets if _has(each, probe[0])), default=newest)
        found.append((release, target, probe[0], _complaints(ptxas, ptx, target, [probe], folder)[probe]))
    return found


def test_every_row_has_a_probe():
    assert {instruction for instruction, _ in PROBES} == set(INSTRUCTIONS)


def test_the_table_agrees_with_ptxas(trials):
    wrong = [
        (instruction.name, str(target), complaint)
        for release, target, instruction, complaint in trials
        if (_has(target, instruction) and instruction.first_toolkit <= release) == bool(complaint)
    ]
    assert trials and not wrong


def test_each_refusal_gets_its_cause(trials, explain):
    wrong = []
    for release, target, instruction, complaint in trials:
        if not complaint or (instruction.first_toolkit > release and "redux" in instruction.name):
            continue  # An old ptxas refuses redux.f32 in the words that it has for any wrong type.
        if instruction.first_toolkit > release:
            expected = "toolkit-too-old"
        elif target.number in instruction.numbers:
            expected = "plain-target-needs-suffix"
        else:
            expected = "feature-not-on-this-gpu"
        codes = [finding.code for finding in explain(complaint)]
        if codes != [expected]:
            wrong.append((instruction.name, str(target), expected, codes, complaint))
    assert not wrong, "\n".join(map(str, wrong))


def test_a_shared_modifier_has_several_meanings():
    assert {each.name for each in instructions_called(".kind::mxf4")} == {"block-scaled mma", "tcgen05"}
