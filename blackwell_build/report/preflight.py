"""The outcome of `preflight`. Compiled, inspected, emulated and run are told apart."""

from collections import Counter
from dataclasses import asdict

from blackwell_build.findings import has_error
from blackwell_build.preflight import Preflight, device_label
from blackwell_build.report.plan import plan_facts, plan_keys
from blackwell_build.report.summary import Summary, Table, labelled
from blackwell_build.selftest.results import DeviceResult

_CLAIMS = {
    "native": "run on the FP4 instruction",
    "twin": "FP4 instruction emulated",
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


def preflight_summary(preflight: Preflight) -> Summary:
    facts = plan_facts(preflight.plan)
    if preflight.library:
        facts.append(("Library", "from the cache" if preflight.was_cached else "built now"))
    not_run = "not run: no GPU is visible" if preflight.library else "not run"
    facts += labelled("Self-test", [_device_line(device) for device in preflight.devices] or [not_run])

    found = [(each.name, each.target, each.path, each.instruction or "MISSING") for each in preflight.kernels]
    tables = [Table(("Kernels", "Target", "Path", "Found in the machine code"), found)] * bool(found)
    tables += [
        Table((device.device_name, "Passed", "NMSE", "How"), _check_rows(device))
        for device in preflight.devices
        if device.checks
    ]
    passed = not has_error(preflight.findings)
    return Summary("PASSED" if passed else "FAILED", passed, _how_far(preflight), facts, tables)


def _how_far(preflight: Preflight) -> str:
    if not preflight.library:
        return "The kernels were not built."
    built = "compiled and inspected" if preflight.kernels else "compiled to PTX"
    if preflight.selftest_status == "not-run":
        return f"The kernels were {built}, but not run."
    ran = sum(device.status != "not-run" for device in preflight.devices)
    return f"The kernels were {built}, and run on {ran} GPU{'s' * (ran > 1)}."


def _device_line(device: DeviceResult) -> str:
    return f"{device.status.replace('-', ' ')} on {device_label(device)}"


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
