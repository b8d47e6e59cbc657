import math
from functools import partial

import numpy as np
import pandas as pd
import pytest

import parity as pt
from parity.kernels.brent import minimise
from parity.stats.autocorrelation import ar_order
from parity.stats.differencing import is_constant
from parity.stats.period import detect_period
from parity.stats.regression import least_squares

TIME = np.arange(240)


def noise(seed=0, count=240):
    return np.random.default_rng(seed).normal(size=count)


def monthly(values, start="2000-01"):
    return pd.Series(values, pd.period_range(start, periods=len(values), freq="M"), name="y")


def test_box_cox_keeps_the_form_of_its_input():
    assert pt.box_cox(4, 0.5) == 2
    assert pt.box_cox([1, math.e], 0).tolist() == [0, 1]
    pd.testing.assert_series_equal(pt.box_cox(monthly([1.0, 9]), 0.5), monthly([0.0, 4]))
    table = pd.DataFrame({"mean": [0.0], "hi": [2.0]})
    assert pt.inverse_box_cox(table, 0.5).to_dict("list") == {"mean": [1], "hi": [4]}


def test_box_cox_outside_its_domain_follows_r():
    np.testing.assert_array_equal(pt.box_cox([-4, 0], 0.5), [-6, -2])
    np.testing.assert_array_equal(pt.box_cox([-4, 0], 0), [np.nan, -np.inf])
    np.testing.assert_array_equal(pt.box_cox([-4, 0], -1), [np.nan, np.nan])
    np.testing.assert_array_equal(pt.inverse_box_cox([2, 1], -1), [np.nan, np.nan])


def test_bias_adjustment_needs_a_variance():
    assert pt.inverse_box_cox(0, 0, biasadj=True, fvar=0.5) == 1.25
    for fvar in (None, [1, 2, 3]):
        with pytest.raises(pt.InputError, match="fvar"):
            pt.inverse_box_cox([0, 1], 0, biasadj=True, fvar=fvar)


@pytest.mark.parametrize("method", ["guerrero", "loglik"])
def test_lambda_is_near_zero_for_proportional_swings(method):
    y = monthly(np.exp(TIME / 60 + 0.3 * np.sin(TIME * np.pi / 6) + 0.01 * noise()))
    assert abs(pt.box_cox_lambda(y, method)) < 0.05
    assert pt.box_cox_lambda(y[:24], method) == 1


def test_the_likelihood_names_a_value_that_is_not_positive():
    with pytest.raises(pt.InputError, match=r"-1\.0 at 2000-02"):
        pt.box_cox_lambda(monthly([1, -1, 2]), "loglik")


def test_brent_finds_a_minimum_and_steps_around_undefined_values():
    assert minimise(lambda x: (x - 0.3) ** 2 if x < 1 else math.nan, -1, 2) == pytest.approx(0.3)


@pytest.mark.parametrize("test", ["kpss", "adf", "pp"])
def test_ndiffs_counts_integrations(test):
    series = [noise(), noise().cumsum(), (noise() + 0.5).cumsum().cumsum()]
    assert [pt.ndiffs(x, test=test) for x in series[:2]] == [0, 1]
    assert pt.ndiffs(series[2], test=test, max_d=1) == 1
    assert pt.ndiffs([2.5] * 30, test=test) == 0


def test_nsdiffs_needs_a_period_and_a_strong_season():
    assert pt.nsdiffs(monthly(5 * np.sin(TIME * np.pi / 6) + noise())) == 1
    assert pt.nsdiffs(noise(), 12) == 0
    assert pt.nsdiffs(noise()[:24], 12) == 0
    with pytest.raises(pt.InputError, match="period 1"):
        pt.nsdiffs(noise())


@pytest.mark.parametrize(
    "call",
    [
        lambda y: pt.ndiffs(y, alpha=0.5),
        lambda y: pt.ndiffs(y, test="df"),
        lambda y: pt.nsdiffs(y, 12, test="hegy"),
        lambda y: pt.acf(y, lag_max=-1),
        lambda y: pt.ljung_box(y, 2, fitdf=2),
        lambda y: pt.ljung_box(y, 240),
        lambda y: pt.box_cox(y, "best"),
        lambda y: pt.box_cox_lambda(y, lower=1, upper=0),
    ],
)
def test_an_option_out_of_range_is_refused(call):
    with pytest.raises(pt.InputError):
        call(noise())


def test_constancy_allows_for_rounding_alone():
    assert is_constant(np.array([0.3, 0.1 + 0.2]))
    assert not is_constant(np.array([1, 1 + 1e-7]))
    assert not is_constant(np.array([1, np.nan]))


def test_correlations_of_a_short_series():
    assert pt.acf([1, 2, 3, 4]).to_dict() == pytest.approx({0: 1, 1: 0.25, 2: -0.3, 3: -0.45})
    assert pt.pacf([1, 2, 3, 4], 2).to_dict() == pytest.approx({1: 0.25, 2: -0.3625 / 0.9375})
    assert pt.acf([0.1] * 7).isna().all()
    test = pt.ljung_box([1, 2, 3, 4])
    assert (test.statistic, test.df) == (pytest.approx(0.5), 1)
    assert test.pvalue == pytest.approx(math.erfc(0.5))


def test_missing_values_are_skipped_only_on_request():
    with pytest.raises(pt.InputError, match="na_action"):
        pt.acf([1, np.nan, 3, 2])
    assert pt.acf([1, np.nan, 3, 2], na_action="pass")[0] == pytest.approx(1)


def test_ccf_matches_dates_and_peaks_where_the_second_series_leads():
    assert pt.ccf(monthly(noise(), "2000-04"), monthly(noise())).idxmax() == 3
    for stranger in (monthly(noise(), "2050-01"), noise()):
        with pytest.raises(pt.InputError, match="share a run of dates"):
            pt.ccf(monthly(noise()), stranger)


def test_ar_order_finds_a_second_lag():
    x = noise(1, 500)
    for t in range(2, 500):
        x[t] += 0.5 * x[t - 1] - 0.6 * x[t - 2]
    assert (ar_order(x), ar_order(np.ones(9))) == (2, 0)


def test_least_squares_drops_the_later_of_two_dependent_columns():
    columns = np.column_stack([np.ones(240), TIME, 2 * TIME + 1])
    fit = least_squares(columns, 3 + 2.0 * TIME)
    np.testing.assert_allclose(fit.coefficients, [3, 2, 0])
    assert math.isnan(fit.t_value(2))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("shape", "period"),
    [
        (lambda e: np.sin(TIME * np.pi / 12) + 0.1 * e, 24),
        (lambda e: 3 * (TIME % 7 > 4) + 0.1 * TIME + e, 7),
        (lambda e: np.exp(TIME / 100) * (10 + np.sin(TIME * np.pi / 6) + 0.2 * e), 12),
        (lambda e: np.where(e > 1.3, np.nan, TIME % 5), 5),
        (lambda e: e, 1),
        (lambda e: 0.3 * TIME + e, 1),
        (np.cumsum, 1),
    ],
)
def test_detect_period(shape, period, seed):
    assert detect_period(shape(noise(seed))) == period


@pytest.mark.filterwarnings("error")
def test_detect_period_on_exact_and_degenerate_series():
    exact = [TIME % 2, TIME % 6, TIME, TIME * 0, TIME[:3], TIME[:0], TIME * np.nan]
    assert [detect_period(x) for x in exact] == [2, 6, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "call",
    [
        partial(pt.stl, period=5),
        partial(pt.nsdiffs, period=5),
        partial(pt.box_cox_lambda, period=5),
        partial(pt.box_cox, lambda_="auto", period=5),
        pt.ndiffs,
        pt.acf,
        pt.pacf,
        lambda y, **options: pt.ccf(y, y, **options),
        lambda y, **options: pt.ljung_box(y, **options).statistic,
    ],
)
def test_trading_days_count_as_consecutive_on_request(call):
    values = 50 + np.random.default_rng(0).normal(size=40).cumsum()
    y = pd.Series(values, pd.bdate_range("2024-01-02", periods=42).delete([9, 30]))
    with pytest.raises(pt.InputError, match="gaps="):
        call(y)
    assert np.array_equal(call(y, gaps="ignore"), call(values))
