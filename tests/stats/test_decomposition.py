import numpy as np
import pandas as pd
import pytest

import parity as pt
from parity.stats.decomposition import STL, mstl, seasonal_indices
from parity.stats.interpolation import na_interp

PATTERN = np.array([3.0, -1.0, 0.5, -2.5])
TIME = np.arange(48)


@pytest.fixture
def quarterly():
    noise = np.random.default_rng(0).normal(0, 0.1, 48)
    index = pd.period_range("2000Q1", periods=48, freq="Q")
    return pd.Series(10 + 0.2 * TIME + np.resize(PATTERN, 48) + noise, index, name="sales")


def test_periodic_stl_recovers_a_fixed_season(quarterly):
    parts = pt.stl(quarterly)
    assert list(parts) == ["seasonal", "trend", "remainder"]
    assert parts.index.equals(quarterly.index)
    np.testing.assert_allclose(parts["seasonal"][:4], PATTERN, atol=0.1)
    np.testing.assert_array_equal(parts["seasonal"][:4], parts["seasonal"][-4:])
    np.testing.assert_allclose(parts["trend"], 10 + 0.2 * TIME, atol=0.25)
    assert parts.equals(pt.stl(quarterly, "per"))


def test_robust_stl_leaves_an_outlier_in_the_remainder(quarterly):
    quarterly.iloc[20] += 50
    assert pt.stl(quarterly, 7, robust=True)["remainder"].iloc[20] == pytest.approx(50, abs=0.5)
    assert pt.stl(quarterly, 7)["remainder"].iloc[20] < 35
    assert STL(4, 7, robust=True).decompose(quarterly.to_numpy(copy=True)).weights[20] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": 1}, "period is 1"),
        ({"period": 24}, "49 observations at period 24, but there are 48"),
        ({"s_window": "wide"}, "periodic"),
        ({"s_window": 7, "s_degree": 2}, "s_degree"),
        ({"t_jump": 0}, "t_jump"),
        ({"outer": 10**6}, "limit"),
        ({"robust": "yes"}, "robust"),
    ],
)
def test_stl_refuses(quarterly, options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.stl(quarterly, **options)


def test_stl_names_the_first_missing_value(quarterly):
    quarterly.iloc[5] = np.nan
    with pytest.raises(pt.InputError, match='"sales" is missing at 2001Q2'):
        pt.stl(quarterly)


def test_stl_refuses_a_quadratic_amount_of_work():
    with pytest.raises(pt.InputError, match="t_jump"):
        pt.stl(np.zeros(200_000), 7, t_window=100_001, t_jump=1, period=2)


def test_stl_takes_one_series(quarterly):
    with pytest.raises(pt.InputError, match="one series, not 2"):
        pt.stl({"a": quarterly, "b": quarterly})


def test_mstl_gives_a_missing_value_a_season_but_no_remainder(quarterly):
    x = quarterly.to_numpy(copy=True)
    x[8] = np.nan
    parts = mstl(x, 4)
    assert np.flatnonzero(np.isnan(parts.remainder)).tolist() == [8]
    assert parts.seasonal[8] == pytest.approx(PATTERN[0], abs=0.2)
    assert np.isnan(x[8])


def test_seasonal_indices_of_a_level_series_are_its_ratios():
    np.testing.assert_allclose(seasonal_indices(np.tile([8.0, 10, 12], 4), 3), [0.8, 1, 1.2])


def test_gaps_without_a_season_lie_on_lines_and_ends_stay_flat():
    x = np.array([np.nan, 1, np.nan, np.nan, 4, np.nan])
    assert na_interp(x, 1).tolist() == [1, 1, 2, 3, 4, 4]


def test_a_gap_in_a_seasonal_series_follows_the_season(quarterly):
    x = quarterly.to_numpy(copy=True)
    x[[12, 31]] = np.nan
    np.testing.assert_allclose(na_interp(x, 4), quarterly, atol=0.4)


def test_one_known_value_cannot_be_interpolated():
    with pytest.raises(pt.InputError, match="At least 2"):
        na_interp(np.array([np.nan, 1.0]), 1)
