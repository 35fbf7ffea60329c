"""`configure` on real projects, with real CMake and nvcc."""

import json
import shlex
import shutil
import subprocess

import pytest

from support.projects import built_images, cache_of, script, write_project
from support.tools import NO_GPU, cli_environment, path_with

FOR_120 = "-DCMAKE_CUDA_ARCHITECTURES=120"


def build(folder):
    subprocess.run([cache_of(folder)["CMAKE_COMMAND"], "--build", folder], check=True)
    return folder


@pytest.mark.parametrize("release", ["3.22", "3.28", "4.0.0", "newest"])
def test_120_builds_as_120a_with_120f_ptx(cli, cmake_named, toolkit_named, cuobjdump, tmp_path, release):
    source = write_project(tmp_path / "my project é")
    environment = {
        "PATH": path_with(cmake_named(release).parent),
        "BLACKWELL_BUILD_CACHE": tmp_path / "my cache",
    }
    ran = cli(
        "configure", "--json", "--nvcc", toolkit_named("13.0"), "--", FOR_120, cwd=source, env=environment
    )
    assert (ran.status, ran.codes("warning")) == (0, [])
    assert "Warning" not in ran.stderr
    assert cache_of(source / "build")["CMAKE_COMMAND"] == str(cmake_named(release))
    (source / "CMakeLists.txt").touch()  # CMake then configures again by itself.
    assert built_images(cuobjdump, build(source / "build") / "libgemm.a") == {"120a-real", "120f-virtual"}


def test_an_old_cmake_keeps_the_ptx_of_relocatable_code(cli, nvcc, cmake_named, cuobjdump, tmp_path):
    shared = (
        "add_library(shared SHARED fp4.cu)\nset_target_properties(shared PROPERTIES "
        "CUDA_SEPARABLE_COMPILATION ON)"
    )
    write_project(tmp_path, after=shared)
    assert cli("configure", "--arch=120", "--cmake", cmake_named("3.28"), cwd=tmp_path).status == 0
    assert "120f-virtual" in built_images(cuobjdump, build(tmp_path / "build") / "libshared.so")


def test_an_old_cmake_gets_f_alone_and_leaves_other_targets_be(cli, nvcc, cmake_named, tmp_path):
    own = "add_library(hopper STATIC fp4.cu)\nset_target_properties(hopper PROPERTIES CUDA_ARCHITECTURES 90a)"
    write_project(tmp_path, after=own)
    ran = cli("configure", "--json", "--force", "--arch=120f", "--cmake", cmake_named("3.28"), cwd=tmp_path)
    assert {each["name"]: each["architectures"] for each in ran.json["targets"]} == {
        "gemm": ["120f"],
        "hopper": ["90a"],
    }
    assert (ran.status, ran.codes("warning")) == (0, ["project-overrides-architectures"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("set(CMAKE_CUDA_ARCHITECTURES 86)", ""),
        ("", "set_target_properties(gemm PROPERTIES CUDA_ARCHITECTURES 120)"),
        ("set(CMAKE_CUDA_ARCHITECTURES OFF)", 'target_compile_options(gemm PRIVATE "SHELL:-arch sm_89")'),
        ("set(CMAKE_CUDA_ARCHITECTURES OFF)", ""),
    ],
)
def test_overrides_are_read_back(cli, nvcc, tmp_path, before, after):
    ran = cli("configure", "--json", "--gpu=5090", cwd=write_project(tmp_path, before, after))
    assert (ran.status, ran.codes("error")) == (1, ["project-overrides-architectures"])
    assert "gemm" in ran.json["findings"][0]["message"]


def test_link_time_optimisation_before_cuda_13_2(cli, toolkit_named, tmp_path):
    both = (
        "set_target_properties(gemm PROPERTIES CUDA_SEPARABLE_COMPILATION ON INTERPROCEDURAL_OPTIMIZATION ON)"
    )
    write_project(tmp_path, after=both, minimum="3.25")
    ran = cli("configure", "--json", "--gpu=5090", "--nvcc", toolkit_named("12.9"), cwd=tmp_path)
    assert ran.codes("error") == ["lto-drops-suffix"]


@pytest.mark.parametrize("release", ["3.28", "newest"])
def test_another_toolkit_keeps_every_option(cli, toolkit_named, cmake_named, cuobjdump, tmp_path, release):
    write_project(tmp_path, before="find_package(CUDAToolkit REQUIRED)")
    (tmp_path / "own.cmake").write_text('set(OWN_INCLUDE_RAN "${PROJECT_NAME}yes" CACHE STRING "" FORCE)')
    own = {
        "CUDA_OWN": "a;b c",
        "CUDA_OWN_LIBRARY": "ON",
        "CMAKE_CUDA_FLAGS": "-lineinfo",
        "CMAKE_BUILD_TYPE": "Debug",
    }
    common = ["configure", "--json", "--cmake", cmake_named(release)]
    definitions = [f"-D{name}={value}" for name, value in own.items()]
    first = [
        FOR_120,
        f"-DCMAKE_PROJECT_INCLUDE_BEFORE={tmp_path}/own.cmake",
        "-G",
        "Unix Makefiles",
        *definitions,
    ]
    assert cli(*common, "--nvcc", toolkit_named("12.9"), "--", *first, cwd=tmp_path).status == 0

    second = ["--", "-DLATER=1", "-UOWN_INCLUDE_RAN"]
    ran = cli(*common, "--nvcc", toolkit_named("13.0"), *second, cwd=tmp_path, env=NO_GPU)
    assert (ran.status, ran.json["architectures_from"]) == (0, "the build folder")
    cache = cache_of(tmp_path / "build")
    assert (
        own | {"LATER": "1", "OWN_INCLUDE_RAN": "yes", "CMAKE_GENERATOR": "Unix Makefiles"}
    ).items() <= cache.items()
    assert [name for name, value in cache.items() if "cuda-12.9" in value] == []
    assert built_images(cuobjdump, build(tmp_path / "build") / "libgemm.a") == {"120a-real", "120f-virtual"}
    assert cli(*common, cwd=tmp_path, env=NO_GPU).json["toolkit"] == ran.json["toolkit"]


def test_a_folder_keeps_its_wheels_when_the_cache_is_cleared(cli, toolkit_named, tmp_path):
    call = {"cwd": write_project(tmp_path), "env": {"BLACKWELL_BUILD_CACHE": tmp_path / "cache"}}
    first = cli("configure", "--json", "--gpu=5090", "--nvcc", toolkit_named("13.0"), **call)
    assert cli("cache", "--clear", **call).status == 0
    assert cli("configure", "--json", "--gpu=5090", **call).json["toolkit"] == first.json["toolkit"]
    assert (build(tmp_path / "build") / "libgemm.a").exists()


def test_garbage_in_an_old_cache_and_in_the_environment_is_not_passed_on(cli, nvcc, tmp_path):
    garbage = "No CUDA devices found.-real"
    (write_project(tmp_path) / "build").mkdir()
    (tmp_path / "build/CMakeCache.txt").write_text(
        f"CMAKE_CUDA_ARCHITECTURES:STRING={garbage}\nOWN:BOOL=ON\n"
    )
    assert cli("configure", "--gpu=5090", cwd=tmp_path, env={"CUDAARCHS": garbage}).status == 0
    cache = cache_of(tmp_path / "build")
    assert (cache["CMAKE_CUDA_ARCHITECTURES"], cache["OWN"]) == ("120a-real", "ON")


@pytest.mark.parametrize("wheels", ["13.0", "newest"])
@pytest.mark.parametrize("release", ["3.22", "newest"])
def test_wheels_are_a_whole_toolkit(cli, toolkit_named, cmake_named, tmp_path, wheels, release):
    root = toolkit_named(wheels).parents[1]
    files_before = sorted(root.rglob("*"))
    (tmp_path / "driver.cpp").write_text(
        "#include <cuda.h>\nint start() { return cuInit(0) + cuMemFree(0); }"
    )
    (tmp_path / "main.cpp").write_text("int start();\nint main() { return start(); }")
    (tmp_path / "version.cpp").write_text(
        "#include <cuda_runtime.h>\nint main() "
        "{ int v = 0; cudaRuntimeGetVersion(&v); return v != CUDART_VERSION; }"
    )
    targets = """enable_language(CXX)
        find_package(CUDAToolkit REQUIRED)
        add_library(driver SHARED driver.cpp)
        target_link_libraries(driver PRIVATE CUDA::cuda_driver)
        add_executable(uses_driver main.cpp)
        target_link_libraries(uses_driver PRIVATE driver)
        add_executable(version version.cpp)
        target_link_libraries(version PRIVATE CUDA::cudart)"""
    write_project(tmp_path, after=targets)
    options = ["--nvcc", toolkit_named(wheels), "--cmake", cmake_named(release)]
    assert cli("configure", "--gpu=5090", *options, cwd=tmp_path).status == 0
    build(tmp_path / "build")
    loaded = subprocess.run(
        ["ldd", "version", "uses_driver"], cwd=tmp_path / "build", capture_output=True, text=True
    )
    assert f"libcudart.so.13 => {root}/lib/" in loaded.stdout
    assert "stubs" not in loaded.stdout and "link-only" not in loaded.stdout
    assert sorted(root.rglob("*")) == files_before


def test_presets_toolchain_files_and_launchers_are_kept(cli, toolkit_named, cuobjdump, tmp_path):
    write_project(tmp_path)
    launcher = script(tmp_path / "launcher", f'touch "{tmp_path}/launched"; exec "$@"')
    (tmp_path / "toolchain.cmake").write_text(f'set(CMAKE_CUDA_COMPILER "{toolkit_named("12.9")}")')
    base = {
        "name": "base",
        "hidden": True,
        "binaryDir": "${sourceDir}/out/${presetName}",
        "generator": "Unix Makefiles",
    }
    base["cacheVariables"] = {
        "CMAKE_CUDA_ARCHITECTURES": "120",
        "CMAKE_CUDA_COMPILER_LAUNCHER": str(launcher),
    }
    release = {"name": "release", "inherits": "base", "toolchainFile": "toolchain.cmake"}
    (tmp_path / "CMakePresets.json").write_text(
        json.dumps({"version": 3, "configurePresets": [base, release]})
    )
    ran = cli(
        "configure", "--json", "--", "--preset", "release", cwd=tmp_path, env={"CUDAFLAGS": "-DOWN_FLAG"}
    )
    assert (ran.status, ran.json["toolkit"]["nvcc"]) == (0, str(toolkit_named("12.9")))
    assert built_images(cuobjdump, build(tmp_path / "out/release") / "libgemm.a") == {
        "120a-real",
        "120f-virtual",
    }
    assert (tmp_path / "launched").exists()
    assert "-DOWN_FLAG" in cache_of(tmp_path / "out/release")["CMAKE_CUDA_FLAGS"]


def test_a_project_that_picks_its_own_compiler(cli, toolkit_named, tmp_path):
    listing = write_project(tmp_path) / "CMakeLists.txt"
    listing.write_text(
        listing.read_text().replace(
            "project(", f'set(CMAKE_CUDA_COMPILER "{toolkit_named("12.9")}")\nproject('
        )
    )
    ran = cli("configure", "--json", "--gpu=5090", "--nvcc", toolkit_named("13.0"), cwd=tmp_path)
    assert ran.codes("error") == ["project-overrides-toolkit"]


def test_a_written_preset_works_alone_and_keeps_the_others(
    cli, toolkit_named, cmake_named, cuobjdump, tmp_path
):
    theirs = {"version": 3, "vendor": {"é": 1}, "configurePresets": [{"name": "mine", "generator": "Ninja"}]}
    presets = write_project(tmp_path) / "CMakeUserPresets.json"
    presets.write_text(json.dumps(theirs), encoding="utf-8-sig")
    options = ["--write-preset", "--nvcc", toolkit_named("13.0"), "--cmake", cmake_named("3.28")]
    for _ in range(2):
        assert cli("configure", *options, "--", FOR_120, "-DOWN=${sourceDir}", cwd=tmp_path).status == 0
    written = json.loads(presets.read_text())
    assert written | {"configurePresets": written["configurePresets"][:-1]} == theirs

    shutil.rmtree(tmp_path / "build")
    subprocess.run([cmake_named("3.28"), "--preset", "blackwell-build"], cwd=tmp_path, check=True)
    assert cache_of(tmp_path / "build")["OWN"] == "${sourceDir}"
    assert built_images(cuobjdump, build(tmp_path / "build") / "libgemm.a") == {"120a-real", "120f-virtual"}


def test_a_presets_file_that_cannot_be_read_is_left_alone(cli, tmp_path):
    presets = write_project(tmp_path) / "CMakeUserPresets.json"
    presets.write_text('{"version": 3,')
    assert cli("configure", "--write-preset", cwd=tmp_path).status == 2
    assert (presets.read_text(), (tmp_path / "build").exists()) == ('{"version": 3,', False)


def test_a_host_compiler_that_is_too_new_is_replaced(cli, nvcc, tmp_path):
    real = shutil.which("g++")
    script(tmp_path / "bin/gcc", f'exec "{real}" -U__GNUC__ -D__GNUC__=99 "$@"')
    ran = cli(
        "configure",
        "--json",
        "--gpu=5090",
        cwd=write_project(tmp_path),
        env={"PATH": path_with(tmp_path / "bin")},
    )
    assert (ran.status, "host-compiler-switched" in ran.codes()) == (0, True)
    assert "++" in cache_of(build(tmp_path / "build"))["CMAKE_CUDA_HOST_COMPILER"]


def test_the_packaged_cmake_steps_in_when_the_project_needs_it(cli, nvcc, cmake_named, tmp_path):
    environment = {"PATH": path_with(cmake_named("3.22").parent)}
    ran = cli(
        "configure", "--json", "--gpu=5090", cwd=write_project(tmp_path, minimum="3.25"), env=environment
    )
    assert (ran.status, "cmake-switched" in ran.codes()) == (0, True)


def test_a_failure_is_explained(cli, nvcc, tmp_path):
    ran = cli(
        "configure", "--json", "--gpu=5090", cwd=write_project(tmp_path, 'message(FATAL_ERROR "no widgets")')
    )
    assert (ran.status, ran.codes("error")) == (1, ["unrecognised"])


def test_with_no_project_it_prints_a_line_that_works(cli, nvcc, tmp_path):
    ran = cli("configure", "--gpu=5090", cwd=tmp_path)
    assert (ran.status, list(tmp_path.iterdir())) == (0, [])
    line = next(line for line in ran.stdout.splitlines() if " -S . -B build " in line)
    subprocess.run(shlex.split(line), cwd=write_project(tmp_path), env=cli_environment(), check=True)
    assert cache_of(tmp_path / "build")["CMAKE_CUDA_ARCHITECTURES"] == "120a-real"


@pytest.mark.parametrize("arguments", [["absent"], ["--", "-DX=1"], ["-DX=1"]])
def test_wrong_calls(cli, tmp_path, arguments):
    assert (cli("configure", *arguments, cwd=tmp_path).status, list(tmp_path.iterdir())) == (2, [])
