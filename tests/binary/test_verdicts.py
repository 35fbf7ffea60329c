"""Verdicts and findings, through the command."""

import json
import shutil

import pytest
from binary.samples import run, verdicts, write_zip


def gpus(*names):
    return [word for name in names for word in ("--gpu", name)]


def machine(folder, gpu, version, cuda):
    path = folder / f"{version}.json"
    path.write_text(
        json.dumps({"gpus": [{"compute_capability": gpu}], "driver": {"version": version, "cuda": cuda}})
    )
    return ["--machine", path]


def archive(folder, *objects):
    run("ar", "rc", folder / "all.a", *objects)
    return folder / "all.a"


def test_each_gpu_gets_its_verdict(inspect, mixed):
    ran = inspect(mixed, *gpus("7.5", "8.6", "9.0", "10.0", "12.1"))
    assert verdicts(ran) == {"7.5": "none", "8.6": "native", "9.0": "native", "10.0": "jit", "12.1": "native"}
    assert {"target": "120f", "kind": "sass", "count": 1} in ran.json["images"]
    assert ran.json["files"][0]["verdicts"] == ran.json["verdicts"]
    assert (ran.status, ran.codes()) == (1, ["binary-lacks-arch", "jit-only"])


def test_the_link_stub_neither_helps_nor_harms(inspect, library):
    ran = inspect(library, *gpus("7.5", "12.0", "12.1"))
    assert len(ran.json["images"]) == 2
    assert verdicts(ran) == {"7.5": "none", "12.0": "native", "12.1": "none"}
    assert "120a, runs only on 12.0" in ran.json["verdicts"][2]["reason"]


def test_partial_says_how_many(inspect, static_library):
    ran = inspect(static_library, *gpus("12.0"))
    assert verdicts(ran) == {"12.0": "partial"}
    assert ran.json["verdicts"][0]["reason"].startswith("1 of 2 modules")
    assert (ran.status, ran.codes("warning")) == (0, ["binary-partly-covered"])


def test_specialised_modules_need_a_general_one_that_loads(inspect, mixed, ampere, hopper, tmp_path):
    ran = inspect(archive(tmp_path, mixed, hopper), *gpus("12.0"))
    assert ran.json["verdicts"][0]["modules"] == {"native": 1, "jit": 0, "missing": 0, "for_other_gpus": 1}
    assert verdicts(ran) == {"12.0": "native"}
    (tmp_path / "all.a").unlink()
    assert verdicts(inspect(archive(tmp_path, ampere, hopper), *gpus("9.0", "12.0"))) == {
        "9.0": "partial",
        "12.0": "none",
    }


def test_only_specialised_modules_are_partial(inspect, library, hopper, tmp_path):
    wheel = write_zip(tmp_path / "a.whl", {"fp4.so": library, "hopper.o": hopper})
    assert verdicts(inspect(wheel, *gpus("12.0"))) == {"12.0": "partial"}


def test_a_specialised_file_is_excused_in_a_wheel_but_not_when_named(inspect, mixed, hopper, tmp_path):
    wheel = write_zip(tmp_path / "a.whl", {"general.o": mixed, "hopper.o": hopper})
    ran = inspect(wheel, *gpus("12.0"), "--require", "native")
    assert (ran.status, ran.codes()) == (0, ["binary-misses-special-code"])
    ran = inspect(mixed, hopper, *gpus("12.0"))
    assert (ran.status, ran.codes()) == (1, ["binary-lacks-arch"])


def test_a_sibling_gpu_that_misses_the_special_code_is_told(inspect, build):
    ran = inspect(build("sibling.fatbin", "120-real 120a-real", "-fatbin"), *gpus("12.0", "12.1"))
    assert verdicts(ran) == {"12.0": "native", "12.1": "native"}
    assert "does not load on 12.1," in ran.finding("binary-misses-special-code")["message"]


def test_the_driver_links_relocatable_ptx(inspect, linked):
    assert verdicts(inspect(linked, *gpus("7.5", "8.0", "12.0"))) == {
        "7.5": "none",
        "8.0": "native",
        "12.0": "jit",
    }


def test_code_that_cannot_be_examined_is_named(inspect, mixed, packed, tmp_path):
    run("objcopy", f"--add-section=.cask_resource={packed}", mixed, tmp_path / "vendor.o")
    assert inspect(tmp_path / "vendor.o", *gpus("12.0")).codes() == ["gpu-code-not-examined"]


def test_lto_code_loads_nowhere(inspect, build):
    ran = inspect(build("lto.o", "", "-dc", "--generate-code=arch=compute_80,code=lto_80"), *gpus("8.0"))
    assert (ran.json["other_code"], verdicts(ran)) == ({"LTO IR for 80": 1}, {"8.0": "none"})
    assert ran.codes() == ["binary-lacks-arch"]


@pytest.mark.parametrize(
    ("sample", "gpu", "require", "status"),
    [
        ("mixed", "12.0", "native", 0),
        ("mixed", "10.0", "native", 1),
        ("mixed", "10.0", "jit", 0),
        ("mixed", "7.5", "jit", 1),
        ("static_library", "12.0", "jit", 1),
    ],
)
def test_the_gate(inspect, request, sample, gpu, require, status):
    ran = inspect(request.getfixturevalue(sample), *gpus(gpu), "--require", require)
    assert (ran.status, ran.json["ok"]) == (status, status == 0)


def test_a_file_without_gpu_code_never_passes_the_gate(inspect, mixed):
    plain = shutil.which("ar")
    assert inspect(plain, *gpus("12.0")).codes("error") == ["no-gpu-code"]
    assert inspect(mixed, plain, *gpus("12.0")).status == 0
    assert inspect(mixed, plain, *gpus("12.0"), "--require", "jit").codes("error") == ["no-gpu-code"]


@pytest.mark.parametrize(
    ("ptx_version", "driver", "cuda", "verdict"),
    [
        ("8.8", "570.26", "12.8", "none"),
        ("8.7", "570.26", "12.8", "jit"),
        ("9.1", "580.65.06", "13.0", "none"),
        ("9.0", "575.57", None, "none"),
        ("9.1", "580.65.06", None, "jit"),
    ],
)
def test_ptx_against_the_driver(inspect, tmp_path, ptx_version, driver, cuda, verdict):
    path = tmp_path / "k.ptx"
    path.write_text(f".version {ptx_version}\n.target sm_80\n.entry k() {{ ret; }}\n")
    ran = inspect(path, *machine(tmp_path, "12.0", driver, cuda))
    assert verdicts(ran) == {"12.0": verdict}
    assert ran.codes("error") == ["ptx-newer-than-driver"] * (verdict == "none")


def test_compression_against_the_driver(inspect, toolkit_named, build, tmp_path):
    old, new = machine(tmp_path, "8.0", "535.54", "12.2"), machine(tmp_path, "8.0", "550.54", "12.4")
    for mode, expected in {"size": ["none", "native"], "none": ["native", "native"]}.items():
        path = tmp_path / f"{mode}.fatbin"
        run(
            toolkit_named("12.8"),
            "-fatbin",
            "-arch=sm_80",
            f"--compress-mode={mode}",
            build.source,
            "-o",
            path,
        )
        ran = inspect(path, *old, *new)
        assert [each["verdict"] for each in ran.json["verdicts"]] == expected
        assert ran.codes() == ["driver-too-old-for-compression"] * (mode == "size")


@pytest.mark.parametrize("soname", ["libcudart.so.99", "libcudart-1a2b3c4d.so.99.1.0"])
def test_the_runtime_against_the_driver_and_the_compiler(inspect, mixed, tmp_path, soname):
    run("cc", "-shared", f"-Wl,-soname,{soname}", "-xc", "/dev/null", "-o", tmp_path / "runtime.so")
    linking = ("-Wl,--unresolved-symbols=ignore-all,--no-as-needed", tmp_path / "runtime.so")
    run("cc", mixed, *linking, "-o", tmp_path / "program")
    ran = inspect(tmp_path / "program", *machine(tmp_path, "12.0", "580.65.06", "13.0"))
    assert (ran.json["files"][0]["libcudart"], verdicts(ran)) == (99, {"12.0": "none"})
    assert ran.codes() == ["driver-older-than-runtime", "toolkit-version-skew"]


def test_a_static_runtime_is_dated_by_the_compiler(inspect, library, tmp_path):
    ran = inspect(library, *machine(tmp_path, "12.0", "470.57", "11.4"))
    assert (verdicts(ran), ran.codes()) == ({"12.0": "none"}, ["driver-older-than-runtime"])


def test_the_terminal_report_leads_with_the_verdict(cli, mixed, ampere, tmp_path):
    wheel = write_zip(tmp_path / "a.whl", {"pkg/[red]x\x1b[2J.o": mixed, "pkg/old.o": ampere})
    ran = cli("inspect", wheel, *gpus("8.0", "12.0"), env={"COLUMNS": 80})
    report = ran.stdout.partition("\nwarning")[0].splitlines()
    assert report[0] == "partial  Only part of a.whl loads on 12.0."
    assert any(line.startswith("[red]x?[2J.o") for line in report)
    assert max(map(len, report)) <= 80
