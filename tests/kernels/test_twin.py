"""The twin's lane maps and arithmetic, against CuTe's layouts for the real instruction."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.tools import ROOT, installed_tool


@pytest.fixture
def disagreements(tmp_path, nvcc):
    """Gives how many places, and how many sums, differ from CuTe's after an edit: MXFP4, then NVFP4."""
    cute = installed_tool("cutlass", "cutlass_library/source/include")

    def count(old="", new=""):
        twin = shutil.copytree(ROOT / "kernels", tmp_path / "kernels") / "fp4/twin.cuh"
        assert old in twin.read_text()
        twin.write_text(twin.read_text().replace(old, new))
        source, program = Path(__file__).with_name("twin_against_cute.cpp"), tmp_path / "twin"
        # nvcc hands a .cpp file to the host compiler, with its own headers on the path.
        flags = ["-std=c++17", "-w", "-cudart=none", "-cudadevrt=none", f"-I{cute}", f"-I{twin.parents[1]}"]
        subprocess.run([nvcc, *flags, source, "-o", program], check=True)
        return tuple(map(int, subprocess.check_output([program]).split()))

    return count


def test_the_twin_agrees_with_cute(disagreements):
    assert disagreements() == (0, 0, 0, 0)


def test_a_wrong_scale_lane_would_be_seen(disagreements):
    counts = disagreements("row % 8 * 4 + row / 8, kScalesA", "row % 8 * 4 + row / 8 * 2, kScalesA")
    assert len(counts) == 4
    assert all(counts)
