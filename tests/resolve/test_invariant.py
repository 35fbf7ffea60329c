"""Whatever the list, toolkit and consumer: no GPU is lost in silence."""

from hypothesis import given, settings
from hypothesis import strategies as st

from blackwell_build.arch.spelling import parse_list
from blackwell_build.resolve.consumers import ANYTHING, CONSUMERS, UNKNOWN_CMAKE
from support.model import NUMBERS, codes, listed, plan, toolkit

# Written apart from the product's model, so that a fault there shows here.
FAMILIES = [{50, 52}, {60, 61}, {70, 75}, {80, 86, 88, 89}, {100, 103, 107}, {120, 121}]


def loads(image, gpu):
    (number, suffix), kind = image
    if kind == "ptx" and not suffix:
        return gpu >= number or (number, gpu) == (110, 101)
    related = any({number, gpu} <= family for family in FAMILIES)
    return gpu == number or (suffix != "a" and related and gpu > number)


@st.composite
def requests(draw):
    release = draw(st.sampled_from(sorted(NUMBERS)))
    targets = draw(st.lists(st.sampled_from(sorted(toolkit(release).targets)), min_size=1, max_size=4))
    typed = ";".join(f"{target}{draw(st.sampled_from(['', '-real', '-virtual']))}" for target in targets)
    consumer = draw(
        st.sampled_from([ANYTHING, UNKNOWN_CMAKE, *map(CONSUMERS.get, ("torch", "flashinfer", "cutlass"))])
    )
    return release, typed, draw(st.sampled_from([None, "none", "family", "forward"])), consumer


@settings(max_examples=1500, derandomize=True, deadline=None, database=None)
@given(requests())
def test_coverage_is_kept_or_named(request):
    release, typed, fallback, consumer = request
    result = plan(typed, release, fallback=fallback, consumer=consumer)
    if codes(result, "error"):
        assert (release, codes(result, "error")[0], result.images) == ("12.8", "toolkit-too-old", ())
        return

    asked = [image for entry in parse_list(typed) for image in entry.images]
    narrowed = " ".join(each.message for each in result.findings if each.code == "coverage-narrowed")
    for gpu in NUMBERS[release]:
        serving = [image for image in asked if loads(image, gpu)]
        if not serving or any(loads(image, gpu) for image in result.images):
            continue
        assert ("11.0" if gpu == 101 else f"{gpu // 10}.{gpu % 10}") in narrowed
        only_plain_ptx = all(image.kind == "ptx" and not image.target.suffix for image in serving)
        assert only_plain_ptx or gpu in consumer.lacks
        assert gpu not in [image.target.number for image in asked]

    assert all(image.target in toolkit(release).targets for image in result.images)
    assert not any(number >= 100 and not suffix for (number, suffix), _ in result.images)
    if fallback is None and consumer is ANYTHING:
        assert listed(plan(listed(result), release)) == listed(result)
