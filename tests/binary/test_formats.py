"""Every container, against cuobjdump where it can read it."""

import struct

import pytest
from binary.samples import Builder, cuobjdump_images, images_of, run

from blackwell_build.binary import images
from blackwell_build.binary.model import count_images
from blackwell_build.binary.survey import survey_or_fail

BLACKWELL = "120a-real 120f-real 120f-virtual 90a-real"
TARGETS = {
    "12.4": "80-real 90a-real 90a-virtual",
    "12.8": "90a-real 120-real 120a-real 120a-virtual",
    "12.9": BLACKWELL,
    "13.0": BLACKWELL,
    "newest": BLACKWELL,
}


@pytest.mark.parametrize("release", TARGETS)
def test_each_toolkit_agrees_with_cuobjdump(release, toolkit_named, cuobjdump, tmp_path):
    build = Builder(toolkit_named(release), tmp_path)
    built = build(
        "kernel.o", TARGETS[release], "-c", "-Xfatbin=-compress-all", "--keep", f"--keep-dir={tmp_path}"
    )
    assert images(built) == cuobjdump_images(cuobjdump, built) == images_of(TARGETS[release])
    version = run(build.nvcc, "--version")
    assert "release {}.{},".format(*survey_or_fail(built)[0].toolkit) in version

    # A bare cubin has no fatbin header to tell its suffix.
    cubins = [found for path in tmp_path.glob("*.cubin") for found in images(path)]
    assert sorted(cubins) == sorted(each for each in images(built) if each.kind == "sass")
    ptx_targets = {found.target for path in tmp_path.glob("*.ptx") for found in images(path)}
    assert ptx_targets == {each.target for each in images(built)}


def test_concatenated_images(concatenated, cuobjdump):
    assert "concatenated" in run(cuobjdump, concatenated)
    assert images(concatenated).total() == 4
    assert images(concatenated) == cuobjdump_images(cuobjdump, concatenated)


@pytest.mark.parametrize("sample", ["mixed", "relocatable", "library", "packed", "static_library"])
def test_containers_agree_with_cuobjdump(sample, request, cuobjdump):
    path = request.getfixturevalue(sample)
    assert images(path)
    assert images(path) == cuobjdump_images(cuobjdump, path)


def test_a_device_link_supersedes_its_inputs(linked, cuobjdump):
    assert images(linked) == cuobjdump_images(cuobjdump, linked) == images_of("80-real")
    inputs = count_images(survey_or_fail(linked), superseded=True)
    assert images(linked) + inputs == cuobjdump_images(cuobjdump, linked, "--all-fatbin")


@pytest.mark.parametrize("name", ["kernel.obj", "big.obj", "kernel.lib", "kernel.dll"])
def test_windows_files(name, windows_files):
    assert images(windows_files / name) == images_of("80-real 80-virtual")


def test_a_dll_names_its_runtime(windows_files):
    assert survey_or_fail(windows_files / "kernel.dll")[0].runtime == 13


def test_a_library_without_a_section_table(library, tmp_path):
    data = bytearray(library.read_bytes())
    struct.pack_into("<Q", data, 0x28, 0)
    stripped = tmp_path / "stripped.so"
    stripped.write_bytes(data)
    assert images(stripped) == images(library)


def test_separate_debug_information_holds_no_code(library, tmp_path):
    run("objcopy", "--only-keep-debug", library, tmp_path / "library.debug")
    assert not images(tmp_path / "library.debug")


def test_bsd_archives(ampere, tmp_path):
    member = b"name.o\0\0" + ampere.read_bytes()
    header = b"#1/8".ljust(48) + str(len(member)).encode().ljust(10) + b"`\n"
    (tmp_path / "bsd.a").write_bytes(b"!<arch>\n" + header + member)
    assert images(tmp_path / "bsd.a") == images_of("80-real")


@pytest.mark.parametrize(
    "text",
    [
        ".version 8.7\n.target sm_120a\n.entry k() { ret; }\n",
        "// .target sm_50 {\r\n/* }} */.version 8.7\r\n.target sm_120a, debug\r\n.entry k() { ret; }\r\n\0",
        '.version 8.7\n.target texmode_independent, sm_120a\n.entry k() { ret; }\n.file 1 "a{b//c.cu"\n',
    ],
)
def test_ptx_is_known_by_its_contents(text, tmp_path):
    (tmp_path / "kernel.txt").write_bytes(text.encode())
    assert images(tmp_path / "kernel.txt") == images_of("120a-virtual")
