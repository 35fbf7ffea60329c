from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Tools:
    """A plan's toolchain as builds must be told it.

    Programs find the toolkit's libraries in `rpath`. `driver_stub` holds a libcuda.so.1 for the linker alone.
    """

    nvcc: Path
    root: Path
    programs: Path
    host_compiler: Path | None = None
    rpath: Path | None = None
    driver_stub: Path | None = None
    cuda_flags: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def linker_flags(self) -> list[str]:
        folders = {"-rpath": self.rpath, "-rpath-link": self.driver_stub}
        return [f"{flag}={folder}" for flag, folder in folders.items() if folder]
