import json
from dataclasses import asdict

import jsonschema
import pytest

from blackwell_build.bench.results import Bench, Ceilings, judge
from support.projects import write_project
from support.tools import GB10, NO_GPU, ROOT, RTX_3090

SCHEMA = json.loads((ROOT / "docs/output.schema.json").read_text())


def check_object(definition, document):
    jsonschema.validate(document, SCHEMA | {"$ref": f"#/$defs/{definition}"})


def check(definition, ran):
    check_object(definition, ran.json)


@pytest.mark.parametrize(
    "call",
    [
        "resolve --arch=120",
        "resolve --arch=61",
        "configure --gpu=5090",
        "configure --exact --arch=120",
        "preflight --exact --arch=120",
        "run --gpu=5090 -- false",
        "explain CMakeLists.txt",
        "bench",
        "cache",
    ],
)
def test_commands_fit_their_schema(cli, nvcc, tmp_path, call):
    name, *arguments = call.split()
    check(name, cli(name, "--json", *arguments, cwd=write_project(tmp_path), env=NO_GPU))


def test_preflight_and_inspect(cli, nvcc):
    ran = cli("preflight", "--json", "--arch=120")
    check("preflight", ran)
    inspected = cli("inspect", "--json", "--gpu=5090", "--gpu=gb10", ran.json["library"])
    check("inspect", inspected)
    assert [each["verdict"] for each in inspected.json["verdicts"]] == ["native", "jit"]


def test_bench_with_timings(cli, nvcc):
    ceilings = Ceilings(1000, {"portable": 200})
    timing = judge((1, 64, 64), "portable", "portable", "decode", 2, ceilings, 4096)
    measured = json.loads(json.dumps(asdict(Bench("int8", ceilings, (timing,)))))
    check_object("bench", cli("bench", "--json", env=NO_GPU).json | measured)


def test_detect(cli, pretend):
    check("detect", cli("detect", "--json", env=pretend(GB10, RTX_3090, CUDA_VISIBLE_DEVICES="0")))


def test_a_wrong_call_fits_only_the_root(cli):
    ran = cli("resolve", "--json", "--arch=twelve")
    check("common", ran)
    with pytest.raises(jsonschema.ValidationError):
        check("resolve", ran)
