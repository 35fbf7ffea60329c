"""One contender's product, ready to be timed and checked."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
import torch

from blackwell_build.bench.workload import copies_to_rotate
from blackwell_build.selftest.eight_bit import BlockScaled, GroupScales
from blackwell_build.selftest.launch import Operands


@dataclass
class Entry:
    stream: int
    enqueue: Callable[[int], object]
    copies: int
    operands: Operands
    result: Callable[[], torch.Tensor]
    repack: Callable[[], object] | None = None

    def nmse(self):
        """Against float64 on the activations as given, over a sample that includes the edges."""
        y = self.result()
        if not y.isfinite().all():
            return float("inf")
        tokens, rows = (
            np.unique(np.linspace(0, size - 1, most).astype(int))
            for size, most in zip(y.shape, (16, 256), strict=True)
        )
        x, x_scales = self.operands.x[tokens].astype(np.float64), self.operands.x_scales
        if x_scales:
            x = _scales_of(x_scales, tokens).applied_to(x)
        reference = x @ _rows_of(self.operands.weights, rows).values().T
        error = y[tokens][:, rows].double().cpu().numpy() - reference
        return float(np.sum(error**2) / np.sum(reference**2))


def _scales_of(scales, rows):
    return GroupScales(scales.scales[rows // scales.rows], 1, scales.k)


def _rows_of(source, rows):
    if isinstance(source, BlockScaled):
        return BlockScaled(source.codes[rows], _scales_of(source.scales, rows))
    return replace(source, **{field.name: getattr(source, field.name)[rows] for field in fields(source)})


def to_gpu(array):
    """As bytes, because PyTorch cannot read NumPy's added types."""
    data = torch.from_numpy(np.ascontiguousarray(array).view(np.uint8)).cuda()
    return data.view(getattr(torch, array.dtype.name))


def rotating(make, *tensors):
    """Enough results of `make` that none is still in L2 at its turn, if each is as large as the tensors."""
    return [make() for _ in range(copies_to_rotate(sum(tensor.nbytes for tensor in tensors)))]


def on_current_stream(layers, call, operands, n, y_type, repack=None):
    """`call` takes a layer, x and Y."""
    x = to_gpu(operands.x)
    y = torch.full((len(x), n), torch.nan if y_type.is_floating_point else -1, dtype=y_type, device="cuda")
    stream = torch.cuda.current_stream().cuda_stream
    return Entry(stream, lambda index: call(layers[index], x, y), len(layers), operands, lambda: y, repack)
