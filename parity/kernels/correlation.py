"""Sums over lags: covariances, the Durbin-Levinson recursion, and the long-run variance."""

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import kernel


@kernel
def lagged_covariances(later: FloatArray, earlier: FloatArray, lags: int) -> FloatArray:
    """The mean of `later[t + lag] * earlier[t]` for lags 0 to `lags`, of centred series.

    As in R, the divisor is the count of complete pairs plus the lag: n, when nothing is missing.
    """
    covariances = np.empty(lags + 1)
    for lag in range(lags + 1):
        total, pairs = 0.0, 0
        for t in range(len(earlier) - lag):
            product = later[t + lag] * earlier[t]
            if product == product:
                total += product
                pairs += 1
        covariances[lag] = total / (pairs + lag) if pairs else np.nan
    return covariances


@kernel
def partial_correlations(correlations: FloatArray) -> FloatArray:
    """Lags 1 and up, from the autocorrelations at lags 0 and up (Durbin 1960)."""
    lags = len(correlations) - 1
    partial, coefficients, before = np.empty(lags), np.empty(lags), np.empty(lags)
    for order in range(lags):
        unexplained, variance = correlations[order + 1], 1.0
        for i in range(order):
            before[i] = coefficients[i]
            unexplained -= before[i] * correlations[order - i]
            variance -= before[i] * correlations[i + 1]
        partial[order] = coefficients[order] = unexplained / variance
        for i in range(order):
            coefficients[i] -= partial[order] * before[order - 1 - i]
    return partial


@kernel
def long_run_variance(residuals: FloatArray, lags: int) -> float:
    """The estimate of Newey and West (1987), with Bartlett's weights."""
    covariances = lagged_covariances(residuals, residuals, min(lags, len(residuals) - 1))
    variance = covariances[0]
    for lag in range(1, len(covariances)):
        variance += 2 * (1 - lag / (lags + 1)) * covariances[lag]
    return variance  # type: ignore[no-any-return]
