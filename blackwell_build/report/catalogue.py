"""The catalogue of findings as a page of the manual: `python -m blackwell_build.report.catalogue`."""

from blackwell_build.findings.catalogue import SECTIONS

_OPENING = """\
# Findings

<!-- Made by: python -m blackwell_build.report.catalogue > docs/findings.md -->

Everything that the tool learns is a finding: a stable `code`, a `severity` (`error`, `warning` or `info`),
a `message` with the evidence, and a `fix`. The first line of a fix is advice, and each later line can be
pasted. A code's severity depends on the case.
"""


def findings_page() -> str:
    sections = [
        f"\n## {title}\n\n| Code | Meaning |\n|---|---|\n"
        + "".join(f"| `{code}` | {meaning} |\n" for code, meaning in codes.items())
        for title, codes in SECTIONS.items()
    ]
    return _OPENING + "".join(sections)


if __name__ == "__main__":
    print(findings_page(), end="")
