"""The sizes at which this machine's cuBLAS takes an INT8 product."""

import json
import sys
from pathlib import Path

from blackwell_build.findings import Finding, info, warning
from blackwell_build.machine import Toolkit
from blackwell_build.probe.asking import ask
from blackwell_build.probe.gpus.sighting import driver_library

_CODE = "int8-cublas-alignment"
_NAMES = ("libcublas.so.[0-9]*", "cublas64_*.dll")
_TIME_LIMIT = 60.0


def find_cublas(toolkit: Toolkit) -> Path | None:
    """The toolkit's own, which builds will link; else one from NVIDIA's wheels."""
    folders = [*filter(None, [toolkit.library_dir]), *toolkit.root.glob("bin"), *toolkit.root.glob("bin/*64")]
    for packages in filter(None, sys.path):
        folders += [*Path(packages).glob("nvidia/cu*/lib"), *Path(packages).glob("nvidia/cu*/bin/*64")]
    return next((found for folder in folders for name in _NAMES for found in sorted(folder.glob(name))), None)


def alignment_findings(cublas: Path, ordinal: int, gpu: str) -> list[Finding]:
    """Never an error: the bundled kernels do not use cuBLAS."""
    driver = driver_library("libcuda.so.1", "nvcuda.dll")
    if not driver:
        return []
    script = Path(__file__).with_name("cublas_child.py")
    answer = ask(
        sys.executable, "-I", "-S", script, driver._name, cublas, str(ordinal), time_limit=_TIME_LIMIT
    )
    last_line = answer.text.strip().rpartition("\n")[2]
    if not answer.ok or not last_line.startswith("{"):
        return [info(_CODE, f"{cublas} could not be tried on {gpu}: {last_line or 'it crashed'}.")]

    multiples: dict[str, int | None] = json.loads(last_line)
    subject = f"On {gpu}, {cublas.name}"
    if None in multiples.values():
        message = f"{subject} fails INT8 products even when every size is a multiple of 16."
        return [warning(_CODE, message, "install a cuBLAS that knows this GPU.")]
    needs = [f"{size} is a multiple of {multiple}" for size, multiple in multiples.items() if multiple != 1]
    if not needs:
        return [info(_CODE, f"{subject} took INT8 products of every size that was tried.")]
    message = f"{subject} takes an INT8 product Y[M,N] = X[M,K] . W[N,K]^T only if {' and '.join(needs)}."
    return [info(_CODE, message, "pad sizes to multiples of 16 before calling it, as the int8 kernels do.")]
