import shutil
import sys

import pytest
from binary.samples import Builder, run


@pytest.fixture(scope="session")
def build(nvcc, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("builds ELF files")
    return Builder(nvcc, tmp_path_factory.mktemp("binaries"))


@pytest.fixture(scope="session")
def mixed(build):
    return build("mixed.o", "80-real 80-virtual 90a-real 120f-real", "-c")


@pytest.fixture(scope="session")
def ampere(build):
    return build("ampere.o", "80-real", "-c")


@pytest.fixture(scope="session")
def hopper(build):
    return build("hopper.o", "90a-real", "-c")


@pytest.fixture(scope="session")
def relocatable(build):
    return build("relocatable.o", "80-real 80-virtual", "-dc")


@pytest.fixture(scope="session")
def library(build):
    """Linked with no target, as many builds do: nvcc then adds a stub for its default one."""
    return build("libfp4.so", "", "-shared", inputs=[build("pic.o", "120a-real", "-c", "-Xcompiler=-fPIC")])


@pytest.fixture(scope="session")
def packed(build):
    """A fatbin compressed with zstd."""
    return build(
        "zstd.fatbin", "80-real 80-virtual", "-fatbin", "-Xfatbin=-compress-all", "--compress-mode=size"
    )


@pytest.fixture(scope="session")
def packed_fast(build):
    """A fatbin compressed with LZ4."""
    return build("lz4.fatbin", "80-real", "-fatbin", "-Xfatbin=-compress-all", "--compress-mode=speed")


@pytest.fixture(scope="session")
def concatenated(toolkit_named, tmp_path_factory):
    build = Builder(toolkit_named("newest"), tmp_path_factory.mktemp("concatenated"))
    targets = "80-real 80-virtual 90a-real 90a-virtual"
    return build("concat.fatbin", targets, "-fatbin", "--concat", "-lineinfo", "-Xptxas=-O2")


@pytest.fixture(scope="session")
def linked(build, relocatable):
    """A program with relocatable code. It lacks main(), since it is never run."""
    return build("linked", "80-real", "-Xlinker=--unresolved-symbols=ignore-all", inputs=[relocatable])


@pytest.fixture(scope="session")
def static_library(build, mixed, ampere):
    path = build.folder / "libboth.a"
    long_name = shutil.copy(ampere, build.folder / "a_name_too_long_for_the_header.o")
    run("ar", "rcs", path, mixed, long_name)
    return path


@pytest.fixture(scope="session")
def windows_files(build, packed):
    """A real fatbin in files from binutils' Windows back end, since nvcc.exe needs Visual Studio."""
    if "i386pep" not in run("ld", "-V"):
        pytest.skip("needs binutils with PE support")
    folder = build.folder / "windows"
    folder.mkdir()

    def make_object(name, target, *options):
        run("objcopy", "-Ibinary", "-Bi386:x86-64", f"-O{target}", *options, packed, folder / name)

    as_fatbin = ("--rename-section=.data=.nv_fatbin", "--long-section-names=enable")
    make_object("kernel.obj", "pe-x86-64", *as_fatbin)
    make_object("big.obj", "pe-bigobj-x86-64", *as_fatbin)
    make_object("runtime.obj", "pe-x86-64", "--strip-all", "--add-symbol=cudaMalloc=.data:0,global")
    link = ("ld", "-mi386pep", "--shared", "--disable-long-section-names", "-o")
    run(*link, "cudart64_13.dll", "runtime.obj", "--out-implib=cudart.lib", cwd=folder)
    run(*link, "kernel.dll", "kernel.obj", "--undefined=cudaMalloc", "cudart.lib", cwd=folder)
    run("ar", "rc", "kernel.lib", "kernel.obj", cwd=folder)
    return folder


@pytest.fixture
def inspect(cli):
    return lambda *arguments, **options: cli("inspect", "--json", *arguments, **options)
