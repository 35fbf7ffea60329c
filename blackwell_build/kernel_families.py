"""The bundled kernel families, and what each target's machine code must hold."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    name: str
    summary: str
    number: int
    """Its `bwk_family` in the C header."""
    instructions: Mapping[str, str]
    """For each path, how the SASS mnemonic of its matrix instruction begins."""


FAMILIES: Mapping[str, Family] = {
    "mxfp4": Family(
        name="mxfp4",
        summary="E2M1 weights with an E8M0 scale for each 32, times F32 or bf16 activations",
        number=0,
        instructions={"native": "OMMA.SF", "hopper": "HGMMA", "portable": "HMMA"},
    ),
}


def expected_path(family: str, target: str) -> str:
    """The best path in the code for a target such as "120a", "120" or "90a"."""
    number = int(target.rstrip("af"))
    if number // 10 == 12 and target.endswith(("a", "f")):
        path = "native"
    elif target == "90a":
        path = "hopper"
    else:
        path = "portable"
    return path if path in FAMILIES[family].instructions else "portable"


def expected_instruction(family: str, target: str) -> str:
    """How a mnemonic in the target's machine code must begin, if that path was really compiled."""
    return FAMILIES[family].instructions[expected_path(family, target)]
