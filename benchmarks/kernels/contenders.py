"""Each contender holds rotating copies of one weight matrix, and enqueues products on a stream."""

import copy
import ctypes
import json
import os
from collections.abc import Callable
from ctypes import c_int, c_void_p
from dataclasses import dataclass

import torch

from blackwell_build.bench.workload import copies_to_rotate
from blackwell_build.ops import Mxfp4Weights


@dataclass
class Entry:
    stream: int
    enqueue: Callable[[int], object]
    copies: int
    x: torch.Tensor
    result: Callable[[], torch.Tensor]


def _on_current_stream(layers, call, x, n):
    y = torch.full((len(x), n), torch.nan, dtype=x.dtype, device=x.device)
    stream = torch.cuda.current_stream().cuda_stream
    return Entry(stream, lambda index: call(layers[index], x, y), len(layers), x, lambda: y)


def _gpt_oss_tensors(source):
    return torch.from_numpy(source.gpt_oss_blocks()).cuda(), torch.from_numpy(source.scales).cuda()


class Ours:
    def __init__(self, library, source):
        blocks, scales = _gpt_oss_tensors(source)
        copies = copies_to_rotate(blocks.numel() + scales.numel())
        self.layers = [Mxfp4Weights(library, blocks, scales) for _ in range(copies)]
        self.repack = lambda: Mxfp4Weights(library, blocks, scales)

    def enter(self, x):
        size = self.layers[0].workspace_bytes(len(x), str(x.dtype).removeprefix("torch."))
        workspace = torch.empty(size, dtype=torch.uint8, device=x.device)
        return _on_current_stream(
            self.layers, lambda layer, x, y: layer.matmul(x, y, workspace=workspace), x, self.layers[0].n
        )


class Cublas:
    def __init__(self, source):
        blocks, scales = _gpt_oss_tensors(source)
        magnitudes = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], dtype=torch.bfloat16, device="cuda")
        codes = torch.stack([blocks & 15, blocks >> 4], dim=-1).flatten(2).int()
        factors = torch.exp2(scales.float() - 127).bfloat16()
        weights = (torch.cat([magnitudes, -magnitudes])[codes] * factors[..., None]).flatten(1)
        self.layers = [weights.clone() for _ in range(copies_to_rotate(weights.nbytes))]

    def enter(self, x):
        return _on_current_stream(
            self.layers, lambda w, x, y: torch.mm(x, w.T, out=y), x, len(self.layers[0])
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
        self.layers = [copy.copy(layer) for _ in range(copies_to_rotate(blocks.numel() + scales.numel()))]
        for each in self.layers:
            each._parameters = copy.deepcopy(layer._parameters)

    def enter(self, x):
        from humming.tune import get_heuristics_config

        # Its own choice for this M. Left to itself it would first compile its choices for every M.
        tuning = json.dumps(get_heuristics_config(self.layers[0].humming_config, shape_m=len(x)))
        return _on_current_stream(
            self.layers, lambda layer, x, y: layer(x, y, tuning_config=tuning), x, self.n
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

    def call(self, name, *arguments, returns=c_void_p):
        function = getattr(self._dll, f"peer_{name}")
        function.restype = returns
        result = function(*arguments)
        return c_void_p(result) if returns is c_void_p else result


class Ggml:
    def __init__(self, ggml, library, source):
        self._ggml = ggml
        self._copy = lambda to, start, size: library.call("bwk_copy", to, start, size)
        self._blocks = torch.from_numpy(source.ggml_blocks()).cuda()
        self._products = None

    def enter(self, x):
        self.close()
        (m, k), n = x.shape, len(self._blocks)
        copies = copies_to_rotate(self._blocks.nbytes)
        products = self._products = self._ggml.call("create", m, n, k, copies)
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
            return y

        return Entry(self._ggml.call("stream").value, enqueue, copies, x, result)

    def close(self):
        if self._products:
            self._ggml.call("destroy", self._products, returns=None)
            self._products = None
