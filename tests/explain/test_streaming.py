"""Large and strange logs."""

import io
import re
import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from blackwell_build.explain import explain_log, read_log
from blackwell_build.explain.rules import RULES
from blackwell_build.explain.templates import pattern_for

REFUSAL = "nvcc fatal   : Unsupported gpu architecture 'compute_120a'\n"
PLAIN = "ptxas k.ptx, line {}; error   : Feature '.kind::mxf4' not supported on .target 'sm_120'\n"


def test_repeats_become_one_finding_and_hide_no_later_cause(explain, sample):
    log = "".join(map(PLAIN.format, range(10_000))) + sample("cicc_killed")
    assert [each.code for each in explain(log)] == ["plain-target-needs-suffix", "compiler-out-of-memory"]


def test_mere_mentions_do_not_hide_the_report_after_them(explain):
    (finding,) = explain("CUDA error: no error\n" * 999 + "CUDA error: misaligned address\n")
    assert "line 1000: CUDA error: misaligned address" in finding.message


def test_distinct_errors_hide_no_cause(explain):
    headers = "".join(f"k.cu:1:1: fatal error: h{n}.h: No such file or directory\n" for n in range(500))
    findings = explain(headers + "k.cu:1:1: fatal error: cuda_fp4.h: No such file or directory\n")
    assert [each.code for each in findings] == ["toolkit-too-old", "unrecognised"]


def test_a_message_is_whole_wherever_the_reads_end(explain):
    for lines in range(3_000, 3_300):
        (finding,) = explain("[1/9] cc.\n" * lines + REFUSAL + "done\n" * 999)
        assert "120a" in finding.message and f"line {lines + 1}: nvcc" in finding.message


def test_memory_stays_flat_on_one_endless_line(explain):
    explain("")
    log = io.BytesIO(b"-Iinclude " * 2_000_000 + REFUSAL.encode())
    tracemalloc.start()
    (finding,) = explain_log(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.code == "toolkit-too-old" and len(finding.message) < 600
    assert peak < 4_000_000


def test_a_known_failure_is_reported_without_an_error_line(explain):
    assert explain("step 1\nstep 2\n") == []
    (finding,) = explain("step 1\nstep 2\n", failed=True)
    assert finding.code == "unrecognised" and finding.message.endswith("step 2")


def test_a_probe_that_the_build_survives_is_a_warning(explain):
    log = REFUSAL + "Successfully installed app-1.0\n"
    assert [each.severity for each in explain(log)] == ["warning"]
    assert [each.severity for each in explain(log, failed=True)] == ["error"]
    assert [each.severity for each in explain(log + REFUSAL)] == ["error"]


def test_every_template_matches_its_own_words():
    values = {"version": "12.8", "cuda_name": "cudart"}
    for template in (message for rule in RULES for message in rule.messages):
        words = re.sub(r"<((?:\\>|[^<>])*)>", lambda choice: choice[1].split("|")[0], template)
        words = re.sub(r"\{(?:torch_)?(\w+)\}", lambda field: values.get(field[1], "120"), words)
        words = re.sub(
            r"\\(.)", r"\1", words.replace(" ... ", " and so on\n").replace("^", "").replace("$", "")
        )
        assert pattern_for(template) in read_log(io.BytesIO(words.encode())).sightings, template


def test_a_release_that_miscompiles_is_a_warning(explain):
    log = "-- The CUDA compiler identification is NVIDIA {}\n-- CMAKE_CUDA_ARCHITECTURES={}\n"
    assert [(each.code, each.severity) for each in explain(log.format("13.2.78", "120a"))] == [
        ("toolkit-miscompiles", "warning")
    ]
    assert explain(log.format("13.2.86", "120a")) == explain(log.format("13.2.78", "89")) == []


_VALUES = [
    "",
    "0",
    "9",
    "120",
    "sm_120f",
    "compute_101",
    "sm_999",
    "12.0",
    "99.99.99",
    "libcudart.so.9",
    "$(x)",
]


@st.composite
def _filled_message(draw):
    template = draw(st.sampled_from([message for rule in RULES for message in rule.messages]))
    chosen = re.sub(
        r"(?<!\\)<([^<>]*)>", lambda choice: draw(st.sampled_from(choice[1].split("|"))), template
    )
    return re.sub(r"\{\w+\}", lambda _: draw(st.sampled_from(_VALUES) | st.text(max_size=5)), chosen)


@settings(max_examples=700, derandomize=True, deadline=None, database=None)
@given(st.lists(_filled_message(), min_size=1, max_size=3), st.binary(max_size=8))
def test_any_value_in_any_message_gives_findings_and_no_crash(explain, messages, noise):
    findings = explain("\n".join(messages).encode() + noise, failed=True)
    assert findings and len({each.code for each in findings}) == len(findings)
    assert not any("$(x)" in command for each in findings for command in each.fix.splitlines()[1:])
