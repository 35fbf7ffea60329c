import sys
from importlib.util import find_spec

import pytest

from blackwell_build.probe import probe_gpus

# No header of PyTorch's is included, which would add a minute and test nothing more.
EXTENSION = """
__global__ void report(int* out) {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || defined(__CUDA_ARCH_SPECIFIC__)
  out[1] = 1;
#endif
#ifdef __CUDA_ARCH__
  out[0] = __CUDA_ARCH__ / 10;
#endif
}
extern "C" int launch(int* out) { report<<<1, 1>>>(out); return cudaGetLastError(); }
"""
BUILD_AND_CALL = """
import ctypes, torch
from torch.utils.cpp_extension import load
library = load("extension", ["extension.cu"], build_directory=".", is_python_module=False)
out = torch.zeros(2, dtype=torch.int32, device="cuda")
status = ctypes.CDLL(library).launch(ctypes.c_void_p(out.data_ptr()))
print(status, *out.tolist())
"""


def test_a_pytorch_extension_builds_and_runs_with_its_gpus_own_target(cli, nvcc, tmp_path):
    gpus = probe_gpus().gpus
    if not gpus or not find_spec("torch"):
        pytest.skip("needs an NVIDIA GPU and PyTorch")
    (tmp_path / "extension.cu").write_text(EXTENSION)
    ran = cli(
        "run", "--", sys.executable, "-c", BUILD_AND_CALL, cwd=tmp_path, env={"TORCH_CUDA_ARCH_LIST": "7.5"}
    )
    number = gpus[0].capability.number
    assert (ran.status, ran.stdout.split()[-3:]) == (0, ["0", str(number), str(int(number >= 90))]), (
        ran.stderr
    )
