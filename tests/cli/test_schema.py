import json

import jsonschema
import pytest

from support.projects import write_project
from support.tools import GB10, NO_GPU, ROOT, RTX_3090

SCHEMA = json.loads((ROOT / "docs/output.schema.json").read_text())


def check(definition, ran):
    jsonschema.validate(ran.json, SCHEMA | {"$ref": f"#/$defs/{definition}"})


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


def test_detect(cli, pretend):
    check("detect", cli("detect", "--json", env=pretend(GB10, RTX_3090, CUDA_VISIBLE_DEVICES="0")))


def test_a_wrong_call_fits_only_the_root(cli):
    ran = cli("resolve", "--json", "--arch=twelve")
    check("common", ran)
    with pytest.raises(jsonschema.ValidationError):
        check("resolve", ran)
