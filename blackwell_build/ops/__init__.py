"""The kernel library, called from Python on PyTorch or CuPy arrays."""

from blackwell_build.ops.eight_bit import BlockScaledWeights, Int8Weights
from blackwell_build.ops.fp4 import Mxfp4Weights, Nvfp4Weights
from blackwell_build.ops.library import KernelError, Library

__all__ = ["BlockScaledWeights", "Int8Weights", "KernelError", "Library", "Mxfp4Weights", "Nvfp4Weights"]
