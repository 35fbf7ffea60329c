"""Makes a plan's toolchain ready for builds."""

import hashlib
import os
import re
import shlex
import sys
from pathlib import Path

from blackwell_build import folders
from blackwell_build.build.files import write_atomically
from blackwell_build.build.wheel_toolkit import link_driver_stub, link_toolkit
from blackwell_build.emit.tools import Tools
from blackwell_build.machine import Machine, Toolkit
from blackwell_build.probe.asking import ask
from blackwell_build.probe.gpus.sighting import driver_library
from blackwell_build.resolve.plan import Plan
from blackwell_build.resolve.toolchain import needs_conforming_preprocessor


def prepare_tools(plan: Plan, machine: Machine) -> Tools:
    toolkit, compiler = plan.toolkit, plan.compiler
    assert toolkit, "only a plan with a toolkit can be built"
    if sys.platform == "win32":
        from blackwell_build.probe.msvc import developer_environment

        return Tools(
            toolkit.nvcc,
            toolkit.root,
            toolkit.nvcc.parent,
            cuda_flags=("-Xcompiler=/Zc:preprocessor",) * needs_conforming_preprocessor(toolkit, compiler),
            environment=developer_environment(compiler) if compiler and compiler != machine.compiler else {},
        )

    nvcc, root, libraries = toolkit.nvcc, toolkit.root, toolkit.library_dir
    if toolkit.from_wheels:
        root = link_toolkit(toolkit, _folder_for(toolkit), compiler)
        nvcc, libraries = root / "bin/nvcc", root / "lib"
    stub = next(libraries.glob("stubs/libcuda.so"), None) if libraries else None
    has_driver = driver_library("libcuda.so.1", "nvcuda.dll")
    return Tools(
        nvcc,
        root,
        _programs(toolkit, nvcc),
        host_compiler=compiler.path if compiler and compiler != machine.compiler else None,
        rpath=toolkit.library_dir if _is_off_the_loaders_path(toolkit) else None,
        driver_stub=link_driver_stub(stub, _folder_for(toolkit)) if stub and not has_driver else None,
    )


def _folder_for(toolkit: Toolkit) -> Path:
    digest = hashlib.sha256(os.fsencode(toolkit.root) + repr(toolkit.version).encode()).hexdigest()
    return folders.cache("toolkits") / f"cuda-{toolkit.release}-{digest[:8]}"


def _is_off_the_loaders_path(toolkit: Toolkit) -> bool:
    """CMake gives the compiler's own libraries no RPATH, so programs would load another runtime, or none."""
    runtime = f"libcudart.so.{toolkit.version[0]}"
    if not toolkit.library_dir or not (toolkit.library_dir / runtime).exists():
        return False
    loaded = re.search(rf"\s{re.escape(runtime)} \(.*\) => (.+)", ask("/sbin/ldconfig", "-p").text)
    return not loaded or Path(loaded[1]).resolve() != (toolkit.library_dir / runtime).resolve()


def _programs(toolkit: Toolkit, nvcc: Path) -> Path:
    """A folder to put first on PATH. /usr/bin or a conda prefix there would also change Python and gcc."""
    folder = nvcc.parent if toolkit.from_wheels else toolkit.root / "bin"
    if not any(re.match(r"python|gcc$", name) for name in os.listdir(folder)):  # noqa: PTH208
        return folder
    wrapper = _folder_for(toolkit) / "alone/nvcc"
    wrapper.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(wrapper, f'#!/bin/sh\nexec {shlex.quote(str(nvcc))} "$@"\n'.encode(), mode=0o755)
    return wrapper.parent
