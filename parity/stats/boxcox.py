"""The Box-Cox transformation and the choice of its lambda, to R's last bit.

Box and Cox (1964), extended to negative values by Bickel and Doksum (1981); Guerrero (1993).
"""

import math

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.brent import minimise
from parity.kernels.elementary import exponential, logarithm, power
from parity.rcompat.summaries import column_means, mean, sd, standard_deviations

LOGLIK_GRID_STEP = 0.05


def box_cox(x: FloatArray, lambda_: float) -> FloatArray:
    """The transformed values. With a lambda below 0, a negative value becomes missing."""
    if lambda_ == 0:
        return logarithm(_flat(x)).reshape(x.shape)
    if lambda_ < 0:
        x = np.where(x < 0, np.nan, x)
    return (_signed_power(x, lambda_) - 1) / lambda_


def inverse_box_cox(
    x: FloatArray, lambda_: float, variance: FloatArray | float | None = None
) -> FloatArray:
    """The values on the original scale: medians, or means when their `variance` is given."""
    if lambda_ < 0:
        x = np.where(x > -1 / lambda_, np.nan, x)
    if lambda_ == 0:
        medians = exponential(_flat(x)).reshape(x.shape)
    else:
        medians = _signed_power(x * lambda_ + 1, 1 / lambda_)
    if variance is None:
        return medians
    with np.errstate(all="ignore"):
        return medians * (1 + 0.5 * variance * (1 - lambda_) / _power(medians, 2 * lambda_))


def guerrero_lambda(x: FloatArray, period: int, lower: float = -1, upper: float = 2) -> float:
    """The lambda that makes the spread most even from cycle to cycle: R's `BoxCox.lambda`.

    It is 1 for two cycles or fewer, and at least 0 unless all values are positive.
    """
    if len(x) <= 2 * period:
        return 1.0
    if (x <= 0).any():
        lower = max(lower, 0)
    size = max(period, 2)
    means, spreads = _block_summaries(x[len(x) % size :].reshape(-1, size))

    def unevenness(lambda_: float) -> float:
        ratios = spreads / power(means, 1 - lambda_)
        return float(np.divide(sd(ratios, na_rm=True), mean(ratios, na_rm=True)))

    with np.errstate(all="ignore"):
        return minimise(unevenness, float(min(lower, upper)), float(max(lower, upper)))


def likelihood_lambda(x: FloatArray, period: int, lower: float = -1, upper: float = 2) -> float:
    """The lambda, on a grid, under which a line plus a season fits positive `x` best."""
    if len(x) <= 2 * period:
        return 1.0
    times = np.flatnonzero(x == x)
    _, seasons = np.unique(times % period, return_inverse=True)

    def within_seasons(values: FloatArray) -> FloatArray:
        return values - (np.bincount(seasons, values) / np.bincount(seasons))[seasons]

    logs = np.log(x[times])
    logs -= logs.mean()  # a geometric mean of 1 makes the sums of squares comparable
    line = within_seasons(times.astype(np.float64))

    def misfit(lambda_: float) -> float:
        values = within_seasons(np.expm1(lambda_ * logs) / lambda_ if lambda_ else logs)
        residuals = values - line * (line @ values / (line @ line))
        return float(residuals @ residuals)

    steps = np.arange(math.floor((upper - lower) / LOGLIK_GRID_STEP + 1e-10) + 1)
    return float(min(np.minimum(lower + LOGLIK_GRID_STEP * steps, upper), key=misfit))


def _block_summaries(blocks: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and the standard deviation of each row's known values."""
    means, spreads = column_means(blocks.T), standard_deviations(blocks.T)
    for row in np.flatnonzero(np.isnan(means)):
        known = blocks[row][~np.isnan(blocks[row])]
        means[row], spreads[row] = column_means(known), standard_deviations(known)
    return means, spreads


def _signed_power(x: FloatArray, exponent: float) -> FloatArray:
    with np.errstate(invalid="ignore"):
        return np.sign(x) * _power(np.abs(x), exponent)


def _power(x: FloatArray, exponent: float) -> FloatArray:
    with np.errstate(all="ignore"):
        return power(_flat(x), float(exponent)).reshape(np.shape(x))


def _flat(x: FloatArray) -> FloatArray:
    return np.array(x, dtype=np.float64, order="C").reshape(-1)
