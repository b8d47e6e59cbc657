"""The inner loop of STL.

Cleveland, Cleveland, McRae and Terpenning (1990), "STL: a seasonal-trend decomposition procedure
based on loess", Journal of Official Statistics 6, section 2.2.
"""

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import kernel, step
from parity.kernels.loess import Smoother, smooth, workspace


@kernel
def refine(
    y: FloatArray,
    robustness: FloatArray,
    period: int,
    settings: tuple[int, ...],
    seasonal: FloatArray,
    trend: FloatArray,
) -> None:
    """One pass, which replaces `seasonal` and then `trend`.

    `settings` holds the seasonal, trend and low-pass smoothers end to end, because Python hands a
    plain tuple over many times faster than a named one.
    """
    for_seasons = Smoother(settings[0], settings[1], settings[2])
    for_trend = Smoother(settings[3], settings[4], settings[5])
    for_low_pass = Smoother(settings[6], settings[7], settings[8])
    count = len(y)
    rest = np.empty(count)

    for t in range(count):
        rest[t] = y[t] - trend[t]
    cycles = _smooth_each_season(rest, robustness, period, for_seasons)

    averaged = cycles
    for length in (period, period, 3):
        averaged = _moving_average(averaged, length)
    for t in range(count):
        rest[t] = 1.0  # the low-pass filter weighs all points alike
    smooth(averaged, rest, for_low_pass, seasonal, workspace(for_low_pass, count))

    for t in range(count):
        seasonal[t] = cycles[period + t] - seasonal[t]
        rest[t] = y[t] - seasonal[t]
    smooth(rest, robustness, for_trend, trend, workspace(for_trend, count))


@step
def _smooth_each_season(
    detrended: FloatArray,
    robustness: FloatArray,
    period: int,
    smoother: Smoother,
) -> FloatArray:
    """Smooth all Januaries, all Februaries and so on, and extend each by a cycle at both ends."""
    cycles = np.empty(len(detrended) + 2 * period)
    most = len(detrended) // period + 1
    values, weights, curve = np.empty(most), np.empty(most), np.empty(most + 2)
    work = workspace(smoother, most)
    for season in range(period):
        count = (len(detrended) - 1 - season) // period + 1
        for i in range(count):
            values[i] = detrended[season + i * period]
            weights[i] = robustness[season + i * period]
        smooth(values[:count], weights, smoother, curve[: count + 2], work)
        for i in range(count + 2):
            cycles[season + i * period] = curve[i]
    return cycles


@step
def _moving_average(values: FloatArray, length: int) -> FloatArray:
    averages = np.empty(len(values) - length + 1)
    total = 0.0
    for i in range(length):
        total += values[i]
    averages[0] = total / length
    for i in range(1, len(averages)):
        total = total - values[i - 1] + values[i + length - 1]
        averages[i] = total / length
    return averages
