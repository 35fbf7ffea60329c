"""JUnit, GitHub Actions, Markdown and settings in pyproject.toml."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml
from junitparser import Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from blackwell_build.preflight import Preflight
from blackwell_build.report.junit import to_junit
from blackwell_build.resolve.plan import Plan
from blackwell_build.selftest import Check, DeviceResult
from support.projects import script
from support.tools import NO_GPU, ROOT, cli_environment, installed_tool, path_with

MARKUP = "<img src=x> | ``` **b** ::add-mask::x ##[error]y %0A"


def outcomes(report):
    return {case.name: [type(each) for each in case.result] for suite in report for case in suite}


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ("--arch=120", 0, {"verdict": [], "mxfp4 for 120a": [], "on a GPU": [Skipped]}),
        ("--arch=120 --require-gpu", 1, {"verdict": [Failure], "mxfp4 for 120a": [], "on a GPU": [Skipped]}),
        ("--arch=120 --exact", 1, {"verdict": [Failure], "on a GPU": [Skipped]}),
        ("--gpu=<&\x1b>", 2, {"verdict": [Failure]}),
    ],
)
def test_junit(cli, nvcc, tmp_path, arguments, status, expected):
    ran = cli("preflight", "--junit", tmp_path / "new/report.xml", *arguments.split(), env=NO_GPU)
    report = JUnitXml.fromfile(str(tmp_path / "new/report.xml"))
    assert (ran.status, outcomes(report)) == (status, expected)
    assert (report.tests, report.failures) == (len(expected), int(status > 0))


def test_junit_has_a_case_for_each_check():
    checks = (
        Check("mxfp4", "native", "1x1", True, 0.0, ""),
        Check("mxfp4", "native", "9x9", False, 1.0, "<\x00>"),
    )
    preflight = Preflight(Plan(""), [], devices=[DeviceResult("failed", MARKUP, "12.0", checks, None, None)])
    cases = outcomes(JUnitXml.fromstring(to_junit([], preflight)))
    assert (cases["mxfp4 native 1x1"], cases["mxfp4 native 9x9"]) == ([], [Failure])


def on_github(folder):
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_OUTPUT": folder / "outputs",
        "GITHUB_STEP_SUMMARY": folder / "summary",
    }


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_names_stay_text_on_github(cli, pretend, tmp_path, options):
    gpus = pretend(f"{MARKUP},12,0,2b85", f"{MARKUP},8,6,2204", CUDA_VISIBLE_DEVICES="0", CUDAARCHS="75")
    ran = cli("detect", *options, env=gpus | on_github(tmp_path))
    assert "##[" not in ran.stdout + ran.stderr
    commands = re.findall(r"^\s*::([\w-]+)(.*)", ran.stdout + ran.stderr, re.MULTILINE)
    assert [name for name, _ in commands] == ["warning"]
    assert commands[0][1].startswith(" title=gpu-not-covered::") and "%250A" in commands[0][1]
    html = MarkdownIt().enable("table").render((tmp_path / "summary").read_text())
    assert "<img" not in html and "<strong>" not in html
    assert "&lt;img src=x&gt; | ``` **b**" in html.partition("</table>")[0]


@pytest.mark.parametrize(("require_gpu", "status"), [("false", 0), ("true", 1), ("yes", 2)])
def test_the_actions_preflight_step(nvcc, tmp_path, require_gpu, status):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][1]
    script(tmp_path / "bin/blackwell-build", f'exec "{sys.executable}" -m blackwell_build "$@"')
    inputs = dict.fromkeys(step["env"], "") | {
        "ARCH": "120",
        "REQUIRE_GPU": require_gpu,
        "JUNIT": "my report.xml",
    }
    environment = cli_environment(
        {"PATH": path_with(tmp_path / "bin"), **inputs, **on_github(tmp_path), **NO_GPU}
    )
    assert subprocess.run(["bash", "-ec", step["run"]], env=environment, cwd=tmp_path).returncode == status
    assert (tmp_path / "outputs").exists() == (status == 0)
    if status == 0:
        outputs = {
            name: value
            for name, _, value in re.findall(r"(.+)<<(\w+)\n(.*)\n\2", (tmp_path / "outputs").read_text())
        }
        assert outputs["architectures"] == "120a-real;120f-virtual"
        assert subprocess.run([outputs["nvcc"], "--version"]).returncode == 0
        assert (tmp_path / "my report.xml").exists()


def test_actionlint_accepts_the_example_workflow(tmp_path):
    actionlint = installed_tool("actionlint", "bin/actionlint")
    for folder in (".git", ".github/workflows", "tools/blackwell-build"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path / "tools/blackwell-build")
    workflow = (ROOT / "examples/github-workflow.yml").read_text()
    for text, status in ((workflow, 0), (workflow.replace("gpu:", "gpus:"), 1)):
        (tmp_path / ".github/workflows/cuda.yml").write_text(text)
        assert subprocess.run([actionlint], cwd=tmp_path).returncode == status


def test_the_bug_report_is_anonymous(cli, nvcc, pretend, tmp_path):
    home = tmp_path / "home"
    script(home / "bin/nvcc", "exit 1")
    script(tmp_path / "data/jdoe/nvcc", "exit 1")
    environment = pretend("A,12,0,2b85", "B,12,0,2b85", CUDA_VISIBLE_DEVICES="GPU-01000000-0000", HOME=home)
    environment |= {"LOGNAME": "jdoe", "PATH": path_with(home / "bin", tmp_path / "data/jdoe")}
    ran = cli("detect", "--markdown", env=environment)
    assert ran.status == 0
    assert all(shown in ran.stdout for shown in ("~/bin/nvcc", "data/USER/nvcc", "GPU-UUID"))
    assert not any(private in ran.stdout for private in (str(home), "jdoe", "01000000"))


@pytest.mark.parametrize(
    ("options", "variable", "expected"),
    [
        ([], None, "120a-real;121a-real;120f-virtual"),
        (["--fallback=none"], None, "120a-real;121a-real"),
        (["--gpu=b200"], None, "100a-real;100f-virtual"),
        ([], "8.6", "86"),
    ],
)
def test_settings_yield_to_options_and_variables(cli, nvcc, tmp_path, options, variable, expected):
    (tmp_path / "spark.json").write_text('{"gpus": [{"compute_capability": "12.1"}]}')
    table = '[tool.blackwell-build]\r\narch = [12.0]\r\nmachine = "spark.json"\r\nfallback = "family"\r\n'
    (tmp_path / "pyproject.toml").write_text(table, encoding="utf-8-sig")
    ran = cli("resolve", "--json", "--format=nvcc", *options, cwd=tmp_path, env={"CUDAARCHS": variable})
    assert ";".join(ran.json["architectures"]) == expected


def test_settings_close_the_gate(cli, nvcc, tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.blackwell-build]\narch = "120"\nrequire-gpu = true\n')
    assert [
        cli("preflight", *more, cwd=tmp_path, env=NO_GPU).status for more in ([], ["--no-require-gpu"])
    ] == [1, 0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tool.blackwell-build]\ngpus = []", "no key 'gpus'"),
        ("[tool.blackwell-build]\nnvcc = './run-me'", "no key 'nvcc'"),
        ("[tool.blackwell-build]\nexact = 'no'", "true or false"),
        ("[tool.blackwell-build]\nfallback = 'all'", "none, family, forward"),
        ("[tool.blackwell-build]\ngpu = 'RTX 6000'", "several kinds"),
        ("[tool.blackwell_build]\ngpu = '5090'", "must be spelled"),
        ("[tool.blackwell-build", "Expected"),
    ],
)
def test_bad_settings_are_refused(cli, tmp_path, text, cause):
    (tmp_path / "pyproject.toml").write_text(text)
    ran = cli("resolve", "--json", cwd=tmp_path)
    message = ran.json["findings"][0]["message"]
    assert (ran.status, cause in message, "pyproject.toml" in message) == (2, True, True)
