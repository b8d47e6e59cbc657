import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt

GAPPY = [np.nan, 3, 5, np.nan, 4, 8, 7, np.nan]


@pytest.mark.parametrize(
    ("model", "method", "mean", "hi95"),
    [
        (pt.Naive(), "Naive method", [7, 7, 7], [11.59652, 13.50047, 14.96141]),
        (pt.SeasonalNaive(), "Seasonal naive method", [7, 8, 7], [13.69455, 14.69455, 16.46753]),
        (pt.Drift(), "Random walk with drift", [8, 9, 10], [13.36758, 17.31542, 21.00027]),
        (pt.Mean(), "Mean", [5.4] * 3, [10.60083] * 3),
        (
            pt.LinearTrend(),
            "Linear regression model",
            [8.930233, 9.732558, 10.534884],
            [15.86644, 17.47195, 19.14250],
        ),
    ],
)
def test_missing_values_as_r_prints_them(model, method, mean, hi95):
    fit = model.fit(GAPPY, period=2)
    assert fit.method == method
    assert_allclose(fit.forecast(3)[["mean", "hi95"]].T, [mean, hi95], atol=5e-6)


def test_a_fit_has_the_common_interface():
    y = pt.datasets.us_inflation()
    fit = pt.Drift().fit(y[:-8])
    assert list(fit.forecast(2)) == ["mean", "lo80", "hi80", "lo95", "hi95"]
    assert list(fit.forecast([2, 4], level=None).index.astype(str)) == ["2008Q1", "2008Q3"]
    assert len(fit.forecast()) == len(fit.forecast("2009Q3")) == 8
    assert fit.aic is None and fit.states is None
    assert_array_equal(fit.response_residuals, y[:-8] - fit.fitted)
    assert fit.accuracy(y[-8:])["ME"] == pytest.approx((y[-8:] - fit.forecast(8)["mean"]).mean())
    assert "Training set" in repr(fit)
    applied = fit.apply(y)
    assert applied.forecast(1)["mean"].iloc[0] == y.iloc[-1] + fit.params["drift"]
    with pytest.raises(pt.InputError, match="must start at 1959Q1"):
        fit.apply(y[4:])
    with pytest.raises(pt.InputError, match="already runs to 2007Q3"):
        fit.forecast("2001Q1")


def test_loading_parameters():
    fit = pt.LinearTrend().load({"(Intercept)": 1, "trend": 2}, [5, 1, 4])
    assert list(fit.forecast(2)["mean"]) == [9, 11]


def test_a_line_on_a_large_offset_keeps_its_tiny_error():
    y = 1e12 + 1e6 * np.arange(50.0)
    assert pt.LinearTrend().fit(y).sigma2 < 1e-6


def test_box_cox_and_its_bias_adjustment():
    y = np.exp([0.0, 1, 0, 1, 2])
    assert pt.Naive(lambda_=0).fit(y).forecast(1)["mean"].iloc[0] == pytest.approx(y[-1])
    adjusted = pt.Naive(lambda_=0, biasadj=True).fit(y)
    assert_allclose(adjusted.forecast(2, level=None)["mean"], y[-1] * np.array([1.5, 2]))
    with pytest.raises(pt.InputError, match=r'needs positive data, but "y" is 0\.0 at 1'):
        pt.Naive(lambda_=0).fit([1, 0, 2])
    with pytest.warns(pt.ParityWarning, match="count as missing"):
        pt.Naive(lambda_=0).fit([1, -1, 2, 3])


def test_only_what_the_user_set_is_given():
    assert pt.Naive().given_options() == {}
    assert repr(pt.Mean(lambda_=0).with_options(biasadj=True)) == "Mean(lambda_=0, biasadj=True)"
    with pytest.raises(pt.InputError, match="no option 'bootstrap'"):
        pt.Mean(bootstrap=True)


def test_a_season_needs_more_than_one_cycle():
    with pytest.raises(pt.InputError, match="needs 5 observations"):
        pt.SeasonalNaive().fit([1, 2, 3, 4], period=4)


def test_a_window_that_ends_where_it_began_has_no_drift_at_all():
    assert pt.Drift().fit([0, 0.1, 0.7, 0, 0.3, 0]).params["drift"] == 0
    with pytest.raises(pt.InputError, match="needs 2 observations"):
        pt.Drift().fit([np.nan, 1, np.nan])


@pytest.mark.live_r
def test_the_intervals_of_a_drift_of_zero_follow_rs_rounding():
    counts = np.random.default_rng(0).integers(0, 3, 200)
    pt.check_r(pt.backtest(counts, pt.Drift(), window=12, level=80)).assert_ok()


@pytest.mark.parametrize("lambda_", ["auto", 0])
@pytest.mark.parametrize("length", [30, 300])
def test_frozen_box_cox_fits_run_on_as_if_applied(lambda_, length):
    y = np.exp(np.random.default_rng(0).normal(0, 0.2, length).cumsum())
    model = pt.Drift(lambda_=lambda_)
    rows = pt.backtest(y, model, window=12, folds=9, refit=4).forecasts
    starts = length - 21 + np.arange(9) // 4 * 4
    by_hand = [
        model.fit(y[start : start + 12]).apply(y[start : origin + 1]).forecast(1)["mean"].item()
        for start, origin in zip(starts, rows["origin"], strict=True)
    ]
    assert_array_equal(rows["forecast"], by_hand)


def test_a_zero_fails_only_the_frozen_origins_that_have_seen_it():
    with pytest.warns(pt.ParityWarning, match="is 0.0 at 5"):
        bt = pt.backtest([1, 2, 3, 4, 5, 0, 7, 8], pt.Naive(lambda_=0), refit=False)
    assert_allclose(bt.forecasts["forecast"], [4, 5, np.nan, np.nan])
