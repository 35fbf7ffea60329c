"""Which targets have which PTX instruction. The tests hold every row against real ptxas."""

import re
from typing import NamedTuple

from blackwell_build.arch.releases import KNOWN_NUMBERS, Version


class Instruction(NamedTuple):
    """`suffixes` are those that expose it; `spelling` matches its names in ptxas's messages, less spaces."""

    name: str
    numbers: frozenset[int]
    suffixes: tuple[str, ...]
    first_toolkit: Version
    spelling: str


def _from(first: int) -> frozenset[int]:
    return frozenset(number for number in KNOWN_NUMBERS if number >= first)


_ANY, _FAMILY, _ONE_GPU = ("", "f", "a"), ("f", "a"), ("a",)
_GEFORCE = frozenset({120, 121})
_THOR = frozenset({101, 110})
_SERVER = frozenset({100, 103, 107})
_TENSOR_MEMORY = _SERVER | _THOR
_SCALING = r"kind::mxf\w+$|^\.block_scale|^\.ue8m0$|^\.ue4m3"

# fmt: off
INSTRUCTIONS = tuple(Instruction(*row) for row in (
    ("block-scaled mma", _GEFORCE, _FAMILY, (12, 8), rf"^mmawithblockscale|^\.scale_vec|{_SCALING}"),
    ("block-scaled mma with four E8M0 scales", _GEFORCE, _FAMILY, (13, 1), r"4X.*mma.*ue8m0"),
    ("FP4 and FP6 mma", _GEFORCE, _FAMILY, (12, 8), r"^mma.*FP6/FP4|kind::f8f6f4|^\.e[23]m[123]$"),
    ("sparse FP4 mma", _GEFORCE, _ONE_GPU, (12, 8), r"Sparsemmawithblock|mxf4\w*with\.sp"),
    ("FP8 mma", _from(89), _ANY, (12, 4), r"mmawithFP8"),
    ("wgmma", frozenset({90}), _ONE_GPU, (12, 0), r"wgmma"),
    ("tcgen05", _TENSOR_MEMORY, _FAMILY, (12, 8),
     rf"tcgen05(?!\.ld\.red)|cta_group|kind::(f16|tf32|f8f6f4)|^\.\d+x\d+b|{_SCALING}"),
    ("INT8 tcgen05.mma", _THOR | {100}, _ONE_GPU, (12, 8), r"kind::i8"),
    ("tcgen05.mma with .scale_vec", _TENSOR_MEMORY, _ONE_GPU, (12, 8), r"^\.scale_vec"),
    ("tcgen05.mma with .block16 or .block32", _TENSOR_MEMORY, _FAMILY, (12, 9), r"^\.block(16|32)"),
    ("tcgen05.ld.red", _TENSOR_MEMORY - {100}, _FAMILY, (12, 9), r"tcgen05\.ld\.red"),
    ("FP4, FP6 and E8M0 conversion", _from(100), _FAMILY, (12, 8), r"(e2m1|e2m3|e3m2|ue8m0)x2"),
    ("conversion with stochastic rounding", _SERVER, _ONE_GPU, (12, 8), r"^\.rs$|e\dm\dx4"),
    ("setmaxnreg", _from(90), _FAMILY, (12, 0), r"setmaxnreg"),
    ("ldmatrix and stmatrix of 8 bits and less", _from(100), _FAMILY, (12, 8),
     r"matrix(\.b8|withformat)|^\.(m16n16|m8n16|m16n8|b8x16|b\dx16_p\d+)$"),
    ("tensormap.replace", _from(90), _FAMILY, (12, 3), r"tensormap\.replace"),
    ("floating-point redux", _SERVER, _FAMILY, (12, 8), r"redux\.f32"),
    ("TMA", _from(90), _ANY, (12, 0), r"^cp\.async\.bulk(\.tensor)?$"),
    ("TMA into shared::cta", _from(90), _ANY, (12, 8), r"^Statespace.*bulk"),
    ("TMA for a pair of blocks", _TENSOR_MEMORY, _FAMILY, (12, 8), r"cta_group::2"),
    ("TMA gather and scatter", _TENSOR_MEMORY, _FAMILY, (12, 8), r"tile::(gather|scatter)4"),
    ("cluster launch control", _from(100), _ANY, (12, 8), r"clusterlaunchcontrol"),
    ("multicast cluster launch control", _from(100), _FAMILY, (12, 8), r"multicast::cluster::all"),
    ("256-bit access", _from(100), _ANY, (12, 9), r"256bitwide|128bitlimit"),
))
# fmt: on


def instructions_called(words: str) -> list[Instruction]:
    """What ptxas may mean by these words. A modifier such as `.block_scale` serves several instructions."""
    squeezed = "".join(words.split())
    return [each for each in INSTRUCTIONS if re.search(each.spelling, squeezed)]
