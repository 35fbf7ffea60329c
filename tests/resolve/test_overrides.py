import pytest

from blackwell_build.arch.spelling import parse_list
from blackwell_build.resolve.overrides import Compilation, override_findings
from support.model import toolkit


def images(text):
    return [image for entry in parse_list(text) for image in entry.images]


@pytest.mark.parametrize(
    ("planned", "built", "expected"),
    [
        ("120a-real", "120a-real", None),
        ("120a-real", "86;120a", None),
        ("120a-real", "120f-real", None),
        ("86-real", "80-real", None),
        ("120a-real", "86", ("error", "project-overrides-architectures")),
        ("120a-real", "120", ("error", "project-overrides-architectures")),
        ("120a-real", "120a-virtual", ("error", "project-overrides-architectures")),
        ("89-real;120a-real", "120a-real", ("error", "project-overrides-architectures")),
        ("120f-virtual", "89-virtual", ("error", "project-overrides-architectures")),
        ("120a-real", "120a;120-virtual", ("warning", "plain-target-needs-suffix")),
        ("120a-real;120f-virtual", "120a-real", ("warning", "coverage-narrowed")),
    ],
)
def test_what_counts_as_a_loss(planned, built, expected):
    findings = override_findings(
        images(planned), toolkit(), [Compilation(("gemm",), frozenset(images(built)))]
    )
    assert [(each.severity, each.code) for each in findings] == [expected] * bool(expected)
    assert all("gemm" in each.message for each in findings)
