"""The kernels as a part of someone else's project."""

import subprocess

import pytest

from support.tools import ROOT

PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES C)
add_subdirectory([[{(ROOT / "kernels").as_posix()}]] kernels)
add_executable(user user.c)
target_link_libraries(user PRIVATE BlackwellBuild::kernels)
"""

PROGRAM = """
#include <blackwell_kernels.h>
#include <stdio.h>
int main(void) {
  bwk_weights weights;
  const bwk_status status = bwk_weights_init(&weights, BWK_MXFP4, BWK_PATH_BEST, 8, 48);
  printf("%d %s", status, bwk_last_error());
}
"""


@pytest.mark.parametrize("version", ["3.22", "newest"])
def test_a_c_program_links_them_as_a_subdirectory(cmake_build, cmake_named, tmp_path, version):
    source = tmp_path / "a project"
    source.mkdir()
    (source / "CMakeLists.txt").write_text(PROJECT)
    (source / "user.c").write_text(PROGRAM)
    folder, _ = cmake_build(source, "89-virtual", cmake=cmake_named(version))
    assert subprocess.check_output([folder / "user"], text=True) == "1 K is 48; it must be a multiple of 32"


def test_an_unknown_family_is_named(cmake_build):
    with pytest.raises(AssertionError, match="names 'mxfp5'"):
        cmake_build(ROOT / "kernels", "89-virtual", "-DBLACKWELL_BUILD_KERNELS=mxfp5")
