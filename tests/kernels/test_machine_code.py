"""What real toolkits make of the kernels."""

import re
import subprocess

import pytest

from blackwell_build.kernel_families import FAMILIES, expected_instruction, expected_path
from support.tools import ROOT

FP4, ALL = ("mxfp4", "nvfp4"), tuple(FAMILIES)

# The 8-bit families have the same code on every 12.x target, so two of those stand for the rest.
BUILDS = [
    ("12.4", "75", ALL),
    ("12.4", "90a", ALL),
    ("12.8", "120a", ALL),
    ("12.8", "100a", ALL),
    ("12.9", "120f", FP4),
    ("12.9", "121a", FP4),
    ("13.0", "121f", FP4),
    ("13.0", "120", FP4),
    ("13.0", "86", ALL),
    ("13.0", "89", ("blockscale",)),
    ("newest", "120a", ALL),
    ("newest", "90a", ALL),
]


@pytest.fixture
def build_and_check(cmake_build, cuobjdump):
    """Gives the mnemonics in each kernel, after the checks that every target must pass."""

    def build(compiler, target, families):
        folder, log = cmake_build(
            ROOT / "kernels",
            f"{target}-real",
            f"-DBLACKWELL_BUILD_KERNELS={';'.join(families)}",
            compiler=compiler,
        )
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


@pytest.mark.parametrize(("toolkit", "target", "families"), BUILDS)
def test_each_target_holds_each_familys_instruction(
    build_and_check, toolkit_named, toolkit, target, families
):
    kernels = build_and_check(toolkit_named(toolkit), target, families)
    for family in families:
        own = {name: code for name, code in kernels.items() if family in name and "gemm" in name}
        instruction, path = expected_instruction(family, target), expected_path(family, target)
        marks = {"native": "Native", "hopper": "hopper", "portable": "PortableMath"}
        of_path = {name for name in own if marks[path] in name and "WarpMath" not in name}
        assert of_path, family
        assert set(holding(own, instruction)) == of_path, family
        portable = [name for name in own if marks["portable"] in name]
        assert set(portable) <= set(holding(own, ("HMMA", "IMMA", "QMMA"))), family
        if path == "native":
            assert set(holding(kernels, instruction)) == of_path, "the prefix must be this family's alone"
        else:
            assert not holding(own, "OMMA")


def test_the_ceilings_use_each_paths_instruction(cmake_build, cuobjdump):
    folder, _ = cmake_build(ROOT / "kernels", "90a-real;120a-real", "-DBLACKWELL_BUILD_KERNELS=ceilings")
    listing = subprocess.check_output(
        [cuobjdump, "-sass", *folder.glob("*blackwell_kernels.[sd][ol]*")], text=True
    )
    expected = [mnemonic for family in FAMILIES.values() for mnemonic in family.instructions.values()]
    assert all(mnemonic in listing for mnemonic in expected)


@pytest.mark.parametrize(
    ("target", "path"),
    [
        *((target, "native") for target in ("120a", "120f", "121a", "121f")),
        ("90a", "hopper"),
        *((target, "portable") for target in ("75", "89", "90", "100a", "103f", "110a", "120", "121")),
    ],
)
def test_the_path_of_a_target(target, path):
    assert expected_path("mxfp4", target) == expected_path("nvfp4", target) == path
    assert expected_path("int8", target) == path.replace("native", "portable")
