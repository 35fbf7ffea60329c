"""A preflight as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from blackwell_build.findings import Finding, root_cause_first
from blackwell_build.preflight import Preflight

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def to_junit(findings: Sequence[Finding], preflight: Preflight | None = None) -> bytes:
    """The first case fails exactly when the command does. Without `preflight`, the call itself was wrong."""
    suite = Element("testsuite", name="blackwell-build preflight")
    errors = [finding for finding in root_cause_first(findings) if finding.severity == "error"]
    verdict = _case(suite, "preflight", "verdict")
    if errors:
        failure = SubElement(verdict, "failure", type=errors[0].code, message=_text(errors[0].message))
        failure.text = _described(errors)
    SubElement(verdict, "system-out").text = _described(findings)
    if preflight:
        _add_steps(suite, preflight)

    for attribute, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("skipped", "skipped"),
        ("errors", "error"),
    ):
        suite.set(attribute, str(len(list(suite.iter(tag)))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _add_steps(suite: Element, preflight: Preflight) -> None:
    for kernel in preflight.kernels:
        case = _case(suite, "machine code", f"{kernel.name} for {kernel.target}")
        if not kernel.instruction:
            SubElement(case, "failure", message="The expected instruction is missing.")
    if not preflight.devices:
        SubElement(_case(suite, "self-test", "on a GPU"), "skipped", message="The kernels were not run.")
    for ordinal, device in enumerate(preflight.devices):
        group = f"self-test on GPU {ordinal} {device.device_name}".strip()
        if device.problem:
            outcome = "skipped" if device.status == "not-run" else "failure"
            SubElement(_case(suite, group, "runs to the end"), outcome, message=_text(device.problem))
        for check in device.checks:
            case = _case(suite, group, f"{check.family} {check.path} {check.case}")
            if not check.passed:
                SubElement(case, "failure", message=_text(check.detail))


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=_text(group), name=_text(name))


def _described(findings: Sequence[Finding]) -> str:
    return _text(
        "\n\n".join(f"{each.severity} {each.code}: {each.message}\n{each.fix}".strip() for each in findings)
    )


def _text(text: str) -> str:
    return _NOT_XML.sub("?", text)
