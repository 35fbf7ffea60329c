"""Weighs what a scan saw, and keeps one finding for each cause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from blackwell_build.explain.first_error import first_diagnostic, first_error, was_survived
from blackwell_build.explain.rule import Case, Weight
from blackwell_build.explain.rules import RULES
from blackwell_build.explain.scan import Scan, Sighting
from blackwell_build.explain.setting import Setting
from blackwell_build.explain.templates import pattern_for
from blackwell_build.findings import Finding, error, root_cause_first
from blackwell_build.machine import Machine

PATTERNS = [pattern_for(message) for rule in RULES for message in rule.messages]

_WIDEST_EVIDENCE = 170
_LINES_OF_EVIDENCE = 4


class _Verdict(NamedTuple):
    finding: Finding
    sighting: Sighting
    weight: Weight = Weight.CAUSE


def diagnose(scan: Scan, machine: Machine | None = None, *, failed: bool = False) -> list[Finding]:
    def survived(verdict: _Verdict) -> bool:
        return not failed and was_survived(scan, verdict.sighting)

    verdicts = sorted(
        _verdicts(Setting(scan, machine or Machine())), key=lambda each: each.sighting.line_number
    )
    causes, symptoms, wrong_builds = ([each for each in verdicts if each.weight is kind] for kind in Weight)
    failures = [each for each in causes if not survived(each)]
    probes = [_as_probe(each) for each in causes if each not in failures]
    if failures:
        failures += _unrelated_error(scan, verdicts)
    else:
        failures = [each for each in _best_guess(scan, symptoms, wrong_builds) if not survived(each)]
    first_of_each: dict[str, Finding] = {}
    for verdict in failures + wrong_builds + probes:
        first_of_each.setdefault(verdict.finding.code, _with_evidence(verdict))
    if failed and not first_of_each:
        return [_silent_failure(scan)]
    return root_cause_first(first_of_each.values())


def _verdicts(setting: Setting) -> Iterator[_Verdict]:
    for rule in RULES:
        related = [
            seen for each in rule.messages for seen in setting.scan.sightings.get(pattern_for(each), ())
        ]
        for sighting in related:
            if finding := rule.judge(Case(sighting, related, setting)):
                yield _Verdict(finding, sighting, rule.weight)


def _best_guess(scan: Scan, symptoms: list[_Verdict], wrong_builds: list[_Verdict]) -> list[_Verdict]:
    """With no sure cause, a compiler's own error outweighs a message that good builds print too."""
    if symptoms:
        return _unrelated_error(scan, symptoms, anywhere=True) + symptoms[:1]
    first = first_error(scan)
    if not first or any(each.sighting.line_number == first.line_number for each in wrong_builds):
        return []
    return [_unrecognised(first, "No rule explains this failure. Its first error is:")]


def _unrelated_error(scan: Scan, known: list[_Verdict], *, anywhere: bool = False) -> list[_Verdict]:
    """An ordinary error. One that follows a known cause is taken for its effect, unless `anywhere`."""
    first = first_diagnostic(scan)
    lines = [each.sighting.line_number for each in known if each.weight is not Weight.WRONG_BUILD]
    # A wrapped message starts a few lines before the words that a rule knows.
    if not first or any(0 <= line - first.line_number <= _LINES_OF_EVIDENCE for line in lines):
        return []
    if first.line_number > min(lines) and not anywhere:
        return []
    return [_unrecognised(first, "The log also holds an error that no rule knows:")]


def _unrecognised(sighting: Sighting, message: str) -> _Verdict:
    if "CMake Error" in sighting.match:
        # CMake says where on this line, and what on the next ones.
        sighting = replace(
            sighting, trail=sighting.trail + sighting.after.partition("Call Stack")[0].split("\n--")[0]
        )
    return _Verdict(
        error("unrecognised", message, "Start from that line; later errors often follow from it."), sighting
    )


def _as_probe(verdict: _Verdict) -> _Verdict:
    message = f"{verdict.finding.message} The log ends in success, so this may have been a mere probe."
    return verdict._replace(finding=replace(verdict.finding, severity="warning", message=message))


def _silent_failure(scan: Scan) -> Finding:
    last_lines = [f"  {_clipped(line)}" for line in scan.ending.splitlines() if line.strip()][
        -_LINES_OF_EVIDENCE:
    ]
    opening = "The command failed, and printed no error" + (". It ended with:" if last_lines else ".")
    return error("unrecognised", "\n".join([opening, *last_lines]))


def _with_evidence(verdict: _Verdict) -> Finding:
    seen = verdict.sighting
    room = max(_WIDEST_EVIDENCE - len(seen.match), _WIDEST_EVIDENCE // 2)
    lead = seen.lead.lstrip()
    lead = lead if len(lead) <= room else "..." + lead[-room:]
    lines = [line.strip() for line in (lead + seen.match + seen.trail).splitlines() if line.strip()]
    label = f"  line {seen.line_number}: "
    quoted = ("\n" + " " * len(label)).join(_clipped(line, len(lead)) for line in lines[:_LINES_OF_EVIDENCE])
    message, fix = verdict.finding.message, verdict.finding.fix
    # The advice continues the sentence that the report begins with "Fix:".
    return replace(verdict.finding, message=f"{message}\n{label}{quoted}", fix=fix[:1].lower() + fix[1:])


def _clipped(line: str, start: int = 0) -> str:
    end = start + _WIDEST_EVIDENCE
    return line if len(line) <= end else line[:end] + "..."
