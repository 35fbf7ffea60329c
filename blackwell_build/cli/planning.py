"""From the options to a request, a probed machine and a plan."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from blackwell_build.arch import Capability
from blackwell_build.arch.gpu_names import capability_of
from blackwell_build.arch.releases import KNOWN_NUMBERS
from blackwell_build.cli.options import Shared
from blackwell_build.findings import BadInput, Finding, excused
from blackwell_build.machine import Gpu, Host, Machine
from blackwell_build.probe import probe_gpus, probe_machine
from blackwell_build.resolve.expansion import PORTABLE_NUMBERS, expand
from blackwell_build.resolve.plan import Plan
from blackwell_build.resolve.request import Request, parse_lists, with_default, with_standing_list
from blackwell_build.settings import FILE, Settings, read_settings


def survey(
    shared: Shared,
    *,
    folder: Path = Path(),
    variables: Mapping[str, str] = {},
    environment: Mapping[str, str] = os.environ,
    previous_nvcc: Path | None = None,
    earlier_list: str = "",
    always_probe_gpus: bool = False,
    compiles: bool = True,
) -> tuple[Machine, Request]:
    request, is_named = _standing_request(shared, folder, variables, environment)
    machine = probe_machine(
        shared.nvcc,
        shared.cmake,
        variables=variables,
        environment=environment,
        previous_nvcc=previous_nvcc,
        with_gpus=always_probe_gpus or not is_named or request.says("native"),
        with_compilers=compiles,
    )
    return machine, with_default(request, machine.host, earlier_list)


def forced(plan: Plan, shared: Shared) -> Plan:
    """--force turns errors into warnings, but cannot stand in for a list."""
    return replace(plan, findings=excused(plan.findings)) if shared.force and plan.images else plan


def chosen_hosts(shared: Shared) -> tuple[tuple[Host, ...], str, list[Finding]]:
    """The GPUs that the options stand for, with no toolkit asked; where they came from; and findings."""
    request, _ = _standing_request(shared, Path(), {}, os.environ)
    local = probe_gpus() if request.is_empty or request.says("native") else Host()
    request = with_default(request, local)
    current = [number for number in KNOWN_NUMBERS if number >= PORTABLE_NUMBERS[0]]
    entries, findings = expand(request, local, current if request.entries else PORTABLE_NUMBERS, arm=False)

    hosts = request.hosts + ((local,) if request.says("native") else ())
    with_driver = {gpu.capability for host in hosts for gpu in host.gpus}
    numbers = sorted({image.target.number for entry in entries for image in entry.images})
    named = [gpu for gpu in map(Capability.of, numbers) if gpu not in with_driver]
    if named:
        hosts += (Host(request.source, tuple(Gpu(f"{gpu} GPU", gpu, "named") for gpu in named)),)
    return hosts, request.source, [*local.findings, *findings]


def _standing_request(
    shared: Shared, folder: Path, variables: Mapping[str, str], environment: Mapping[str, str]
) -> tuple[Request, bool]:
    """From the options, else a variable, else the project's settings; and whether it was the options."""
    settings = read_settings(folder)
    steering = shared if shared.fallback or shared.exact or shared.allow_jit else settings
    if steering.exact and (steering.fallback or steering.allow_jit):
        raise BadInput("usage", "--exact rewrites nothing, so --fallback and --allow-jit cannot go with it.")
    empty = Request(fallback=steering.fallback, exact=steering.exact, allow_jit=steering.allow_jit)

    given = {
        "--gpu": shared.gpu,
        "--arch": shared.arch,
        "--machine": shared.machine,
        "--portable": shared.portable,
    }
    if source := " and ".join(option for option, value in given.items() if value):
        return _naming(empty, source, shared, Path()), True
    request = with_standing_list(empty, variables, environment)
    return _naming(empty, FILE, settings, folder) if request.is_empty else request, False


def _naming(request: Request, source: str, choice: Shared | Settings, folder: Path) -> Request:
    entries, findings = parse_lists(source, choice.arch)
    try:
        gpus = tuple(capability_of(name) for names in choice.gpu for name in _split_names(names))
    except BadInput as bad:
        raise bad.blaming(source) from None
    hosts = tuple(_read_machine_file(folder / path) for path in choice.machine)
    return replace(
        request,
        source=source,
        entries=entries,
        gpus=gpus,
        hosts=hosts,
        portable=choice.portable,
        findings=findings,
    )


def _split_names(names: str) -> list[str]:
    """`--gpu "$(nvidia-smi --query-gpu=name --format=csv,noheader)"` holds a line for each GPU."""
    parts = names.replace(",", "\n").replace(";", "\n").splitlines()
    return [part for part in parts if part.strip()] or [names]


def _read_machine_file(path: Path) -> Host:
    from blackwell_build.machine_file import LARGEST_FILE, host_from_json

    try:
        with path.open("rb") as file:
            return host_from_json(file.read(LARGEST_FILE + 1), str(path))
    except OSError as refused:
        raise BadInput(
            "input-unreadable", f"The machine file {path} cannot be read: {refused.strerror}."
        ) from None
