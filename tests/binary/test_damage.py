"""Truncated, corrupt and oversized input. BLACKWELL_BUILD_FUZZ=100000 makes a long run with a new seed."""

import os
import struct
import zipfile

import pytest
from binary.samples import run, write_zip
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from blackwell_build.arch import Capability
from blackwell_build.arch.releases import parse_version
from blackwell_build.binary import fatbin
from blackwell_build.binary.diagnosis import diagnose
from blackwell_build.binary.document import as_json
from blackwell_build.binary.inspection import inspect
from blackwell_build.binary.limits import MIB, NESTING
from blackwell_build.binary.loading import Device
from blackwell_build.binary.survey import survey
from blackwell_build.findings import has_error
from blackwell_build.machine import Driver

LONG_RUN = int(os.environ.get("BLACKWELL_BUILD_FUZZ", 0))
DEVICES = [Device(Capability(8, 0)), Device(Capability(12, 0), Driver("535.54", parse_version("12.2")))]
KINDS = "object relocatable archive fatbin lz4 concatenated cubin ptx wheel stored dll coff"


@pytest.fixture(params=KINDS.split())
def sample(request, build, ampere, packed):
    def zipped(method):
        return write_zip(build.folder / f"{method}.whl", {"a.so": ampere, "b.fatbin": packed}, method)

    return {
        "object": lambda: request.getfixturevalue("mixed"),
        "relocatable": lambda: request.getfixturevalue("relocatable"),
        "archive": lambda: request.getfixturevalue("static_library"),
        "fatbin": lambda: packed,
        "lz4": lambda: request.getfixturevalue("packed_fast"),
        "concatenated": lambda: request.getfixturevalue("concatenated"),
        "cubin": lambda: build("unrolled.cubin", "86-real", "-cubin"),
        "ptx": lambda: build("kernel.ptx", "80-virtual", "-ptx"),
        "wheel": lambda: zipped(zipfile.ZIP_DEFLATED),
        "stored": lambda: zipped(zipfile.ZIP_STORED),
        "dll": lambda: request.getfixturevalue("windows_files") / "kernel.dll",
        "coff": lambda: request.getfixturevalue("windows_files") / "big.obj",
    }[request.param]()


def refusal(path):
    found = survey(path)
    assert not found.binaries
    (finding,) = found.unreadable
    return finding.message


def header_bytes(data):
    """Offsets near the two ends and after magic numbers, where a change alters what a reader does."""
    starts = [0, max(0, len(data) - 1024)]
    for magic in (fatbin.MAGIC, b"\x7fELF", b"PK", b"`\n", b"\x01\x01"):
        starts += [offset for offset in range(len(data)) if data.startswith(magic, offset)][:20]
    return sorted({offset for start in starts for offset in range(start, min(start + 1024, len(data)))})


def test_damage_gives_a_report_never_an_exception(sample, tmp_path):
    original = sample.read_bytes()
    extremes = st.sampled_from([bytes(8), b"\xff" * 8, b"\xff\xff\xff\x7f", b"\x01", b"\x00\x01"])
    edit = st.tuples(st.sampled_from(header_bytes(original)), extremes | st.binary(min_size=1, max_size=4))

    @settings(
        max_examples=LONG_RUN or 100,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(edit, min_size=1, max_size=8))
    def check(edits):
        data = bytearray(original)
        for offset, replacement in edits:
            data[offset : offset + len(replacement)] = replacement
        (tmp_path / sample.name).write_bytes(data)
        inspection = inspect([tmp_path / sample.name], [], DEVICES)
        words = {each["verdict"] for each in as_json(inspection, "")["verdicts"]}
        passes = not has_error(diagnose(inspection, "jit"))
        assert passes == (not inspection.unreadable and words <= {"native", "jit"})

    check()


def test_a_truncated_file_never_passes(sample, tmp_path):
    data = sample.read_bytes().rstrip(b"\n")
    for size in {*range(0, len(data), len(data) // 97), *range(80), len(data) - 1}:
        (tmp_path / sample.name).write_bytes(data[:size])
        inspection = inspect([tmp_path / sample.name], [], [Device(Capability(8, 6))])
        assert has_error(diagnose(inspection, "jit")), size
        # Cut before its first definition, PTX is whole and empty; so is an archive with no member.
        assert inspection.unreadable or not inspection.subjects[0].has_code, size


def test_an_archive_cut_between_members(static_library, ampere, tmp_path):
    last_member = 60 + ampere.stat().st_size
    (tmp_path / "cut.a").write_bytes(static_library.read_bytes()[:-last_member])
    assert "truncated" in refusal(tmp_path / "cut.a")


def test_a_wheel_member_with_a_wrong_checksum(ampere, tmp_path):
    wheel = write_zip(tmp_path / "a.whl", {"a.so": ampere}, zipfile.ZIP_STORED)
    wheel.write_bytes(wheel.read_bytes().replace(b".symtab", b".symtaB"))
    assert "CRC" in refusal(wheel)


def test_a_zip_bomb_is_refused(tmp_path):
    members = {f"{number}.so": b"\x7fELF" + bytes(20 * MIB) for number in range(4)}
    assert "100 times its size" in refusal(write_zip(tmp_path / "bomb.whl", members))


def test_an_unbounded_compression_method_is_refused(ampere, tmp_path):
    assert "other than deflate" in refusal(write_zip(tmp_path / "a.whl", {"a.so": ampere}, zipfile.ZIP_BZIP2))


def test_nesting_is_limited(ampere, tmp_path):
    inner, name = ampere, "a.so"
    for depth in range(NESTING + 1):
        assert survey(inner).binaries
        inner, name = write_zip(tmp_path / f"{depth}.zip", {name: inner}), "a.zip"
    assert "nested" in refusal(inner)


def test_an_image_that_claims_to_be_huge_is_not_unpacked(build, tmp_path):
    data = bytearray(build("small.fatbin", "80-real", "-fatbin", "-Xfatbin=-compress-all").read_bytes())
    struct.pack_into("<Q", data, 16 + 56, 1 << 40)
    (tmp_path / "bomb.fatbin").write_bytes(data)
    assert "over the limit" in refusal(tmp_path / "bomb.fatbin")


def test_the_number_of_images_is_limited(packed, tmp_path, monkeypatch):
    monkeypatch.setattr(fatbin, "IMAGES_IN_A_FILE", 20)
    (tmp_path / "many.fatbin").write_bytes(packed.read_bytes() * 10)
    assert "limit of 20 GPU images" in refusal(tmp_path / "many.fatbin")


def test_what_is_not_followed_or_waited_for(ampere, tmp_path):
    run("ar", "rcT", tmp_path / "thin.a", ampere)
    assert "thin archive" in refusal(tmp_path / "thin.a")
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in refusal(tmp_path / "pipe")
