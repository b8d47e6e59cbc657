"""The shared statistics against live R."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity.stats.autocorrelation import ar_order
from parity.stats.decomposition import seasonal_indices
from parity.stats.differencing import seasonal_strength
from parity.stats.interpolation import na_interp

pytestmark = pytest.mark.live_r

SCRIPT = Path(__file__).with_name("statistics.R")
# On the first three, a robust STL with an exact median misses R's.
R_SERIES = {"ldeaths": 12, "nottem": 12, "AirPassengers": 12, "UKgas": 4}
MADE_UP = {"daily": (7, 101, 1e-6), "hourly": (24, 200, 1e12), "weekly": (52, 170, 1.0)}


@cache
def r_function(name):
    return pt.RFunction(SCRIPT, name)


def in_r(name, x, period, **options):
    named = {key.replace("_", "."): value for key, value in options.items()}
    return np.atleast_1d(r_function("on_series")(name, x, period, **named))


@pytest.fixture(scope="module", params=[*R_SERIES, *MADE_UP])
def series(request):
    if request.param in R_SERIES:
        return np.array(r_function("example_series")(request.param)), R_SERIES[request.param]
    period, count, scale = MADE_UP[request.param]
    random = np.random.default_rng(period)
    season = np.resize(random.normal(0, 2, period), count)
    return scale * (60 + season + random.normal(size=count).cumsum()), period


def with_gaps(x):
    return np.where(np.random.default_rng(1).random(len(x)) < 0.1, np.nan, x)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"s_window": "periodic"},
        {"s_window": 7},
        {"s_window": 4, "s_degree": 1, "t_window": 8, "t_jump": 7, "s_jump": 3, "l_window": 2},
        {"s_window": 13, "t_degree": 0, "l_degree": 1, "l_jump": 5, "inner": 3, "outer": 2},
    ],
)
def test_stl(series, options, robust):
    x, period = series
    ours = pt.stl(x, period=period, robust=robust, **options).to_numpy().T.ravel()
    theirs = in_r("stl", x, period, robust=robust, **options)
    assert_allclose(ours, theirs, rtol=0, atol=1e-13 * x.mean())


@pytest.mark.parametrize("count", range(5, 40))
def test_robust_stl_on_each_short_length(count):
    x = np.random.default_rng(count).standard_t(2, count)
    ours = pt.stl(x, 7, period=2, robust=True).to_numpy().T.ravel()
    assert_allclose(ours, in_r("stl", x, 2, s_window=7, robust=True), rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_stl_with_any_settings(seed):
    random = np.random.default_rng(seed)
    period = int(random.integers(2, 8))
    x = random.standard_t(2, 2 * period + random.integers(1, 50))
    options = {"robust": bool(seed % 2)}
    for part in "stl":
        options[f"{part}_window"] = int(random.integers(2, 30))
        options[f"{part}_degree"] = int(random.integers(2))
        options[f"{part}_jump"] = int(random.choice([1, 2, 3, 7, 99]))
    ours = pt.stl(x, period=period, **options).to_numpy().T.ravel()
    assert_allclose(ours, in_r("stl", x, period, **options), rtol=0, atol=1e-11)


def test_box_cox_to_the_last_bit(series):
    x, period = series
    for values in (x, with_gaps(x), x - np.median(x)):
        assert pt.box_cox_lambda(values, period=period) == in_r("BoxCox.lambda", values, period)
        for lambda_ in ("auto", 0, 0.5, -1, 2, 0.37):
            theirs = in_r("BoxCox", values, period, **{"lambda": lambda_})
            assert_array_equal(pt.box_cox(values, lambda_, period), theirs)
    scaled = x / x.mean()
    for lambda_ in (0, 0.5, -0.9):
        theirs = in_r("InvBoxCox", scaled, 1, biasadj=True, fvar=0.3, **{"lambda": lambda_})
        assert_array_equal(pt.inverse_box_cox(scaled, lambda_, True, 0.3), theirs)


def test_lambda_by_likelihood(series):
    x, period = series[0] / series[0].mean(), series[1]
    theirs = in_r("BoxCox.lambda", x, period, method="loglik")
    assert pt.box_cox_lambda(x, "loglik", period=period) == theirs


def test_differences(series):
    x, period = series
    for values in (x, with_gaps(x), np.diff(x), x.cumsum()):
        for test in ("kpss", "adf", "pp"):
            for type in ("level", "trend"):
                theirs = in_r("ndiffs", values, period, test=test, type=type)
                assert pt.ndiffs(values, test=test, type=type) == theirs
        assert pt.nsdiffs(values, period, max_D=2) == in_r("nsdiffs", values, period, max_D=2)
        assert_allclose(seasonal_strength(values, period), in_r("seas.heuristic", values, period))
    for values in (x, np.diff(x)):
        assert pt.nsdiffs(values, period, test="ocsb") == in_r(
            "nsdiffs", values, period, test="ocsb"
        )


def test_correlations(series):
    x, period = series
    assert_allclose(pt.acf(x), in_r("acf", x, period, plot=False), atol=1e-13)
    assert_allclose(pt.pacf(x), in_r("pacf", x, period, plot=False), atol=1e-11)
    assert_allclose(pt.ccf(x, x[::-1] ** 2), r_function("cross_correlations")(x, x[::-1] ** 2))
    assert ar_order(x) == in_r("ar", x, period)
    for type in ("Ljung-Box", "Box-Pierce"):
        changes = with_gaps(np.diff(x))
        test = pt.ljung_box(changes, 5, 2, type)
        theirs = in_r("Box.test", changes, period, lag=5, fitdf=2, type=type)
        assert_allclose([test.statistic, test.pvalue], theirs, rtol=1e-10, atol=1e-15)


def test_interpolation(series):
    x, period = series
    never_observed = np.where(np.arange(len(x)) % period == 1, np.nan, x)
    for values in (with_gaps(x), never_observed):
        assert_allclose(na_interp(values, period), in_r("na.interp", values, period), rtol=1e-10)
        assert_array_equal(na_interp(values, 1), in_r("na.interp", values, 1))


def test_seasonal_indices(series):
    theirs = in_r("decompose", *series, type="multiplicative")
    assert_allclose(seasonal_indices(*series), theirs, rtol=1e-15)
