"""Signs of failure and of success that any build prints, whatever the cause."""

import re

from blackwell_build.explain.scan import Scan, Sighting

# RE2 patterns. Each needs the punctuation of a real diagnostic, so -Werror and error.cpp do not match.
_DIAGNOSTICS = (
    r"(?:\d|\)|>) ?: (?:fatal |catastrophic )?(?:error|Error)(?: #?[A-Z]*\d+(?:-D)?)? ?:",
    r"\n *(?:[\w.+/\\:-]*[/\\])?(?:nvcc|ptxas|nvlink|fatbinary)[^\n:]* (?:error|fatal) +:",
    r"\n *[\w.+/\\:-]*(?:cc|\+\+|clang|cc1\w*|ld|lld|nvrtc|\.obj|LINK|cl)(?:-\d+|\.exe)? ?: "
    r"(?:fatal |Command line )?error",
    r"undefined reference to|multiple definition of|ld(?:\.\w+)?: cannot (?:find|open)",
    r"internal compiler error|error\[E\d+\]|LLVM ERROR:|Undefined symbols for architecture",
)
_COMPLAINTS = (
    r"CMake Error",
    r"\n *(?:[\w.]+\.)?\w+(?:Error|Exception): ",
    r"CUDA error|terminate called|panicked at |error while loading shared libraries|symbol lookup error",
    r"Segmentation fault|\(core dumped\)|(?:Assertion |ASSERT\()[^\n]* failed|Check failed: ",
    r"\n[\w/.-]+: (?:(?:line )?\d+: )?[^\s:]+: (?:command )?not found\n",
    r"\n *(?:ninja|configure): error:|meson\.build:\d+:\d+: ERROR",
)
_STOPS = (
    r"make(?:\.exe)?(?:\[\d+\])?: \*\*\* [^\n]*(?:Error \d+|Stop\.|Killed|Terminated)\n",
    r"\n *FAILED: |ninja: build stopped|Build FAILED\.|Configuring incomplete, errors occurred",
    r"collect2: error|Failed (?:building wheel|to build)|did not complete successfully",
    r"(?:completed|failed) with exit (?:code|status) [1-9]|returned non-zero exit status",
)
_LAST_RESORTS = (r"\n *(?:##\[error\]|(?:FATAL|[Ee]rror|ERROR) ?: [^\d\s.-])",)
PATTERNS = [*_DIAGNOSTICS, *_COMPLAINTS, *_STOPS, *_LAST_RESORTS]

_SUCCESS = re.compile(
    r"Successfully (?:installed|built)|\[100%\] Built target|Build succeeded\.|Build files have been written"
    r"|^ *\[(\d+)/\1\] Linking|Installed \d+ packages? in|Build completed successfully|Finished `?release",
    re.MULTILINE,
)


def _earliest(scan: Scan, patterns: tuple[str, ...]) -> Sighting | None:
    seen = (scan.sightings[pattern][0] for pattern in patterns if pattern in scan.sightings)
    return min(seen, key=lambda sighting: sighting.line_number, default=None)


def first_diagnostic(scan: Scan) -> Sighting | None:
    """The first error of a compiler or a linker."""
    return _earliest(scan, _DIAGNOSTICS)


def first_error(scan: Scan) -> Sighting | None:
    """Prefers a line that says what went wrong to one that says only that something did."""
    return (
        first_diagnostic(scan)
        or _earliest(scan, _COMPLAINTS)
        or _earliest(scan, _LAST_RESORTS)
        or _earliest(scan, _STOPS)
    )


def was_survived(scan: Scan, sighting: Sighting) -> bool:
    """Whether the log ends in success after this message, as it does after a failed probe."""
    successes = list(_SUCCESS.finditer(scan.ending))
    if not successes or _earliest(scan, _STOPS):
        return False
    aftermath = scan.ending[successes[-1].end() :]
    line_of_success = scan.line_count - aftermath.count("\n") + 1
    return sighting.line_number < line_of_success and not any(re.search(each, aftermath) for each in PATTERNS)
