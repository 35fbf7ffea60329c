"""The bundled kernel families, and what each target's machine code must hold."""

from collections.abc import Mapping
from dataclasses import dataclass

# By family and then by machine-code target: how often each tensor-core mnemonic occurs.
InstructionCounts = Mapping[str, Mapping[str, Mapping[str, int]]]


@dataclass(frozen=True)
class Family:
    name: str
    summary: str
    number: int
    """Its `bwk_family` in the C header."""
    instructions: Mapping[str, str]
    """For each path, how the SASS mnemonic of its matrix instruction begins."""
    k_multiple: int
    timed_product: str
    """What `bench` times."""

    @property
    def is_fp4(self) -> bool:
        return "native" in self.instructions


# Off the native path, both FP4 families multiply bf16, so only their kernels' names tell them apart.
_THROUGH_BF16 = {"hopper": "HGMMA", "portable": "HMMA"}

FAMILIES: Mapping[str, Family] = {
    "mxfp4": Family(
        name="mxfp4",
        summary="E2M1 weights with an E8M0 scale for each 32, times F32 or bf16 activations",
        number=0,
        instructions={"native": "OMMA.SF.16864.F32.E2M1.E2M1.E8", **_THROUGH_BF16},
        k_multiple=32,
        timed_product="MXFP4 products, bf16 in and out",
    ),
    "nvfp4": Family(
        name="nvfp4",
        summary="E2M1 weights with a UE4M3 scale for each 16, times F32 or bf16 activations",
        number=1,
        instructions={"native": "OMMA.SF.16864.F32.E2M1.E2M1.UE4M3", **_THROUGH_BF16},
        k_multiple=16,
        timed_product="NVFP4 products, bf16 in and out",
    ),
    "int8": Family(
        name="int8",
        summary="INT8 weights times INT8 activations, exact, at sizes of any alignment",
        number=2,
        instructions={"hopper": "IGMMA", "portable": "IMMA"},
        k_multiple=1,
        timed_product="INT8 products, INT32 out",
    ),
    "blockscale": Family(
        name="blockscale",
        summary="FP8 or INT4 weights with a scale for each group of N x K, times FP8 activations",
        number=3,
        instructions={"hopper": "QGMMA", "portable": "QMMA"},
        k_multiple=1,
        timed_product="E4M3 products in groups of 1x128 and 128x128, bf16 out",
    ),
}


def _is_sm_12x(target: str) -> bool:
    return int(target.rstrip("af")) // 10 == 12


def expected_path(family: str, target: str) -> str:
    """The best path in the code for a target such as "120a", "120" or "90a"."""
    if _is_sm_12x(target) and target.endswith(("a", "f")):
        path = "native"
    elif target == "90a":
        path = "hopper"
    else:
        path = "portable"
    return path if path in FAMILIES[family].instructions else "portable"


def expected_instruction(family: str, target: str) -> str:
    """How a mnemonic in the target's machine code must begin, if that path was really compiled."""
    instruction = FAMILIES[family].instructions[expected_path(family, target)]
    # Only these have a warp-wide FP8 instruction. For the others, our code or ptxas widens FP8 to f16.
    if instruction == "QMMA" and target != "89" and not _is_sm_12x(target):
        return "HMMA"
    return instruction
