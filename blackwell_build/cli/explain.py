import sys
from dataclasses import replace
from pathlib import Path

import click

from blackwell_build.cli.options import Shared, shared_options
from blackwell_build.cli.outcome import finish
from blackwell_build.findings import BadInput, Finding
from blackwell_build.machine import Host, Machine
from blackwell_build.report.findings import echo

_STDIN = Path("-")


@click.command(short_help="Name the cause of a failed build or launch, and its fix.")
@click.argument("log", type=click.Path(allow_dash=True, path_type=Path), required=False)
@click.option("--log-only", is_flag=True, help="Ignore this machine: the log is from another one.")
@shared_options
def command(log: Path | None, log_only: bool, shared: Shared) -> None:
    """Name the root cause of a failed CUDA build or launch, and its fix.

    LOG is a file of any size; without one, or with -, the log is read from a pipe. The exit status is 1 if
    the log shows a failure or a wrong build, and 0 if it shows none.

    \b
    Examples:
      blackwell-build explain build.log
      cmake --build build 2>&1 | blackwell-build explain
      blackwell-build explain --log-only --gpu "RTX 5090" ci.log
    """
    from blackwell_build.explain import diagnose, read_log

    if log_only and (shared.nvcc or shared.cmake):
        raise BadInput("usage", "--log-only ignores this machine, so --nvcc and --cmake cannot go with it.")
    if (log in (None, _STDIN) and not sys.stdin) or (log is None and sys.stdin.isatty()):
        raise BadInput(
            "usage",
            "No log was given.",
            "name a file, or pipe one in:",
            "make 2>&1 | blackwell-build explain",
        )
    named = _named_gpus(shared)
    try:
        with sys.stdin.buffer if log is None or log == _STDIN else log.open("rb") as file:
            scan = read_log(file)
    except OSError as refused:
        raise BadInput("input-unreadable", f"Cannot read {log or 'the pipe'}: {refused.strerror}.") from None
    if not scan.is_text:
        advice = "unpack it if it is compressed. For a program or a library, use `blackwell-build inspect`."
        raise BadInput("input-unreadable", f"{log or 'The input'} is not text.", advice)

    machine = Machine()
    if not log_only and any(finding.code != "unrecognised" for finding in diagnose(scan)):
        from blackwell_build.probe import probe_machine

        machine = probe_machine(shared.nvcc, shared.cmake)
    findings = diagnose(scan, replace(machine, host=named) if named else machine)
    finish(findings, shared.as_json, {}, lambda: _show_all_clear(findings, scan.ending))


def _named_gpus(shared: Shared) -> Host | None:
    if not (shared.gpu or shared.arch or shared.machine or shared.portable):
        return None
    from blackwell_build.cli.planning import chosen_hosts

    hosts, phrase, _findings = chosen_hosts(shared)
    driver = next((host.driver for host in hosts if host.driver), None)
    return Host(phrase, tuple(gpu for host in hosts for gpu in host.gpus), driver)


def _show_all_clear(findings: list[Finding], ending: str) -> None:
    if not ending.strip():
        echo("The log is empty. Compilers write errors to stderr: save that too, with 2>&1.")
    elif not findings:
        echo("The log shows no failure.")
