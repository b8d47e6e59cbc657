import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity as pt
from parity.stats.interpolation import na_interp

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::parity.ParityWarning")


@st.composite
def seasonal_series(draw):
    period = draw(st.sampled_from([2, 4, 7, 12]))
    count = draw(st.integers(2 * period + 8, 6 * period + 8))
    random = np.random.default_rng(draw(st.integers(0, 999)))
    season = np.resize(random.normal(0, 3, period), count)
    return 50 + season + random.normal(size=count).cumsum(), period


@given(seasonal_series(), st.sampled_from(["periodic", 7, 12]), st.booleans())
def test_stl_adds_up_and_follows_the_scale(series, s_window, robust):
    x, period = series
    parts = pt.stl(x, s_window, robust=robust, period=period)
    np.testing.assert_allclose(parts.sum(axis=1), x, rtol=1e-13)
    assert pt.stl(x * 1024, s_window, robust=robust, period=period).equals(parts * 1024)


@given(seasonal_series(), st.floats(-1e3, 1e3))
def test_a_shift_moves_the_trend_alone(series, shift):
    x, period = series
    change = pt.stl(x + shift, 9, period=period) - pt.stl(x, 9, period=period)
    np.testing.assert_allclose(change, np.tile([0, shift, 0], (len(x), 1)), atol=1e-9)


@given(st.lists(st.floats(0.01, 1e4), min_size=1), st.integers(-20, 40))
def test_box_cox_is_undone_by_its_inverse(values, twentieths):
    back = pt.inverse_box_cox(pt.box_cox(values, twentieths / 20), twentieths / 20)
    np.testing.assert_allclose(back, values, rtol=1e-9)


@given(seasonal_series())
def test_correlations_are_bounded_and_mirror_each_other(series):
    x, y = series[0], series[0][::-1] ** 2
    assert pt.pacf(x).abs().max() <= 1
    np.testing.assert_allclose(pt.ccf(x, x, 5).loc[0:], pt.acf(x, 5))
    np.testing.assert_allclose(pt.ccf(x, y, 5), pt.ccf(y, x, 5).to_numpy()[::-1])


@given(seasonal_series(), st.sets(st.integers(0, 11), max_size=6))
def test_interpolation_fills_every_gap_and_changes_nothing_else(series, gaps):
    x, period = series
    x[list(gaps)] = np.nan
    filled = na_interp(x, period)
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[~np.isnan(x)], x[~np.isnan(x)])


@given(
    st.lists(st.sampled_from([np.nan, 0, 1, -2.5, 1e12]) | st.floats(-9, 9), max_size=40),
    st.sampled_from([None, 1, 2, 7]),
)
def test_any_series_gets_a_diagnosis(values, period):
    diagnosis = pt.diagnose([1.0, *values], period)
    row = diagnosis.table.iloc[0]
    assert row["n"] + row["missing"] == len(values) + 1
    assert row[["trend_strength", "seasonal_strength"]].dropna().between(0, 1).all()
    assert "nan" not in repr(diagnosis)


@given(seasonal_series(), st.booleans(), st.integers(0, 999))
def test_no_forecast_looks_past_its_origin(series, refit, seed):
    x, period = series
    models = {"theta": pt.Theta(), "stl": pt.STLForecast(), "log": pt.STLForecast(lambda_="auto")}
    changed = np.r_[x[:-3], x[-3:] * np.random.default_rng(seed).uniform(0.5, 2, 3)]
    first, second = (
        pt.backtest(each, models, 2, folds=5, refit=refit, period=period, level=80).forecasts
        for each in (x, changed)
    )
    early, columns = first["origin"] < len(x) - 3, ["forecast", "lo80", "hi80"]
    assert early.any()
    np.testing.assert_array_equal(first.loc[early, columns], second.loc[early, columns])
