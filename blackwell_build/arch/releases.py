"""Facts about CUDA releases, for advice on what to install. An installed toolkit is asked instead."""

from blackwell_build.arch.targets import Target

Version = tuple[int, ...]

_FIRST_TOOLKIT: dict[int, Version] = {
    75: (10, 0),
    80: (11, 0),
    86: (11, 1),
    87: (11, 4),
    88: (13, 0),
    89: (11, 8),
    90: (11, 8),
    100: (12, 8),
    101: (12, 8),
    103: (12, 9),
    107: (13, 4),
    110: (13, 0),
    120: (12, 8),
    121: (12, 9),
}
_FIRST_WITH_SUFFIX: dict[str, Version] = {"": (0,), "a": (12, 0), "f": (12, 9)}
_LAST_TOOLKIT: dict[int, Version] = {
    **dict.fromkeys((30, 32), (10, 2)),
    **dict.fromkeys((35, 37), (11, 8)),
    **dict.fromkeys((50, 52, 53, 60, 61, 62, 70, 72, 101), (12, 9)),
}
KNOWN_NUMBERS = frozenset(_FIRST_TOOLKIT) | frozenset(_LAST_TOOLKIT)

OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}
FIRST_DRIVER_WITH_COMPRESSION = 550
FIRST_LTO_KEEPING_SUFFIX: Version = (13, 2)
FIRST_NEEDING_CONFORMING_PREPROCESSOR: Version = (13, 2)
# The first toolkit whose headers agree with glibc 2.41 (sinpi, cospi) and 2.42 (rsqrt).
FIRST_AGREEING_WITH_GLIBC: dict[str, Version] = {"sinpi": (13, 0), "cospi": (13, 0), "rsqrt": (13, 2)}
# Wrong numbers from llama.cpp's IQ kernels on sm_120 (its issue 28581); 13.2.86 is clean.
MISCOMPILES_SM120: frozenset[Version] = frozenset({(13, 2, 51), (13, 2, 78)})


def first_toolkit(target: Target) -> Version | None:
    first = _FIRST_TOOLKIT.get(target.number)
    return first and max(first, _FIRST_WITH_SUFFIX[target.suffix])


def last_toolkit(target: Target) -> Version | None:
    return _LAST_TOOLKIT.get(target.number)


def parse_version(text: str) -> Version:
    return tuple(int(part) for part in text.split("."))


def dotted(version: Version) -> str:
    return ".".join(map(str, version))
