"""Each format, read by the build system that it is for."""

import ast
import os
import re
import subprocess
import sys
import types
import typing

import pytest

from blackwell_build.arch import Image, Target
from blackwell_build.arch.spelling import cmake_entries, parse_list
from blackwell_build.emit.lists import SPELLINGS
from blackwell_build.resolve.consumers import CONSUMERS
from support.model import codes, plan
from support.tools import installed_tool

REQUESTS = [
    {"arch": "120"},
    {"arch": "89;90;120a"},
    {"arch": "100-virtual"},
    {"portable": True},
    {"arch": "all"},
]


def resolved(spelling, request):
    result = plan(on="13.5", consumer=CONSUMERS[spelling], **request)
    return SPELLINGS[spelling](result.images), set(result.architectures)


def entries_of(flags):
    codes_ = re.findall(r"code=(sm|compute)_(\w+)", " ".join(flags))
    return set(
        cmake_entries(Image(Target.parse(name), "sass" if kind == "sm" else "ptx") for kind, name in codes_)
    )


def definition(source, name, **scope):
    """One definition from a package that cannot be imported without its gigabytes of dependencies."""
    node = next(node for node in ast.parse(source.read_text()).body if getattr(node, "name", "") == name)
    exec(compile(ast.Module([node], []), source, "exec"), scope)
    return scope[name]


@pytest.mark.parametrize("request_", REQUESTS, ids=str)
def test_torch(monkeypatch, request_):
    import collections

    source = installed_tool("torch", "torch/utils/cpp_extension.py")
    flags = definition(
        source, "_get_cuda_arch_flags", os=os, collections=collections, Optional=typing.Optional
    )
    value, expected = resolved("torch", request_)
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", value)
    assert entries_of(flags()) == expected


@pytest.mark.parametrize("request_", REQUESTS, ids=str)
def test_flashinfer(monkeypatch, request_):
    source = installed_tool("flashinfer", "flashinfer/compilation_context.py")
    context = definition(source, "CompilationContext", os=os, platform=types.SimpleNamespace(system=str))
    value, expected = resolved("flashinfer", request_)
    monkeypatch.setenv("FLASHINFER_CUDA_ARCH_LIST", value)
    assert {f"{major}{minor}-real" for major, minor in context().TARGET_CUDA_ARCHS} == expected


@pytest.mark.parametrize("request_", REQUESTS, ids=str)
def test_meson(tmp_path, request_):
    meson = installed_tool("meson", "mesonbuild").parent
    value, expected = resolved("meson", request_)
    (tmp_path / "meson.build").write_text(
        f"project('p')\nmessage(import('unstable-cuda').nvcc_arch_flags('13.5', '{value}'))"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mesonbuild.mesonmain", "setup", "--backend=none", "build"],
        env={**os.environ, "PYTHONPATH": str(meson)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert entries_of([done.stdout]) == expected, done.stdout


@pytest.mark.parametrize("request_", REQUESTS, ids=str)
def test_opencv(cmake_named, tmp_path, request_):
    folder = installed_tool("opencv", "*/opencv/cmake")
    dots_removed = re.findall(
        r"string\(REGEX REPLACE.*_NO_POINTS .*", (folder / "OpenCVDetectCUDAUtils.cmake").read_text()
    )
    detection = (folder / "OpenCVDetectCUDALanguage.cmake").read_text()
    loops = re.findall(r"string\(REGEX MATCHALL [^\n]* ARCH_LIST.*?endforeach\(\)", detection, re.DOTALL)
    (tmp_path / "read.cmake").write_text(
        "\n".join([*dots_removed, *loops, 'message("${CMAKE_CUDA_ARCHITECTURES}")'])
    )
    value, expected = resolved("opencv", request_)
    command = [cmake_named("newest"), *value.split(), "-P", tmp_path / "read.cmake"]
    read = parse_list(subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    assert set(cmake_entries(image for entry in read for image in entry.images)) == expected


@pytest.mark.parametrize(
    ("spelling", "typed", "value"),
    [
        ("cutlass", "120", "120a;121a"),
        ("bazel", "120", "compute_120a:sm_120a;compute_120f:compute_120f"),
        ("cupy", "120", "arch=compute_120a,code=sm_120a;arch=compute_120f,code=compute_120f"),
        ("candle", "12.0", "120"),
        ("vllm", "120", "12.0a;12.1a"),
    ],
)
def test_spellings_of_consumers_that_are_not_installed(spelling, typed, value):
    assert resolved(spelling, {"arch": typed})[0] == value


def test_what_a_consumer_cannot_do_is_said():
    assert "consumer-limit" in codes(plan("120", consumer=CONSUMERS["torch"]), "info")
    assert "consumer-limit" in codes(plan("12.0", consumer=CONSUMERS["opencv"]), "warning")
    assert codes(plan("12.0 8.9", consumer=CONSUMERS["candle"]), "error") == ["consumer-limit"]
    assert codes(plan("12.0", "12.8", consumer=CONSUMERS["meson"]), "error") == ["consumer-limit"]
    assert codes(plan("120f", consumer=CONSUMERS["torch"], exact=True), "error") == ["consumer-limit"]
