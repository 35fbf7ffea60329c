"""Wheels, folders and installed packages."""

import os
import shutil

from binary.samples import images_of, verdicts, write_zip

from blackwell_build.binary import images
from blackwell_build.binary.survey import survey


def test_a_wheel_inside_a_ci_artifact(ampere, hopper, tmp_path):
    members = {
        "pkg/__init__.py": b"",
        "pkg/a.o": ampere,
        "pkg/renamed.dat": hopper,
        "pkg/MZ.txt": b"MZ is text",
    }
    artifact = write_zip(tmp_path / "artifact.zip", {"dist/a.whl": write_zip(tmp_path / "a.whl", members)})
    assert images(artifact) == images_of("80-real 90a-real")
    assert survey(artifact).binaries[0].name == f"{artifact}!dist/a.whl!pkg/a.o"


def test_member_names_never_become_paths(inspect, ampere, tmp_path):
    work = tmp_path / "deep" / "work"
    work.mkdir(parents=True)
    wheel = write_zip(tmp_path / "a.whl", {"../escaped.so": ampere, f"{tmp_path}/absolute.so": ampere})
    ran = inspect(wheel, "--gpu", "8.0", cwd=work, env={"TMPDIR": work})
    assert len(ran.json["files"]) == 2
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.whl", "deep", "work"]


def test_a_folder_counts_each_file_once_and_skips_other_things(library, tmp_path):
    shutil.copy(library, tmp_path / "lib.so.1.0")
    (tmp_path / "lib.so").symlink_to("lib.so.1.0")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "knot.so").symlink_to("knot.so")
    (tmp_path / "dangling.so").symlink_to("absent")
    (tmp_path / "script.so").write_text("INPUT(lib.so.1.0)\n")
    write_zip(tmp_path / "weights.pt", {"data": library})
    os.mkfifo(tmp_path / "pipe")
    found = survey(tmp_path)
    assert ([binary.name for binary in found.binaries], found.unreadable) == (
        [str(tmp_path / "lib.so.1.0")],
        [],
    )


def test_one_damaged_file_fails_the_folder_but_hides_no_other(inspect, library, tmp_path):
    shutil.copy(library, tmp_path / "good.so")
    (tmp_path / "zeroed.so").write_bytes(bytes(100) + library.read_bytes()[100:])
    ran = inspect(tmp_path, "--gpu", "12.0", "--require", "jit")
    assert (ran.status, ran.json["ok"], len(ran.json["files"])) == (2, False, 1)
    assert "zeroed.so" in ran.finding("input-unreadable")["message"]


def test_packages_are_found_by_either_name_and_never_imported(inspect, library, tmp_path):
    site = tmp_path / "venv/lib/python3.99/site-packages"
    (site / "fast_fp4/lib").mkdir(parents=True)
    (site / "fast_fp4/__init__.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    shutil.copy(library, site / "fast_fp4/lib/kernels.so")
    (record := site / "fp4_python-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: fp4-python\nVersion: 1.0\n")
    (record / "RECORD").write_text("fast_fp4/__init__.py,,\nfast_fp4/lib/kernels.so,,\n")
    for name, environment in {
        "fp4-python": {"PYTHONPATH": f"{site}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"},
        "fast_fp4": {"VIRTUAL_ENV": tmp_path / "venv"},
        "fast_fp4.lib": {"VIRTUAL_ENV": tmp_path / "venv"},
    }.items():
        assert verdicts(inspect("--package", name, "--gpu", "12.0", env=environment)) == {"12.0": "native"}
    assert not (tmp_path / "imported").exists()


def test_wrong_calls(inspect):
    for arguments, code in {
        (): "usage",
        ("",): "usage",
        ("--package", "../etc"): "usage",
        ("--package", "no_such_package"): "input-unreadable",
        ("no-such-file",): "input-unreadable",
    }.items():
        ran = inspect(*arguments, "--gpu", "12.0")
        assert (ran.status, ran.codes()) == (2, [code])
