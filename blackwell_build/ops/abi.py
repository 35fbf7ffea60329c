"""`blackwell_kernels.h` in ctypes."""

import ctypes
from contextlib import suppress
from ctypes import POINTER, c_char, c_char_p, c_float, c_int, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from enum import IntEnum
from typing import Self


class _Named(IntEnum):
    """An enum of the header, which Python callers spell in lower case."""

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @classmethod
    def parse(cls, label: str) -> Self:
        with suppress(KeyError):
            return cls[label.upper().replace("-", "_")]
        raise ValueError(f"{label!r} is not one of: {', '.join(member.label for member in cls)}")


class Status(_Named):
    OK = 0
    INVALID_ARGUMENT = 1
    UNSUPPORTED = 2
    CUDA_ERROR = 3


class KernelPath(_Named):
    BEST = 0
    PORTABLE = 1
    HOPPER = 2
    NATIVE = 3
    TWIN = 4


class Layout(_Named):
    GGML = 0
    GPT_OSS = 1
    MODELOPT = 2
    ROWS = 3


class ElementType(_Named):
    F32 = 0
    BF16 = 1
    F16 = 2
    E4M3 = 3
    E5M2 = 4
    I4 = 5
    I8 = 6
    I32 = 7


class Precision(_Named):
    AUTO = 0
    BF16 = 1
    FP4 = 2
    GIVEN = 3


# As NumPy, PyTorch and CuPy all name them.
DTYPE_NAMES = {
    ElementType.F32: "float32",
    ElementType.BF16: "bfloat16",
    ElementType.F16: "float16",
    ElementType.E4M3: "float8_e4m3fn",
    ElementType.E5M2: "float8_e5m2",
    ElementType.I8: "int8",
    ElementType.I32: "int32",
}


class Groups(ctypes.Structure):
    _fields_ = (("rows", c_int32), ("k", c_int32), ("scale_type", c_int))


class Weights(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("bytes", c_size_t),
        ("n", c_int64),
        ("k", c_int64),
        ("family", c_int),
        ("path", c_int),
        ("device", c_int32),
        ("multiprocessors", c_int32),
        ("code_features", c_uint32),
        ("factor", c_float),
        ("type", c_int),
        ("groups", Groups),
    )


class Matrix(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("stride", c_int64), ("type", c_int))


class Product(ctypes.Structure):
    _fields_ = (
        ("m", c_int64),
        ("x", Matrix),
        ("y", Matrix),
        ("precision", c_int),
        ("spread", c_int32),
        ("instance", c_int32),
        ("splits", c_int32),
        ("x_scales", c_void_p),
        ("x_groups", Groups),
    )


class Plan(ctypes.Structure):
    _fields_ = (("workspace_bytes", c_size_t), ("instance", c_int32), ("splits", c_int32))


class Instance(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("path", c_int),
        ("precision", c_int),
        ("tile_m", c_int32),
        ("tile_n", c_int32),
        ("shared_bytes", c_int32),
    )


class Device(ctypes.Structure):
    _fields_ = (("name", c_char * 256), ("major", c_int32), ("minor", c_int32))


# The parameters of every function that returns a status.
PARAMETERS: dict[str, tuple[type, ...]] = {
    "bwk_weights_init": (POINTER(Weights), c_int, c_int, c_int64, c_int64),
    "bwk_blockscale_weights_init": (POINTER(Weights), c_int, c_int64, c_int64, c_int, POINTER(Groups)),
    "bwk_repack": (POINTER(Weights), c_int, c_void_p, c_void_p, c_void_p),
    "bwk_plan_product": (POINTER(Weights), POINTER(Product), POINTER(Plan)),
    "bwk_matmul": (POINTER(Weights), POINTER(Product), c_void_p, c_size_t, c_void_p),
    "bwk_quantize": (c_int, POINTER(Matrix), c_int64, c_int64, c_void_p, c_void_p, c_void_p),
    "bwk_quantize_nvfp4": (POINTER(Matrix), c_int64, c_int64, c_void_p, c_void_p, c_void_p, c_void_p),
    "bwk_describe_instance": (POINTER(Weights), c_int32, POINTER(Instance)),
    "bwk_saturate_memory": (c_void_p, c_size_t, c_void_p),
    "bwk_saturate_tensor_cores": (POINTER(Weights), POINTER(ctypes.c_double), c_void_p),
    "bwk_describe_device": (c_int32, POINTER(Device)),
    "bwk_set_device": (c_int32,),
    "bwk_allocate": (POINTER(c_void_p), c_size_t),
    "bwk_free": (c_void_p,),
    "bwk_copy": (c_void_p, c_void_p, c_size_t),
}
