"""Every finding code and its meaning. Codes are public: add, never rename."""

from blackwell_build.findings import codes_binaries, codes_logs, codes_setup

SECTIONS: dict[str, dict[str, str]] = {
    "Architectures": codes_setup.ARCHITECTURES,
    "GPUs and drivers": codes_setup.GPUS_AND_DRIVERS,
    "Toolchain": codes_setup.TOOLCHAIN,
    "Builds and self-tests": codes_setup.BUILDS,
    "Logs": codes_logs.LOGS,
    "Binaries": codes_binaries.BINARIES,
    "Calls": codes_setup.CALLS,
}

CATALOGUE: dict[str, str] = {code: meaning for codes in SECTIONS.values() for code, meaning in codes.items()}
