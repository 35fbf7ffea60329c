"""What `probe` learns about a machine. Plain values only."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from blackwell_build.arch import Capability, Target
from blackwell_build.arch.releases import OLDEST_DRIVER, Version, dotted
from blackwell_build.findings import Finding

CompilerFamily = Literal["gcc", "clang", "msvc"]


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: Capability | None
    source: str
    uuid: str = ""
    bus: str = ""
    mig_uuids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Driver:
    """`version` stays text, for its leading zeros (580.178.04). Either part may be unknown."""

    version: str | None
    cuda: Version | None

    @property
    def branch(self) -> int | None:
        return int(self.version.split(".")[0]) if self.version else None

    @property
    def cuda_major(self) -> int | None:
        if self.cuda:
            return self.cuda[0]
        branch = self.branch or 0
        return max((major for major, oldest in OLDEST_DRIVER.items() if oldest <= branch), default=None)

    def __str__(self) -> str:
        cuda = f"CUDA {dotted(self.cuda)}" if self.cuda else ""
        return f"{self.version} ({cuda})" if self.version and cuda else self.version or cuda


@dataclass(frozen=True)
class Host:
    """GPUs with the driver that serves them: this machine's, or a machine file's."""

    label: str = "this machine"
    gpus: tuple[Gpu, ...] = ()
    driver: Driver | None = None
    hidden_gpus: tuple[Gpu, ...] = ()
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class HostCompiler:
    """For MSVC, `version` is that of cl.exe (19.44) and `studio` the Visual Studio folder."""

    path: Path
    family: CompilerFamily
    version: Version
    studio: Path | None = None

    @property
    def level(self) -> int:
        """The number that the toolkit's headers compare: the major version, or _MSC_VER."""
        return self.version[0] * 100 + self.version[1] if self.family == "msvc" else self.version[0]

    def __str__(self) -> str:
        return f"{self.family} {dotted(self.version)}"


@dataclass(frozen=True)
class Toolkit:
    """One nvcc. A `problem` means that it could not be asked, and the fields after it are empty."""

    nvcc: Path
    origin: str
    problem: str = ""
    version: Version = ()
    root: Path = Path()
    targets: frozenset[Target] = frozenset()
    include_dir: Path | None = None
    library_dir: Path | None = None
    from_wheels: bool = False
    has_msbuild_files: bool = False
    missing_parts: tuple[str, ...] = ()
    mismatched_parts: tuple[str, ...] = ()
    host_levels: dict[CompilerFamily, range] = field(default_factory=dict, compare=False)
    glibc_clashes: tuple[str, ...] = ()

    @property
    def numbers(self) -> list[int]:
        return sorted({target.number for target in self.targets})

    @property
    def release(self) -> str:
        return dotted(self.version[:2])

    def accepts(self, compiler: HostCompiler) -> bool:
        levels = self.host_levels.get(compiler.family)
        return levels is None or compiler.level in levels


@dataclass(frozen=True)
class CMake:
    path: Path
    version: Version
    packaged: bool = False
    on_path: bool = False


@dataclass(frozen=True)
class Machine:
    """`toolkits` starts with the one that a plain build would take, if `has_default_toolkit`.

    `compiler` is the one that nvcc would call. It is looked for only if the command `compiles`, and
    `other_compilers` only if it does not suit every toolkit.
    """

    host: Host = Host()
    toolkits: tuple[Toolkit, ...] = ()
    has_default_toolkit: bool = True
    toolkit_is_ordered: bool = False
    compiles: bool = False
    compiler: HostCompiler | None = None
    compiler_order: str | None = None
    other_compilers: tuple[HostCompiler, ...] = ()
    cmake: CMake | None = None
    windows: bool = False
    arm: bool = False
    findings: tuple[Finding, ...] = ()
