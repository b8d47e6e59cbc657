"""Correlation across time, as R's `acf`, `pacf`, `ccf` and `ar` compute it.

Pairs with a missing value are skipped, which is R's `na.action = na.pass`.
"""

import math
from statistics import NormalDist

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.correlation import lagged_covariances, partial_correlations

MOST_LAGS = 20_000


def default_lags(length: int, series: int = 1) -> int:
    """R's default `lag.max`."""
    return max(min(math.floor(10 * (math.log10(length) - math.log10(series))), length - 1), 0)


def noise_bound(count: int) -> float:
    """The size that 95% of the autocorrelations of `count` independent values stay below."""
    return NormalDist().inv_cdf(0.975) / math.sqrt(count)


def acf(x: FloatArray, lags: int) -> FloatArray:
    """The autocorrelations at lags 0 to `lags`. NaN for a constant series."""
    centred = _centred(x)
    covariances = lagged_covariances(centred, centred, lags)
    return _as_correlations(covariances, covariances[0], covariances[0])


def pacf(x: FloatArray, lags: int) -> FloatArray:
    """The partial autocorrelations at lags 1 to `lags`."""
    # R centres twice, which shows in a series that is constant but for rounding.
    return partial_correlations(acf(_centred(x), lags))


def ccf(x: FloatArray, y: FloatArray, lags: int) -> FloatArray:
    """The correlations of `x[t + lag]` with `y[t]`, at lags `-lags` to `lags`."""
    x, y = _centred(x), _centred(y)
    x_leads, y_leads = lagged_covariances(y, x, lags), lagged_covariances(x, y, lags)
    variances = lagged_covariances(x, x, 0)[0], lagged_covariances(y, y, 0)[0]
    return _as_correlations(np.concatenate([x_leads[:0:-1], y_leads]), *variances)


def ar_order(x: FloatArray) -> int:
    """The order that R's `ar` chooses: Yule-Walker fits, compared by AIC. 0 for a constant."""
    count = int(np.count_nonzero(x == x))
    if count < 2:
        return 0
    partial = pacf(x, default_lags(count))
    with np.errstate(all="ignore"):
        changes = count * np.log(1 - partial * partial) + 2
    return int(np.nanargmin(np.concatenate([[0], changes.cumsum()])))


def portmanteau(
    correlations: FloatArray, count: int, fitdf: int = 0, ljung: bool = True
) -> tuple[float, float]:
    """The statistic and p-value of Ljung and Box (1978), or of Box and Pierce (1970).

    `correlations` start at lag 1, and come from `count` observations.
    """
    from scipy.special import chdtrc

    lags = np.arange(1, len(correlations) + 1)
    weights = (count + 2) / (count - lags) if ljung else 1
    statistic = count * float((weights * correlations**2).sum())
    return statistic, float(chdtrc(len(lags) - fitdf, statistic))


def _centred(x: FloatArray) -> FloatArray:
    # Long double, as in R, so that a constant series centres to exactly zero.
    known = x[x == x]
    return x - float(known.sum(dtype=np.longdouble) / max(len(known), 1))


def _as_correlations(covariances: FloatArray, x_variance: float, y_variance: float) -> FloatArray:
    scale = math.sqrt(x_variance) * math.sqrt(y_variance)
    if not scale > 0:
        return np.full(len(covariances), np.nan)
    return np.minimum(np.maximum(covariances / scale, -1), 1)
