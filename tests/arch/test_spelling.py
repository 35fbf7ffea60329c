import pytest

from blackwell_build.arch.spelling import cmake_list, parse_list
from blackwell_build.findings import BadInput


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("89;120", "89;120"),
        (" 89, 120 ,", "89;120"),
        ("89 120\r\n", "89;120"),
        ('"89;120"', "89;120"),
        (r"89\;120", "89;120"),
        ("[89, 120]", "89;120"),
        ("\u201c89;\u00a0120\u201d", "89;120"),
        ("120;120;120", "120"),
        ("8.9 12.0+PTX", "89-real;120"),
        ("12.0 + ptx", "120"),
        ("SM_120A", "120a-real"),
        ("sm120", "120-real"),
        ("12.0a+PTX", "120a"),
        ("Compute_120f", "120f-virtual"),
        ("120-REAL;120-virtual", "120"),
    ],
)
def test_lists_as_people_type_them(typed, meaning):
    assert cmake_list(image for entry in parse_list(typed) for image in entry.images) == meaning


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("90f", "90a"),
        ("86a", "86"),
        ("120b", "120"),
        ("1200", "121"),
        ("nativ", "native"),
        ("5090", "--gpu"),
        (";", "120"),
    ],
)
def test_nonsense_is_refused_with_the_nearest_choices(typed, offered):
    with pytest.raises(BadInput) as refusal:
        parse_list(typed)
    assert refusal.value.finding.code == "arch-invalid"
    assert offered in refusal.value.finding.fix


def test_the_garbage_of_cmakes_failed_probe_means_native():
    assert [entry.text for entry in parse_list("No CUDA devices found.-real")] == ["native"]
