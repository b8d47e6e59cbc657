"""ARIMA and AutoARIMA against live R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity import ARIMA, AutoARIMA

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::parity.ParityWarning")]

RANDOM = np.random.default_rng(1)
NOISE = np.convolve(RANDOM.normal(size=400), 0.6 ** np.arange(20))[:400]
CALM = NOISE[:80] + 3
WALK = np.cumsum(2 + RANDOM.normal(size=60))
QUARTERS = 100 + np.resize([8.0, -3, 1, -6], 56) + NOISE[100:156].cumsum()
X = pd.DataFrame(RANDOM.normal(size=(90, 2)), columns=["price", "spend"])
SALES = CALM + 2 * X["price"].to_numpy()[:80] - X["spend"].to_numpy()[:80]


def in_r(name, *arguments, **named):
    return pt.RFunction(Path(__file__).with_name("arima.R"), name)(*arguments, **named)


def with_gaps(values, *places):
    return np.where(np.isin(np.arange(len(values)), places), np.nan, values)


def assert_equals_r(fit, **options):
    pt.check_r(fit, h=6, level=[80, 95], **options).assert_ok()


def assert_traces_match(fit, lines):
    models, criteria = zip(*(line.split(":") for line in lines), strict=True)
    assert list(fit.trace["model"]) == [" ".join(model.split()) for model in models]
    assert_allclose(fit.trace["ic"], np.array(criteria, dtype=float), atol=2e-3)


@pytest.fixture(scope="module")
def air():
    return np.asarray(in_r("air_passengers"))


def test_the_airline_model(air):
    fit = ARIMA((0, 1, 1), (0, 1, 1)).fit(air[:132], 12)
    expected = in_r("fitted_in_r", air[:132], 12, np.array([0, 1, 1]), np.array([0, 1, 1]))
    assert list(fit.params.index) == list(expected["names"])
    assert_allclose(fit.params, expected["values"], rtol=1e-6)
    assert_allclose(fit.se, np.sqrt(np.diag(expected["vcov"])), rtol=1e-5)
    assert_allclose([fit.loglik, fit.aic], [expected["loglik"], expected["aic"]], rtol=1e-9)
    assert_allclose(np.sort(abs(fit.roots["ma"])), expected["ma"], rtol=1e-6)


def test_two_regressors_on_twenty_points_have_rs_symmetric_covariance():
    fit = ARIMA((1, 0, 0)).fit(SALES[:20], xreg=X[:20])
    expected = in_r("fitted_in_r", SALES[:20], 1, np.array([1, 0, 0]), xreg=X[:20].to_numpy())
    assert_array_equal(fit.vcov, fit.vcov.T)
    assert_allclose(fit.vcov, expected["vcov"], rtol=1e-5)


def test_seasonal_ar_terms_have_rs_covariance_and_roots():
    fit = ARIMA((2, 0, 1), (1, 0, 0)).fit(CALM, 4)
    expected = in_r("fitted_in_r", CALM, 4, np.array([2, 0, 1]), np.array([1, 0, 0]))
    assert_allclose(fit.vcov, expected["vcov"], rtol=1e-4)
    assert_allclose(np.sort(abs(fit.roots["ar"])), expected["ar"], rtol=1e-5)


@pytest.mark.parametrize(
    ("scale", "method"),
    [(np.positive, "ARIMA(2,1,1)(0,1,0)[12]"), (np.log, "ARIMA(0,1,1)(0,1,1)[12]")],
)
def test_air_passengers_get_rs_model_and_trace(air, scale, method):
    fit = AutoARIMA().fit(scale(air), 12)
    assert fit.method == method
    assert_traces_match(fit, in_r("trace_lines", scale(air), 12))


@pytest.mark.parametrize("stepwise", [True, False])
@pytest.mark.parametrize("approximation", [True, False])
def test_the_trace_of_each_search(stepwise, approximation):
    options = {"stepwise": stepwise, "approximation": approximation}
    fit = AutoARIMA(max_order=2, **options).fit(QUARTERS, 4)
    assert_traces_match(fit, in_r("trace_lines", QUARTERS, 4, **options, **{"max.order": 2}))


FITS = [
    (ARIMA(), CALM, 1),
    (ARIMA((0, 1, 0)), WALK, 1),
    (ARIMA((2, 1, 1), method="ML"), QUARTERS, 4),
    (ARIMA((1, 1, 0), (1, 0, 0), method="CSS"), QUARTERS, 4),
    (ARIMA((1, 0, 1), method="CSS", n_cond=5), CALM, 1),
    (ARIMA((2, 1, 0), method="CSS"), with_gaps(WALK, 20), 1),
    (ARIMA((1, 0, 0), include_drift=True), WALK, 1),
    (ARIMA((1, 1, 0), include_constant=True), WALK, 1),
    (ARIMA((1, 0, 1), include_mean=False), CALM, 1),
    (ARIMA((0, 2, 0), include_drift=True), WALK, 1),
    (ARIMA((1, 0, 0), (1, 0, 0)), CALM, 1),
    (ARIMA((1, 2, 1), (0, 1, 0)), QUARTERS, 12),
    (ARIMA((0, 1, 1), (0, 1, 1)), with_gaps(QUARTERS, 0, 5, 30, 31, 55), 4),
    (ARIMA((1, 0, 1)), with_gaps(CALM, 0, 5, 30, 31, 79), 1),
    (ARIMA((3, 0, 1), fixed=[None, 0, None, None, None]), CALM, 1),
    (ARIMA((1, 0, 2), fixed=[None, 0, None, 3]), CALM, 1),
    (ARIMA((1, 0, 0), fixed=[0.5, 3]), CALM, 1),
    (ARIMA((2, 0, 0), transform_pars=False), CALM, 1),
    (ARIMA((1, 0, 1), init=[0.3, 0.1, None], method="ML"), CALM, 1),
    (ARIMA((0, 1, 1), (0, 1, 1), lambda_=0, biasadj=True), QUARTERS, 4),
    (ARIMA((0, 1, 1), (0, 1, 0)), NOISE[:160].cumsum(), 52),
    (AutoARIMA(), NOISE + np.resize(np.arange(7.0), 400), 7),
    (AutoARIMA(max_P=1, max_Q=0), NOISE[:120] + np.resize(np.arange(24.0), 120), 24),
    (AutoARIMA(lambda_="auto"), QUARTERS, 4),
    (AutoARIMA(ic="bic", seasonal=False), QUARTERS, 4),
    (AutoARIMA(d=1, D=0, max_P=1, nmodels=7), QUARTERS, 4),
    (AutoARIMA(stationary=True, allowmean=False), CALM, 1),
    (AutoARIMA(method="CSS"), CALM, 1),
    (AutoARIMA(allowdrift=False, test="adf"), WALK, 1),
    (AutoARIMA(test_args={"alpha": 0.1, "type": "trend"}), WALK, 1),
    (AutoARIMA(seasonal_test="ocsb"), QUARTERS, 4),
    (AutoARIMA(approximation=True, truncate=40), WALK, 1),
    (AutoARIMA(), with_gaps(WALK, 0, 1, 2, 30), 1),
    (AutoARIMA(approximation=True), with_gaps(QUARTERS, 40), 4),
    (AutoARIMA(), np.maximum(NOISE[:60].round(), 0), 1),
    (AutoARIMA(), np.zeros(20), 4),
    (AutoARIMA(allowmean=False), np.full(20, 3.0), 1),
    (AutoARIMA(), np.arange(20.0), 1),
    (AutoARIMA(), np.arange(20.0) ** 2, 1),
    (AutoARIMA(), np.resize([1.0, 5, 2, 8], 24) + np.arange(24), 4),
    *((AutoARIMA(), CALM[:length], 1) for length in (1, 2, 3, 5, 9)),
    *((AutoARIMA(), scale * WALK, 1) for scale in (1e-6, -1.0, 1e12)),
]


@pytest.mark.parametrize(("model", "y", "period"), FITS, ids=[repr(case[0]) for case in FITS])
def test_a_fit(model, y, period):
    assert_equals_r(model.fit(y, period))


@pytest.mark.parametrize("model", [ARIMA((1, 1, 1), include_drift=True), AutoARIMA()], ids=repr)
def test_regressors(model):
    known = X[:80].copy()
    known.iloc[7, 0] = np.nan
    assert_equals_r(model.fit(SALES, xreg=known), xreg=X[80:86])


@pytest.mark.parametrize("split", [{"refit": False}, {"refit": 2, "gap": 1, "window": 44}], ids=str)
def test_frozen_coefficients(split):
    models = [ARIMA((0, 1, 1), (0, 1, 1)), AutoARIMA(lambda_=0)]
    y = with_gaps(QUARTERS, 0, 52)
    pt.check_r(pt.backtest(y, models, h=3, folds=4, period=4, level=90, **split)).assert_ok()


@pytest.mark.parametrize("method", ["CSS-ML", "CSS"])
def test_applied_and_loaded_fits(method):
    model = ARIMA((1, 1, 1), include_drift=True, method=method)
    fit = model.fit(WALK[:40])
    assert_equals_r(fit.apply(WALK))
    assert_equals_r(model.load(fit.params, WALK))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (ARIMA((5, 0, 0)), CALM[:5]),
        (ARIMA((1, 0, 0)), np.ones(20)),
        (ARIMA((0, 1, 1)), np.ones(20)),
        (ARIMA((1, 0, 0)), CALM * 1e12),
    ],
)
def test_r_refuses_what_we_refuse(model, y):
    backtest = pt.backtest(y, {"arima": model, "naive": pt.Naive()}, h=1, folds=1)
    assert backtest.forecasts.query("model == 'arima'")["forecast"].isna().all()
    pt.check_r(backtest).assert_ok()


def test_a_search_that_rs_rounding_noise_steers():
    """With so small an AR coefficient R's start loses its digits, and R stops off the optimum."""
    y = np.random.default_rng(2).normal(size=90).cumsum()
    assert_equals_r(ARIMA((1, 1, 0), (2, 0, 0)).fit(y, 12))


@pytest.mark.parametrize("lambda_", [0, "auto"])
@pytest.mark.parametrize("value", [0.0, -2.0, 5.0])
def test_auto_arima_does_not_transform_a_constant_series(value, lambda_):
    model, y = AutoARIMA(lambda_=lambda_), np.full(18, value)
    fit = model.fit(y)
    assert_array_equal(fit.forecast(2)["mean"], [value, value])
    assert_equals_r(fit)
    frozen = pt.backtest(np.r_[y, 6, 7], model, h=1, folds=3, refit=False, level=80)
    pt.check_r(frozen).assert_ok()
