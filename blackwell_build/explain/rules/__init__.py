"""The messages that `explain` knows, in a file for each kind of cause."""

from importlib import import_module

from blackwell_build.explain.rule import Rule

_KINDS = (
    "instructions architectures spelling conflicts python_packages native cmake too_old toolkit "
    "host_compiler headers libraries driver launches cutlass memory"
)
RULES: list[Rule] = [rule for kind in _KINDS.split() for rule in import_module(f"{__name__}.{kind}").RULES]
