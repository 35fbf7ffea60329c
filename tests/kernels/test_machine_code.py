"""What real toolkits make of the kernels."""

import re
import subprocess

import pytest

from blackwell_build.kernel_families import expected_instruction, expected_path
from support.tools import ROOT

BUILDS = [
    ("12.4", "75"),
    ("12.4", "90a"),
    ("12.8", "120a"),
    ("12.8", "100a"),
    ("12.9", "120f"),
    ("12.9", "121a"),
    ("13.0", "121f"),
    ("13.0", "120"),
    ("13.0", "86"),
    ("newest", "120a"),
    ("newest", "90a"),
]


@pytest.fixture
def build_and_check(cmake_build, cuobjdump):
    """Gives the mnemonics in each kernel, after the checks that every target must pass."""

    def build(compiler, target):
        folder, log = cmake_build(ROOT / "kernels", f"{target}-real", compiler=compiler)
        assert not re.search(r"warning|Performance Loss", log), log
        spills = re.findall(r"(\d+) bytes spill (?:stores|loads)", log)
        assert set(spills) == {"0"}, log
        library = next(folder.glob("*blackwell_kernels.[sd][ol]*"))
        listing = subprocess.check_output([cuobjdump, "-sass", library], text=True)
        kernels = (section.split("\n", 1) for section in listing.split("Function : ")[1:])
        return {name: re.findall(r"\*/\s+(?:@\S+ )?([A-Z][\w.]+)", code) for name, code in kernels}

    return build


def holding(kernels, prefix):
    return [name for name, mnemonics in kernels.items() if any(m.startswith(prefix) for m in mnemonics)]


@pytest.mark.parametrize(("toolkit", "target"), BUILDS)
def test_each_target_holds_its_instruction(build_and_check, toolkit_named, toolkit, target):
    kernels = build_and_check(toolkit_named(toolkit), target)
    assert holding(kernels, expected_instruction("mxfp4", target))
    assert holding(kernels, "HMMA")
    native = [name for name in kernels if "Native" in name]
    assert holding(kernels, "OMMA.SF") == (native if expected_path("mxfp4", target) == "native" else [])


def test_the_ceilings_use_each_paths_instruction(cmake_build, cuobjdump):
    folder, _ = cmake_build(ROOT / "kernels", "90a-real;120a-real", "-DBLACKWELL_BUILD_KERNELS=ceilings")
    listing = subprocess.check_output(
        [cuobjdump, "-sass", *folder.glob("*blackwell_kernels.[sd][ol]*")], text=True
    )
    assert all(mnemonic in listing for mnemonic in ("OMMA.SF", "HGMMA", "HMMA"))


@pytest.mark.parametrize(
    ("target", "path"),
    [
        *((target, "native") for target in ("120a", "120f", "121a", "121f")),
        ("90a", "hopper"),
        *((target, "portable") for target in ("75", "89", "90", "100a", "103f", "110a", "120", "121")),
    ],
)
def test_the_path_of_a_target(target, path):
    assert expected_path("mxfp4", target) == path
