"""The outcome of `preflight`. Compiled, inspected, emulated and run are told apart."""

from collections import Counter
from dataclasses import asdict

from blackwell_build.findings import has_error
from blackwell_build.preflight import Preflight
from blackwell_build.report.plan import plan_facts, plan_keys
from blackwell_build.selftest.results import DeviceResult

_CLAIMS = {
    "native": "run on the FP4 instruction",
    "twin": "native kernels, FP4 instruction emulated",
    "portable": "run on ordinary tensor cores",
    "hopper": "run on wgmma",
}


def preflight_keys(preflight: Preflight) -> dict[str, object]:
    return {
        **plan_keys(preflight.plan),
        "kernels": [asdict(kernel) for kernel in preflight.kernels],
        "library": preflight.library and str(preflight.library),
        "cached": preflight.was_cached,
        "selftest": {
            "status": preflight.selftest_status,
            "gpus": [asdict(each) for each in preflight.devices],
        },
    }


def show_preflight(preflight: Preflight) -> None:
    from blackwell_build.report import terminal

    if has_error(preflight.findings):
        terminal.print_verdict("FAILED", "red", _how_far(preflight))
    else:
        terminal.print_verdict("PASSED", "green", _how_far(preflight))
    facts = plan_facts(preflight.plan)
    if preflight.library:
        facts.append(("Library", f"{preflight.library}{'  (cached)' * preflight.was_cached}"))
    if not preflight.devices:
        facts.append(("Self-test", "not run: no GPU is visible" if preflight.library else "not run"))
    facts += [("Self-test", _device_line(device)) for device in preflight.devices]
    terminal.console().print()
    terminal.print_facts(facts)

    if preflight.kernels:
        terminal.console().print()
        terminal.print_table(
            ("Kernels", "Target", "Path", "Found in the machine code"),
            [
                (each.name, each.target, each.path, each.instruction or terminal.text("missing", "red"))
                for each in preflight.kernels
            ],
        )
    for device in (device for device in preflight.devices if device.checks):
        terminal.console().print()
        terminal.print_table((device.device_name, "Passed", "Worst NMSE", ""), _check_rows(device))


def _how_far(preflight: Preflight) -> str:
    if not preflight.library:
        return "The kernels were not built."
    built = "compiled and inspected" if preflight.kernels else "compiled to PTX"
    if preflight.selftest_status == "not-run":
        return f"The kernels were {built}, but not run."
    ran = sum(device.status != "not-run" for device in preflight.devices)
    return f"The kernels were {built}, and run on {ran} GPU{'s' * (ran > 1)}."


def _device_line(device: DeviceResult) -> str:
    name = f"{device.device_name} ({device.compute_capability})" if device.device_name else "a GPU"
    return f"{device.status.replace('-', ' ')} on {name}"


def _check_rows(device: DeviceResult) -> list[tuple[str, str, str, str]]:
    rows = []
    for (family, path), count in Counter((check.family, check.path) for check in device.checks).items():
        checks = [check for check in device.checks if (check.family, check.path) == (family, path)]
        errors = [check.nmse for check in checks if check.nmse is not None]
        passed = f"{sum(check.passed for check in checks)}/{count}"
        rows.append(
            (f"{family} {path}", passed, f"{max(errors):.0e}" if errors else "", _CLAIMS.get(path, ""))
        )
    return rows
