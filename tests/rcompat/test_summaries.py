import numpy as np
import pytest
from numpy.testing import assert_array_equal

from parity import InputError
from parity.rcompat import embed, mean, scale, sd

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="long double is double here")
def test_sums_keep_bits_that_doubles_lose():
    assert mean([2.0**53, 1, 1, 1, 1, -(2.0**53)]) == pytest.approx(2 / 3, abs=1e-3)


def test_missing_and_infinite_values():
    assert np.isnan([mean([1, np.nan]), mean([]), sd([1]), sd([]), sd([1, np.inf])]).all()
    assert mean([1, np.inf]) == np.inf
    assert (mean([1, np.nan, 3], na_rm=True), sd([1, np.nan, 2, 3], na_rm=True)) == (2, 1)


def test_scale_returns_what_it_used_and_takes_it_back():
    scaled = scale([[1, 10], [2, np.nan], [3, 30], [np.nan, 20]])
    assert_array_equal(scaled.center, [2, 20])
    assert_array_equal(scaled.scale, [1, 10])
    assert_array_equal(scale([[4, 0]], scaled.center, scaled.scale).values, [[2, -2]])


def test_embed_puts_the_newest_first():
    assert embed([1, 2, 3, 4], 3).tolist() == [[3, 2, 1], [4, 3, 2]]
    assert embed([[1, 10], [2, 20]], 2).tolist() == [[2, 20, 1, 10]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mean(["a"]), "numbers only"),
        (lambda: embed([1, 2], 3), "only 2 rows"),
        (lambda: scale(np.eye(3), center=[1, 2]), "3 columns"),
        (lambda: scale(np.zeros((2, 2, 2))), "3 dimensions"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
