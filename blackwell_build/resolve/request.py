"""What the user asks to build for, and where that came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from blackwell_build.arch import Capability
from blackwell_build.arch.spelling import Entry, is_failed_probe, parse_list
from blackwell_build.findings import BadInput, Finding, warning
from blackwell_build.machine import Host

BY_DEFAULT = "the portable list"
Fallback = Literal["none", "family", "forward"]


@dataclass(frozen=True)
class Request:
    """`hosts` hold the GPUs whose driver is known: detected ones, and those of machine files."""

    source: str = ""
    entries: tuple[Entry, ...] = ()
    gpus: tuple[Capability, ...] = ()
    hosts: tuple[Host, ...] = ()
    portable: bool = False
    fallback: Fallback | None = None
    exact: bool = False
    allow_jit: bool = False
    findings: tuple[Finding, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.gpus or self.hosts or self.portable)

    def says(self, keyword: str) -> bool:
        return any(entry.text == keyword for entry in self.entries)


def with_standing_list(
    request: Request, variables: Mapping[str, str], environment: Mapping[str, str]
) -> Request:
    """Fills an empty request from the user's CMake variables, or else from CUDAARCHS."""
    lists = {
        "CMAKE_CUDA_ARCHITECTURES": variables.get("CMAKE_CUDA_ARCHITECTURES"),
        "CUDAARCHS": environment.get("CUDAARCHS"),
    }
    for source, text in lists.items():
        if request.is_empty and text and text.strip():
            return _with_list(request, source, text)
    return request


def with_default(request: Request, host: Host, earlier_list: str = "") -> Request:
    """Fills an empty request with the detected GPUs, a build folder's earlier list, or the portable list."""
    if not request.is_empty:
        return request
    if host.gpus:
        return replace(request, source="the detected GPUs", hosts=(host,))
    if earlier_list:
        return _with_list(request, "the build folder", earlier_list)
    no_gpu = warning(
        "no-gpu",
        "No GPU is visible and none was named, so the portable list is used. It builds several times slower.",
        'name the GPU that will run the code, such as --gpu "RTX 5090", or pass --portable.',
    )
    return replace(request, source=BY_DEFAULT, portable=True, findings=(*request.findings, no_gpu))


def parse_lists(source: str, texts: Sequence[str]) -> tuple[tuple[Entry, ...], tuple[Finding, ...]]:
    try:
        entries = tuple(entry for text in texts for entry in parse_list(text))
    except BadInput as bad:
        raise bad.blaming(source) from None
    garbage = warning(
        "native-without-gpu",
        f"{source} holds 'No CUDA devices found.', which CMake leaves when its probe for `native` fails. "
        "It is read as `native`.",
    )
    return entries, (garbage,) if any(map(is_failed_probe, texts)) else ()


def _with_list(request: Request, source: str, text: str) -> Request:
    entries, findings = parse_lists(source, [text])
    return replace(request, source=source, entries=entries, findings=(*request.findings, *findings))
