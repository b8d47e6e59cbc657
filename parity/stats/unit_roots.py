"""Unit-root tests, set up as R's `ndiffs` and `nsdiffs` call them.

Kwiatkowski, Phillips, Schmidt and Shin (1992); Dickey and Fuller (1979), with Fuller's (1976)
table; Phillips and Perron (1988), with MacKinnon's (1991) critical values; Osborn, Chui, Smith and
Birchenhall (1988). A p-value is interpolated in the table, so it lies between 0.01 and 0.1. It is
NaN where the test cannot be run.
"""

import math
from bisect import bisect_right

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.correlation import long_run_variance
from parity.stats.regression import LeastSquares, least_squares

# Each table has an entry without a trend, and one with.
KPSS_LEVELS = np.array([0.1, 0.05, 0.025, 0.01])
KPSS_CRITICAL = np.array([[0.347, 0.463, 0.574, 0.739], [0.119, 0.146, 0.176, 0.216]])

TAU_LEVELS = (0.01, 0.05, 0.1)
ADF_SIZES = (25, 50, 100, 250, 500)
ADF_CRITICAL = np.array(  # a row a level, a column a size
    [
        [
            [-3.75, -3.58, -3.51, -3.46, -3.44, -3.43],
            [-3.00, -2.93, -2.89, -2.88, -2.87, -2.86],
            [-2.63, -2.60, -2.58, -2.57, -2.57, -2.57],
        ],
        [
            [-4.38, -4.15, -4.04, -3.99, -3.98, -3.96],
            [-3.60, -3.50, -3.45, -3.43, -3.42, -3.41],
            [-3.24, -3.18, -3.15, -3.13, -3.13, -3.12],
        ],
    ]
)
PP_CRITICAL = np.array(  # a row a level: the terms in 1, 1/n and 1/n²
    [
        [[-3.4335, -5.999, -29.25], [-2.8621, -2.738, -8.36], [-2.5671, -1.438, -4.48]],
        [[-3.9638, -8.353, -47.44], [-3.4126, -4.039, -17.83], [-3.1279, -2.418, -7.58]],
    ]
)
OCSB_MOST_LAGS = 3


def kpss_pvalue(x: FloatArray, trend: bool) -> float:
    """Small when `x` is not stationary around a level, or around a line."""
    count = len(x)
    residuals = least_squares(_baseline(count, True), x).residuals if trend else x - x.sum() / count
    sums = residuals.cumsum()
    variance = long_run_variance(residuals, int(3 * math.sqrt(count) / 13))
    if not variance > 0:
        return math.nan
    statistic = sums @ sums / count**2 / variance
    return float(np.interp(statistic, KPSS_CRITICAL[int(trend)], KPSS_LEVELS))


def adf_pvalue(x: FloatArray, trend: bool) -> float:
    """Small when `x` has no unit root. One lagged difference is used."""
    changes = np.diff(x)
    if len(changes) < 2:
        return math.nan
    baseline = _baseline(len(changes) - 1, trend)
    columns = np.column_stack([baseline[:, 0], x[1:-1], baseline[:, 1:], changes[:-1]])
    critical = ADF_CRITICAL[int(trend), :, bisect_right(ADF_SIZES, len(changes))]
    return float(np.interp(least_squares(columns, changes[1:]).t_value(1), critical, TAU_LEVELS))


def pp_pvalue(x: FloatArray, trend: bool) -> float:
    """Small when `x` has no unit root, by the statistic Z-tau."""
    count = len(x) - 1
    baseline = _baseline(count, trend)
    fit = least_squares(np.column_stack([baseline[:, 0], x[:-1], baseline[:, 1:]]), np.diff(x))
    short_run = long_run_variance(fit.residuals, 0)
    long_run = long_run_variance(fit.residuals, int(4 * (count / 100) ** 0.25))
    spread = _spread_around_line(x[1:]) if trend else x[1:].var() / count
    if not (long_run > 0 and spread > 0):
        return math.nan
    bias = (long_run - short_run) / (2 * math.sqrt(long_run * spread))
    statistic = math.sqrt(short_run / long_run) * fit.t_value(1) - bias
    critical = PP_CRITICAL[int(trend)] @ [1, 1 / count, 1 / count**2]
    return float(np.interp(statistic, critical, TAU_LEVELS))


def _spread_around_line(x: FloatArray) -> float:
    """Phillips and Perron's M, which is the scaled sum of squares around a fitted line."""
    count = len(x)
    residuals = least_squares(_baseline(count, True), x).residuals
    return float((1 - count**-2.0) * (residuals @ residuals) / count**2)


def _baseline(count: int, trend: bool) -> FloatArray:
    return np.vander(np.arange(1.0, count + 1), 1 + trend, increasing=True)


def ocsb_finds_root(x: FloatArray, period: int) -> bool:
    """Whether a seasonal unit root survives the test at 5%. False where it cannot be run."""
    if len(x) < period + OCSB_MOST_LAGS + 3:  # a regression on one row, which R cannot set up
        return False
    fits = [_ocsb_fit(x, period, lags, OCSB_MOST_LAGS) for lags in range(1, OCSB_MOST_LAGS + 1)]
    criteria = [fit.aic() for fit in fits if fit is not None]
    if len(criteria) < len(fits):
        return False
    lags = int(np.argmin(criteria))  # R goes on with one lag fewer than the best
    fit = _ocsb_fit(x, period, lags, lags)
    if fit is None or math.isnan(fit.t_value(lags)):
        return False
    # The forecast package's curve through simulated critical values.
    shift = math.log(period) - 0.7656451
    critical = -0.2937411 * math.exp(-0.2850853 * shift - 0.05983644 * shift**2) - 1.652202
    return fit.t_value(lags + 1) > critical


def _ocsb_fit(x: FloatArray, period: int, lags: int, skipped: int) -> LeastSquares | None:
    """The double difference on its lags, and on each single difference filtered by them."""
    seasonal, plain = x - _lagged(x, period), x - _lagged(x, 1)
    both = seasonal - _lagged(seasonal, 1)
    target = np.where(np.arange(len(x)) > period + skipped, both, np.nan)
    filter_fit = _on_complete_rows(_lags(both, lags), target)
    if filter_fit is None:
        return None
    filtered = [each - _lags(each, lags) @ filter_fit.coefficients for each in (seasonal, plain)]
    columns = [_lags(both, lags), _lagged(filtered[0], 1), _lagged(filtered[1], period)]
    return _on_complete_rows(np.column_stack(columns), target)


def _on_complete_rows(columns: FloatArray, target: FloatArray) -> LeastSquares | None:
    complete = ~np.isnan(target + columns.sum(axis=1))
    return least_squares(columns[complete], target[complete]) if complete.any() else None


def _lags(x: FloatArray, count: int) -> FloatArray:
    return np.array([_lagged(x, lag) for lag in range(1, count + 1)]).reshape(count, len(x)).T


def _lagged(x: FloatArray, lag: int) -> FloatArray:
    return np.concatenate([np.full(lag, np.nan), x])[: len(x)]
