"""The contenders of the FP4 families. Each holds rotating copies of one weight matrix."""

import copy
import ctypes
import json
import os
from ctypes import c_int, c_void_p

import torch
from entries import Entry, on_current_stream, rotating, to_gpu

from blackwell_build.bench.workload import copies_to_rotate
from blackwell_build.ops import Mxfp4Weights, Nvfp4Weights
from blackwell_build.ops.abi import Layout
from blackwell_build.selftest.nvfp4 import Nvfp4

_GGML_MXFP4, _GGML_NVFP4 = 39, 40


def _gpt_oss_tensors(source):
    return map(to_gpu, source.tensors(Layout.GPT_OSS))


class Ours:
    def __init__(self, library, source):
        blocks = to_gpu(source.ggml_blocks())
        if isinstance(source, Nvfp4):
            self.repack = lambda: Nvfp4Weights(library, blocks, factor=source.factors[0])
        else:
            self.repack = lambda: Mxfp4Weights(library, blocks)
        self.layers = rotating(self.repack, blocks)

    def enter(self, operands):
        dtype = operands.x.dtype.name
        size = self.layers[0].workspace_bytes(len(operands.x), dtype)
        workspace = torch.empty(size, dtype=torch.uint8, device="cuda")

        def call(layer, x, y):
            layer.matmul(x, y, workspace=workspace)

        return on_current_stream(
            self.layers, call, operands, self.layers[0].n, getattr(torch, dtype), self.repack
        )


class Cublas:
    def __init__(self, source):
        blocks, scales = _gpt_oss_tensors(source)
        magnitudes = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], dtype=torch.bfloat16, device="cuda")
        codes = torch.stack([blocks & 15, blocks >> 4], dim=-1).flatten(2).int()
        factors = torch.exp2(scales.float() - 127).bfloat16()
        weights = (torch.cat([magnitudes, -magnitudes])[codes] * factors[..., None]).flatten(1)
        self.layers = rotating(weights.clone, weights)

    def enter(self, operands):
        return on_current_stream(
            self.layers,
            lambda w, x, y: torch.mm(x, w.T, out=y),
            operands,
            len(self.layers[0]),
            torch.bfloat16,
        )


class Humming:
    def __init__(self, source):
        from humming.layer import HummingLayer

        blocks, scales = _gpt_oss_tensors(source)
        self.n, k = len(scales), scales.shape[1] * 32
        layer = HummingLayer(
            shape_n=self.n,
            shape_k=k,
            weight_config={"quant_method": "mxfp4"},
            pad_n_to_multiple=256,
            pad_k_to_multiple=128,
            torch_dtype=torch.bfloat16,
        ).cuda()
        layer.load_from_tensors({"weight": blocks.flatten(1), "weight_scale": scales})
        layer.transform()
        self.layers = rotating(lambda: copy.copy(layer), blocks, scales)
        for each in self.layers:
            each._parameters = copy.deepcopy(layer._parameters)

    def enter(self, operands):
        from humming.tune import get_heuristics_config

        # Its own choice for this M. Left to itself it would first compile its choices for every M.
        tuning = json.dumps(get_heuristics_config(self.layers[0].humming_config, shape_m=len(operands.x)))
        return on_current_stream(
            self.layers,
            lambda layer, x, y: layer(x, y, tuning_config=tuning),
            operands,
            self.n,
            torch.bfloat16,
        )


class GgmlLibrary:
    def __init__(self, path):
        # ctypes always binds at load time, so the library is opened by hand. PyTorch has loaded cuBLAS.
        ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}", os.RTLD_GLOBAL)
        dlopen = ctypes.CDLL(None).dlopen
        dlopen.restype = c_void_p
        handle = dlopen(os.fsencode(path), os.RTLD_LAZY)
        if not handle:
            raise OSError(f"cannot load {path}")
        self._dll = ctypes.CDLL(str(path), handle=handle)
        self._products = None

    def replace_products(self, *arguments):
        """Only the latest are kept."""
        if self._products:
            self.call("destroy", self._products, returns=None)
        self._products = self.call("create", *arguments)
        return self._products

    def call(self, name, *arguments, returns=c_void_p):
        function = getattr(self._dll, f"peer_{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result


class Ggml:
    def __init__(self, ggml, library, source):
        self._ggml = ggml
        self._copy = lambda to, start, size: library.call("bwk_copy", to, start, size)
        self._blocks = to_gpu(source.ggml_blocks())
        # ggml leaves NVFP4's factor to another operation, which is not timed.
        self._type, self._factor = (
            (_GGML_NVFP4, float(source.factors[0])) if isinstance(source, Nvfp4) else (_GGML_MXFP4, 1)
        )

    def enter(self, operands):
        x = to_gpu(operands.x)
        (m, k), n = x.shape, len(self._blocks)
        copies = copies_to_rotate(self._blocks.nbytes)
        products = self._ggml.replace_products(self._type, m, n, k, copies)
        torch.cuda.synchronize()
        self._copy(self._ggml.call("x", products), x.data_ptr(), x.nbytes)
        for index in range(copies):
            self._copy(
                self._ggml.call("weights", products, index), self._blocks.data_ptr(), self._blocks.nbytes
            )

        def enqueue(index):
            if self._ggml.call("enqueue", products, index, returns=c_int):
                raise RuntimeError("ggml failed")

        def result():
            y = x.new_empty(m, n)
            self._copy(y.data_ptr(), self._ggml.call("y", products), y.nbytes)
            torch.cuda.synchronize()
            return y * self._factor

        return Entry(self._ggml.call("stream").value, enqueue, copies, operands, result)
