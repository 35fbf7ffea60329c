"""Weighs what a scan saw, and keeps one finding for each cause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from blackwell_build.explain import evidence
from blackwell_build.explain.first_error import first_diagnostic, first_error, was_survived
from blackwell_build.explain.rule import Case, Weight
from blackwell_build.explain.rules import RULES
from blackwell_build.explain.scan import Scan, Sighting
from blackwell_build.explain.setting import Setting
from blackwell_build.explain.templates import cue_for, pattern_for
from blackwell_build.findings import Finding, error, has_error, root_cause_first
from blackwell_build.machine import Machine

CUES = {pattern_for(message): cue_for(message) for rule in RULES for message in rule.messages}

_LINES_OF_A_MESSAGE = 4
# About the length of the traceback that a symptom may set off.
_REACH_OF_A_SYMPTOM = 60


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
        failures += _earlier_error(scan, failures)
    else:
        failures = [each for each in _best_guess(scan, symptoms) if not survived(each)]
    first_of_each: dict[str, Finding] = {}
    for verdict in failures + wrong_builds + probes:
        first_of_each.setdefault(verdict.finding.code, _with_evidence(verdict))
    if failed and not has_error(first_of_each.values()):
        first_of_each["unrecognised"] = _silent_failure(scan)
    return root_cause_first(first_of_each.values())


def _verdicts(setting: Setting) -> Iterator[_Verdict]:
    for rule in RULES:
        related = [
            seen for each in rule.messages for seen in setting.scan.sightings.get(pattern_for(each), ())
        ]
        for sighting in related:
            if finding := rule.judge(Case(sighting, related, setting)):
                yield _Verdict(finding, sighting, rule.weight)


def _best_guess(scan: Scan, symptoms: list[_Verdict]) -> list[_Verdict]:
    """With no sure cause, an error that stands apart outweighs a message that good builds print too."""
    first = first_error(scan)
    if not symptoms:
        return [_unrecognised(first, "No rule explains this failure. Its first error is:")] if first else []
    far_below = first and first.line_number > symptoms[-1].sighting.line_number + _REACH_OF_A_SYMPTOM
    if first and (far_below or (first == first_diagnostic(scan) and _stands_apart(first, symptoms))):
        return [_unrecognised(first, "No rule explains this error:"), symptoms[0]]
    return symptoms[:1]


def _earlier_error(scan: Scan, causes: list[_Verdict]) -> list[_Verdict]:
    """An ordinary error after a known cause is taken for its effect; one before it cannot be."""
    first = first_diagnostic(scan)
    if first and first.line_number < causes[0].sighting.line_number and _stands_apart(first, causes):
        return [_unrecognised(first, "The log also holds an earlier error, which no rule explains:")]
    return []


def _stands_apart(sighting: Sighting, known: list[_Verdict]) -> bool:
    # A wrapped message starts a few lines before the words that a rule knows.
    return not any(
        0 <= each.sighting.line_number - sighting.line_number <= _LINES_OF_A_MESSAGE for each in known
    )


def _unrecognised(sighting: Sighting, message: str) -> _Verdict:
    advice = "Start from that line; later errors often follow from it."
    return _Verdict(error("unrecognised", message, advice), sighting)


def _as_probe(verdict: _Verdict) -> _Verdict:
    message = f"{verdict.finding.message} The log ends in success, so this may have been a mere probe."
    return verdict._replace(finding=replace(verdict.finding, severity="warning", message=message))


def _silent_failure(scan: Scan) -> Finding:
    opening = "The command failed, and printed no error."
    ending = evidence.last_lines(scan.ending)
    return error("unrecognised", f"{opening} It ended with:\n{ending}" if ending else opening)


def _with_evidence(verdict: _Verdict) -> Finding:
    message, fix = verdict.finding.message, verdict.finding.fix
    # The advice continues the sentence that the report begins with "Fix:".
    return replace(
        verdict.finding,
        message=f"{message}\n{evidence.quote(verdict.sighting)}",
        fix=fix[:1].lower() + fix[1:],
    )
