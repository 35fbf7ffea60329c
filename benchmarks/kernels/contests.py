"""For each family: who competes on which operands, and which times are compared."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import eight_bit_contenders as eight_bit
import fp4_contenders as fp4
import numpy as np

from blackwell_build.bench.workload import gaussian_operands, gaussian_weights
from blackwell_build.ops.abi import ElementType
from blackwell_build.selftest.cases import Grouping
from blackwell_build.selftest.eight_bit import BlockScaled, GroupScales
from blackwell_build.selftest.elements import DTYPES


@dataclass(frozen=True)
class Contest:
    field: Callable
    """Takes our library, ggml's, N and K. Gives a function from M to the entries, by name."""
    ratios: tuple[tuple[str, str], ...]
    """The first's time is divided by the second's."""
    suites: tuple[str, ...]
    our_nmse_limit: float
    peer_nmse_limit: float
    """A peer beyond this was called wrongly, and its time means nothing."""


def _fp4_field(family, **bf16_peers):
    def field(library, ggml_library, n, k):
        source = gaussian_weights(family, n, k)
        ours, ggml = fp4.Ours(library, source), fp4.Ggml(ggml_library, library, source)
        peers = {name: peer(source) for name, peer in bf16_peers.items()}

        def entries(m):
            bf16 = gaussian_operands(family, source, m, k)
            f32 = replace(bf16, x=np.random.default_rng(m).standard_normal((m, k), np.float32))
            return {
                "ours f32": ours.enter(f32),
                "ggml": ggml.enter(f32),
                "ours bf16": ours.enter(bf16),
                **{name: peer.enter(bf16) for name, peer in peers.items()},
            }

        return entries

    return field


def _int8_field(library, _, n, k):
    source = gaussian_weights("int8", n, k)
    contenders = {"ours": eight_bit.OursInt8(library, source), "cublas": eight_bit.CublasInt8(source)}
    return lambda m: {
        name: contender.enter(gaussian_operands("int8", source, m, k))
        for name, contender in contenders.items()
    }


def _blockscale_field(library, _, n, k):
    random, usual = np.random.default_rng(0), gaussian_weights("blockscale", n, k)
    int4 = np.resize(random.integers(-8, 8, 1_000_003).astype(DTYPES[ElementType.I4]), (n, k))
    sources = {
        "ours": usual,
        "ours 1x128": BlockScaled(usual.codes, GroupScales.random(random, n, k, Grouping(1, 128))),
        "ours 1x64": BlockScaled(usual.codes, GroupScales.random(random, n, k, Grouping(1, 64))),
        "ours int4": BlockScaled(int4, GroupScales.random(random, n, k, Grouping(32, 128))),
    }
    ours = {name: eight_bit.OursBlockScaled(library, source) for name, source in sources.items()}
    cublas = eight_bit.CublasBlockScaled(usual)

    def entries(m):
        given = gaussian_operands("blockscale", usual, m, k)
        entered = {"cublas": cublas.enter(given)}
        for name, source in sources.items():
            x_scales = GroupScales.random(random, m, k, Grouping(1, source.scales.k))
            entered[name] = ours[name].enter(replace(given, weights=source, x_scales=x_scales))
        return entered

    return entries


_BOTH = ("grid", "untuned")

CONTESTS = {
    "mxfp4": Contest(
        _fp4_field("mxfp4", humming=fp4.Humming, cublas=fp4.Cublas),
        (("ggml", "ours f32"), ("humming", "ours bf16")),
        _BOTH,
        3e-5,
        1e-4,
    ),
    "nvfp4": Contest(_fp4_field("nvfp4"), (("ggml", "ours f32"),), _BOTH, 3e-5, 1e-4),
    "int8": Contest(_int8_field, (("cublas", "ours"),), (*_BOTH, "unaligned"), 0, 0),
    "blockscale": Contest(
        _blockscale_field,
        (("cublas", "ours"), ("ours", "ours 1x128"), ("ours", "ours 1x64"), ("ours", "ours int4")),
        _BOTH,
        1e-5,
        1e-5,
    ),
}
