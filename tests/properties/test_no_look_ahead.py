"""Changing anything after an origin changes nothing at that origin, for any model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.linear_model import Ridge
from statsmodels.tsa.statespace.sarimax import SARIMAX

import parity as pt
from parity.models.base import Model

MODELS = [
    pt.Naive(),
    pt.SeasonalNaive(),
    pt.Mean(),
    pt.Drift(lambda_="auto", biasadj=True),
    pt.LinearTrend(lambda_=0.5),
    pt.ETS(),
    pt.SES(),
    pt.Holt(),
    pt.HoltWinters(),
    pt.ARIMA((1, 1, 1), include_drift=True),
    pt.AutoARIMA(),
    pt.Theta(),
    pt.STLForecast(),
    pt.DirectNNet(lags=3, diffs=2, size=2, maxit=20),
    pt.NNetAR(repeats=2, maxit=20),
    pt.Regression(Ridge(), lags=3, scale=True),
    pt.Regression(Ridge(), lags=3, strategy="recursive"),
    pt.StateSpace(lambda y: SARIMAX(y, order=(1, 0, 0), trend="c")),
    pt.Function(lambda y, h: [y.mean()] * h),
    pt.Select(folds=2),
]
LENGTH, FIRST_ORIGIN = 36, 29


def test_every_public_model_is_tried():
    public = [getattr(pt, name) for name in pt.__all__ if name[0].isupper()]
    families = {each for each in public if isinstance(each, type) and issubclass(each, Model)}
    assert families == set(map(type, MODELS))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 1000),
    cut=st.integers(FIRST_ORIGIN, LENGTH - 2),
    window=st.sampled_from([None, 26]),
    gap=st.integers(0, 2),
    refit=st.sampled_from([True, False, 2]),
    hole=st.booleans(),
    later=st.sampled_from([np.nan, 0.0, -1e6, 1e9]),
)
def test_the_future_changes_nothing(model, seed, cut, window, gap, refit, hole, later):
    rng = np.random.default_rng(seed)
    y = 40 + np.tile([3, -1, 0, -2], LENGTH // 4) + rng.normal(size=LENGTH).cumsum()
    if hole:
        y[cut] = np.nan  # filling it must not reach for the next value
    changed = y.copy()
    changed[cut + 1 :] = later * (1 + rng.random(LENGTH - cut - 1))
    options = {"window": window, "gap": gap, "refit": refit, "period": 4, "h": 2}
    options["level"] = [80] if model.default_level else None
    before, after = (
        pt.backtest(each, model, first_origin=FIRST_ORIGIN, **options) for each in (y, changed)
    )
    forecasts = [
        bt.forecasts.query(f"origin <= {cut}").drop(columns="actual") for bt in (before, after)
    ]
    assert_frame_equal(*forecasts, check_exact=True)
    fits = [bt.folds.query(f"origin <= {cut}")[["method", "params"]] for bt in (before, after)]
    assert_frame_equal(*fits)
    known = slice(cut - FIRST_ORIGIN + 1)
    assert_array_equal(before.rows.window_scales[:, known], after.rows.window_scales[:, known])
    assert hole or forecasts[0]["forecast"].notna().all()
