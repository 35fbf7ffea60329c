"""What a configured project will really build, from CMake's File API and nvcc's dry run."""

import json
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from blackwell_build.arch import Image, Target
from blackwell_build.probe.asking import ask
from blackwell_build.resolve.overrides import Compilation

_API = ".cmake/api/v1"
_CLIENT = "client-blackwell-build"
_QUERIES = ("codemodel-v2", "toolchains-v1")
_WITH_VALUE = (
    "-gencode",
    "--generate-code",
    "-arch",
    "--gpu-architecture",
    "-code",
    "--gpu-code",
    "-optf",
    "--options-file",
)
_ALONE = ("-dlto", "--dlink-time-opt")


def ask_for_read_back(build: Path) -> None:
    queries = build / _API / "query" / _CLIENT
    queries.mkdir(parents=True, exist_ok=True)
    for name in _QUERIES:
        (queries / name).touch()


class Reply:
    """Valid only after a configure that succeeded: a failed one leaves the old reply in place."""

    def __init__(self, build: Path) -> None:
        self._build = build
        self._folder = build / _API / "reply"
        index = self._load(max(self._folder.glob("index-*.json")).name)
        self._model, self._toolchains = (
            self._load(index["reply"][_CLIENT][name]["jsonFile"]) for name in _QUERIES
        )

    def _load(self, name: str) -> Any:
        return json.loads((self._folder / name).read_bytes())

    @property
    def nvcc(self) -> Path | None:
        cuda = [each["compiler"] for each in self._toolchains["toolchains"] if each["language"] == "CUDA"]
        return Path(cuda[0]["path"]) if cuda and "path" in cuda[0] else None

    def compilations(self, nvcc: Sequence[str | Path], environment: Mapping[str, str]) -> list[Compilation]:
        """One for each distinct set of architecture flags. `nvcc` is the compiler with its host flags."""
        users: dict[tuple[str, ...], dict[str, None]] = {}
        for name, flags in self._cuda_flags():
            users.setdefault(tuple(_architecture_flags(flags)), {})[name] = None
        return [self._dry_run(nvcc, flags, tuple(names), environment) for flags, names in users.items()]

    def _cuda_flags(self) -> Iterator[tuple[str, str]]:
        for configuration in self._model["configurations"]:
            for listed in configuration["targets"]:
                for group in self._load(listed["jsonFile"]).get("compileGroups", ()):
                    if group["language"] == "CUDA":
                        fragments = group.get("compileCommandFragments", ())
                        yield listed["name"], " ".join(each["fragment"] for each in fragments)

    def _dry_run(
        self,
        nvcc: Sequence[str | Path],
        flags: Sequence[str],
        names: tuple[str, ...],
        environment: Mapping[str, str],
    ) -> Compilation:
        # CMake keeps this flag, which link-time optimisation needs, out of the flags that it reports.
        flags = [*flags, "-rdc=true"] if any("lto" in flag for flag in flags) else flags
        # nvcc itself applies options files, shorthands and NVCC_APPEND_FLAGS.
        answer = ask(*nvcc, "--dryrun", *flags, "-c", "any.cu", environment=environment, folder=self._build)
        found = re.findall(r"--image3=kind=(elf|ptx|nvvm),sm=(\d+[af]?)", answer.text)
        images = frozenset(
            Image(Target.parse(target), "ptx" if kind == "ptx" else "sass") for kind, target in found
        )
        refusal = "" if answer.ok else answer.text.strip().rpartition("\n")[2] or "nvcc failed"
        return Compilation(names, images, any(kind == "nvvm" for kind, _ in found), refusal)


def _architecture_flags(flags: str) -> Iterator[str]:
    escaped = flags.replace("\\", "\\\\") if sys.platform == "win32" else flags
    words = iter(shlex.split(escaped))
    for word in words:
        if word in _WITH_VALUE:
            yield from (word, next(words, ""))
        elif word in _ALONE or word.partition("=")[0] in _WITH_VALUE:
            yield word
