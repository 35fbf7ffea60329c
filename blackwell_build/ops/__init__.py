"""The kernel library, called from Python on PyTorch or CuPy arrays."""

from blackwell_build.ops.library import KernelError, Library
from blackwell_build.ops.mxfp4 import Mxfp4Weights

__all__ = ["KernelError", "Library", "Mxfp4Weights"]
