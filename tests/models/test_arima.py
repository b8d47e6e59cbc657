"""ARIMA and AutoARIMA without R: published figures, refusals, and independence from batching."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity import ARIMA, AutoARIMA

RANDOM = np.random.default_rng(3)
WALK = 50 + (1 + RANDOM.normal(size=60)).cumsum()
X = pd.DataFrame(RANDOM.normal(size=(60, 2)), columns=["price", "spend"])
SALES = 2 * X["price"].to_numpy() + RANDOM.normal(size=60)


def test_the_intercept_is_the_mean():
    fit = ARIMA((1, 0, 0)).fit(pt.datasets.us_inflation())
    assert fit.params.to_dict() == pytest.approx({"ar1": 0.64411049, "intercept": 3.92269936})
    assert fit.forecast([400])["mean"].item() == pytest.approx(3.92269936)


def test_the_summary_reads_as_in_r():
    lines = str(ARIMA((1, 0, 0)).fit(pt.datasets.us_inflation())).splitlines()
    assert lines[0] == "ARIMA(1,0,0) with non-zero mean"
    assert [line.split() for line in lines[3:5]] == [["ar1", "mean"], ["0.6441", "3.9227"]]
    assert lines[5].startswith("s.e.")
    assert lines[8].startswith("AIC=")


def test_the_trace_is_printed_only_on_request():
    assert "Models tried" in str(AutoARIMA(trace=True).fit(WALK))
    assert "Models tried" not in str(AutoARIMA().fit(WALK))


def test_the_search_returns_the_fit_of_its_winner():
    auto = AutoARIMA().fit(WALK)
    drift = "drift" in auto.params
    plain = ARIMA(auto.details["order"], include_drift=drift).fit(WALK)
    assert_array_equal(auto.forecast(5), plain.forecast(5))
    assert auto.aicc == pytest.approx(auto.trace["ic"].min())


def test_a_loaded_fit_equals_the_fit():
    model = ARIMA((1, 0, 1), fixed=[None, 0.1, None, None, None])
    fit = model.fit(SALES[:50], xreg=X[:50])
    loaded = model.load(fit.params, SALES[:50], xreg=X[:50])
    assert_array_equal(loaded.forecast(xreg=X[50:]), fit.forecast(xreg=X[50:]))
    assert loaded.aicc == pytest.approx(fit.aicc)
    assert list(fit.se.index) == ["ar1", "intercept", "price", "spend"]
    assert loaded.se is None


def test_an_applied_fit_keeps_the_variance_and_counts_no_coefficient():
    fit = ARIMA((1, 1, 0)).fit(WALK[:40])
    applied = pickle.loads(pickle.dumps(fit)).apply(WALK)
    assert applied.sigma2 == fit.sigma2
    assert applied.aic == pytest.approx(2 - 2 * applied.loglik)
    assert_array_equal(applied.residuals[:40], fit.residuals)


def test_each_rolling_fold_with_regressors_equals_a_fit_on_its_slice():
    model = ARIMA((1, 0, 0))
    backtest = pt.backtest(SALES, [model], h=[2], window=20, step=5, xreg=X, xreg_known=True)
    for origin, forecast in backtest.forecasts[["origin", "forecast"]].itertuples(index=False):
        rows, ahead = slice(origin - 19, origin + 1), slice(origin + 1, origin + 3)
        fit = model.fit(SALES[rows], xreg=X.to_numpy()[rows])
        assert fit.forecast(xreg=X.to_numpy()[ahead])["mean"].iloc[-1] == forecast


def test_each_frozen_origin_equals_an_applied_fit():
    y = np.where(np.isin(np.arange(60), [44, 45]), np.nan, WALK)
    model = ARIMA((1, 1, 1), (0, 1, 0))
    backtest = pt.backtest(y, [model], h=[2], first_origin=39, refit=False, level=80, period=4)
    fit = model.fit(y[:40], 4)
    for origin, lower in backtest.forecasts[["origin", "lo80"]].itertuples(index=False):
        assert_allclose(fit.apply(y[: origin + 1]).forecast([2])["lo80"], lower, rtol=1e-13)


def test_a_constant_is_forecast_with_certainty():
    assert (AutoARIMA().fit([np.nan, 3, 3, 3]).forecast(2) == 3).all(axis=None)
    with pytest.warns(pt.ParityWarning, match="regressors were left out"):
        fit = AutoARIMA().fit(np.full(50, 3.0), xreg=X[:50])
    assert (fit.forecast(xreg=X[50:]) == 3).all(axis=None)


@pytest.mark.parametrize(
    ("model", "y", "note", "method"),
    [
        (ARIMA((0, 1, 0), (1, 0, 0)), WALK, "no period", "ARIMA(0,1,0)"),
        (ARIMA((0, 2, 0), include_drift=True), WALK, "no drift", "ARIMA(0,2,0)"),
        (AutoARIMA(3, max_p=0, max_q=0), WALK, "not recommended", "ARIMA(0,3,0)"),
        (AutoARIMA(nmodels=5), WALK, "stopped early", "ARIMA(0,1,0) with drift"),
        (AutoARIMA(), np.r_[np.nan, WALK], "steps of drift", "ARIMA(0,1,0) with drift"),
    ],
)
def test_what_r_substitutes_is_named(model, y, note, method):
    with pytest.warns(pt.ParityWarning, match=note):
        assert model.fit(y).method == method


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ARIMA((1, 1)), "three whole numbers"),
        (lambda: ARIMA((1, -1, 0)), "at least 0"),
        (lambda: ARIMA((10**6, 0, 0)), "past the limit"),
        (lambda: ARIMA(method="OLS"), "method must be"),
        (lambda: ARIMA(kappa=1e7), "no option"),
        (lambda: ARIMA(fixed={"ar1": 0}), "in order"),
        (lambda: ARIMA((1, 0, 0), fixed=[0]).fit(WALK), r"\['ar1', 'intercept'\]"),
        (lambda: ARIMA(seasonal=(0, 1, 0)).fit(WALK[:12], 12), "uses up 12"),
        (lambda: ARIMA((5, 0, 0)).fit(WALK[:4]), "longer series"),
        (lambda: ARIMA(seasonal=(1, 0, 0)).fit(WALK, 365), "Fourier"),
        (lambda: ARIMA().fit(WALK, xreg=X.assign(both=X.sum(axis=1))), "depend on each other"),
        (lambda: ARIMA().fit(WALK, xreg=X.assign(drift=1.0)), "Rename"),
        (lambda: ARIMA((1, 1, 0)).load({"ma1": 0.2}, WALK), r"\['ar1'\]"),
        (lambda: ARIMA((0, 2, 0)).fit(WALK).apply(WALK[:2]).forecast(1), "more than 2"),
        (lambda: AutoARIMA().load({"ar1": 0.2}, WALK), "Load them with ARIMA"),
        (lambda: AutoARIMA(max_p=1.5), "whole number"),
        (lambda: AutoARIMA(seasonal_test="hegy"), "seasonal_test must be"),
        (lambda: AutoARIMA(test_args={"lags": 3}), "test_args"),
        (lambda: AutoARIMA(nmodels=2).fit(WALK), "Raise nmodels"),
    ],
)
def test_refusals_name_the_cause(attempt, message):
    with pytest.raises(pt.InputError, match=message):
        attempt()


def test_the_same_results_with_the_jit_off():
    code = (
        "import parity as pt; y = pt.datasets.us_inflation().to_numpy()[:12]; "
        "models = pt.ARIMA((1, 1, 0), (0, 0, 1)), pt.AutoARIMA(1, 0, max_p=1, max_q=0, max_P=0); "
        "print([model.fit(y, 2).forecast(3).to_numpy().tolist() for model in models])"
    )
    interpreted, compiled = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": switch}
        )
        for switch in "10"
    )
    assert interpreted == compiled
