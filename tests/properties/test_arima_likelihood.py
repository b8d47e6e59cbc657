"""Both forms of ARIMA's likelihood against each other and against a dense calculation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz
from statsmodels.tsa.arima_process import arma_acovf

import parity as pt
from parity.kernels.arima.estimation import estimate
from parity.kernels.arima.layout import Orders, memory_of
from parity.models.arima.fitting import method_named

# Away from zero, where R's starting covariance loses its digits.
COEFFICIENTS = st.lists(st.floats(0.2, 0.45) | st.floats(-0.45, -0.2), max_size=2)
SEEDS = st.integers(0, 1000)


def objective(orders, coefficients, y, literal):
    method, data = method_named("ML", False)._replace(literal=literal), y[None].copy()
    values = np.array(coefficients, dtype=float)
    ones, memory = np.ones_like(values), memory_of(orders, data)
    return estimate(orders, method, data, 0 * ones, ones, values, memory)[1]


@given(
    COEFFICIENTS, COEFFICIENTS, COEFFICIENTS, COEFFICIENTS,
    st.integers(0, 3), st.integers(0, 1), st.integers(2, 7), st.sampled_from([15, 40, 300]), SEEDS,
)  # fmt: skip
def test_the_fast_likelihood_equals_the_kalman_filters(ar, ma, sar, sma, d, D, period, n, seed):
    y = 5000 + np.random.default_rng(seed).normal(size=n).cumsum()
    orders = Orders(len(ar), d, len(ma), len(sar), D, len(sma), period)
    fast, literal = (objective(orders, ar + ma + sar + sma, y, each) for each in (False, True))
    assert fast == pytest.approx(literal, abs=1e-6)


@given(COEFFICIENTS, COEFFICIENTS, st.sets(st.integers(0, 29), max_size=5), SEEDS)
def test_likelihood_and_forecasts_are_those_of_the_joint_normal(ar, ma, gaps, seed):
    y = np.random.default_rng(seed).normal(size=30)
    y[list(gaps)] = np.nan
    model = pt.ARIMA((len(ar), 0, len(ma)), include_mean=False, fixed=ar + ma)
    fit, seen = model.fit(y), np.flatnonzero(y == y)

    covariance = toeplitz(arma_acovf(np.r_[1, np.negative(ar)], np.r_[1, ma], 33))
    past, across = covariance[np.ix_(seen, seen)], covariance[30:, seen]
    weights = np.linalg.solve(past, y[seen])
    variance = y[seen] @ weights / len(seen)
    loglik = -0.5 * (len(seen) * (1 + np.log(2 * np.pi * variance)) + np.linalg.slogdet(past)[1])
    spread = covariance[30:, 30:] - across @ np.linalg.solve(past, across.T)

    forecast = fit.forecast(3, level=95)
    assert fit.loglik == pytest.approx(loglik, rel=1e-10)
    assert_allclose(forecast["mean"], across @ weights, atol=1e-10)
    margin = 1.959963984540054 * np.sqrt(variance * spread.diagonal())
    assert_allclose(forecast["hi95"] - forecast["mean"], margin, rtol=1e-10)


@given(st.floats(1.2, 3), st.floats(-3, -1.2), SEEDS)
def test_a_start_that_is_not_invertible_is_mirrored(first, second, seed):
    y = np.convolve(np.random.default_rng(seed).normal(size=61), [1, 0.5], "valid")
    inverse_roots = np.array([first, second])
    outside, inside = (
        pt.ARIMA((0, 0, 2), include_mean=False, method="ML", init=np.poly(roots)[1:]).fit(y)
        for roots in (inverse_roots, 1 / inverse_roots)
    )
    assert_allclose(outside.params, inside.params, atol=1e-6)
    assert (abs(outside.roots["ma"]) >= 1 - 1e-9).all()
