import re

from blackwell_build.findings import CATALOGUE
from blackwell_build.report.catalogue import findings_page
from support.tools import ROOT


def test_the_findings_page_is_current():
    assert (ROOT / "docs/findings.md").read_text() == findings_page()


def test_every_code_is_used():
    source = "".join(
        path.read_text()
        for path in (ROOT / "blackwell_build").rglob("*.py")
        if path.parent.name != "findings"
    )
    assert [code for code in CATALOGUE if f'"{code}"' not in source] == []


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
