"""Gives NVIDIA's wheels the layout of an installed toolkit, as a folder of links."""

import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from blackwell_build.machine import HostCompiler, Toolkit
from blackwell_build.probe.asking import ask, read_text

_CUDA_ERROR_STUB_LIBRARY = 34


def link_toolkit(toolkit: Toolkit, folder: Path, compiler: HostCompiler | None) -> Path:
    """Adds whatever links are missing, so it is safe to repeat and picks up wheels installed since."""
    wheels = toolkit.root
    if not folder.exists():
        _remove_those_of_deleted_wheels(folder.parent)
    (folder / "lib/stubs").mkdir(parents=True, exist_ok=True)
    (folder / "bin").mkdir(exist_ok=True)
    # nvcc takes the folder above the name that it was called by as its root.
    for part in (*wheels.glob("bin/*"), *wheels.glob("lib/*"), *wheels.iterdir()):
        _link(folder / part.relative_to(wheels), part)
    for library in wheels.glob("lib/*.so.*"):
        _link(folder / "lib" / (library.name.partition(".so.")[0] + ".so"), library)
    _link(folder / "lib64", Path("lib"))

    stub = folder / "lib/stubs/libcuda.so"
    if compiler and not stub.exists():
        _compile_driver_stub(stub, read_text(wheels / "include/cuda.h"), compiler)
    return folder


def _remove_those_of_deleted_wheels(parent: Path) -> None:
    """pip's isolated builds install the wheels in a new place each time."""
    for nvcc in [folder / "bin/nvcc" for folder in parent.iterdir()]:
        if nvcc.is_symlink() and not nvcc.exists():
            shutil.rmtree(nvcc.parents[1], ignore_errors=True)


def link_driver_stub(stub: Path, folder: Path) -> Path:
    """The stub under its run-time name, in a folder that no RPATH names."""
    link_only = folder / "link-only"
    link_only.mkdir(parents=True, exist_ok=True)
    _link(link_only / "libcuda.so.1", stub)
    return link_only


def _link(link: Path, target: Path) -> None:
    with suppress(FileExistsError):
        link.symlink_to(target)


def _compile_driver_stub(stub: Path, header: str, compiler: HostCompiler) -> None:
    """The wheels have none, and CUDA::cuda_driver needs one on a machine without a driver."""
    names = set(re.findall(r"\bcu[A-Z]\w+", header))
    for variant, name in re.findall(r"__CUDA_API_(PTDS|PTSZ)\((cu\w+)\)", header):
        names.add(f"{name}_{variant.lower()}")
    lines = [f"static int refuse(void) {{ return {_CUDA_ERROR_STUB_LIBRARY}; }}"]
    lines += [f'int {name}(void) __attribute__((alias("refuse")));' for name in sorted(names)]
    with tempfile.TemporaryDirectory(dir=stub.parent) as scratch:
        source, built = Path(scratch, "stub.c"), Path(scratch, stub.name)
        source.write_text("\n".join(lines))
        flags = ("-shared", "-fPIC", "-nostdlib", "-Wl,-soname,libcuda.so.1")
        answer = ask(compiler.path, "-x", "c", source, *flags, "-o", built)
        if not answer.ok:
            raise OSError(
                f"{compiler.path} could not build a stub of the driver library: {answer.text.strip()}"
            )
        built.replace(stub)
