import numpy as np
import pytest

from blackwell_build.selftest.compare import compare


@pytest.fixture
def reference():
    values = np.random.default_rng(0).standard_normal((130, 280))
    values[0], values[:, 0], values[:, 1] = 0, 0, np.nan
    return values


def test_rounding_to_f32_passes(reference):
    verdict = compare(reference.astype(np.float32).astype(np.float64), reference, 1e-7)
    assert verdict.passed
    assert 0 < verdict.nmse < 1e-14


@pytest.mark.parametrize(
    ("position", "value", "detail"),
    [
        ((5, 5), 9.0, "over the limit"),
        ((5, 5), np.nan, "1 of 36400 results are unwritten"),
        ((5, 5), np.inf, "not finite"),
        ((5, 1), 0.0, "a NaN scale gave a number"),
        ((0, 5), 1e-30, "zeros is not zero"),
        ((5, 0), 1e-30, "zeros is not zero"),
    ],
)
def test_one_wrong_result_fails(reference, position, value, detail):
    y = reference.copy()
    y[position] = value
    verdict = compare(y, reference, 1e-7)
    assert not verdict.passed
    assert detail in verdict.detail
