"""Forecast means and variances (Hyndman, Koehler, Ord and Snyder, chapter 6), as R has them.

Each kernel takes records at their origins, and fills arrays of origins x steps.
"""

from parity.arrays import FloatArray
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Records
from parity.kernels.jit import inlined, kernel

Square = tuple[float, float, float, float]  # a 2 x 2 matrix, row by row

_LEVEL, _TREND, _SEASONS = range(3)  # places in the state's covariance matrix


@kernel
def linear_moments(
    records: Records, sigma2: FloatArray, mean: FloatArray, variance: FloatArray, cov: FloatArray
) -> None:
    """Models whose trend and season are additive. `cov` is room for the state's covariance."""
    for row in range(len(records)):
        record = records[row]
        level, trend, phi, period = record.level, record.trend, record.weights[PHI], record.period
        size = _SEASONS + period
        # Additive errors scale the variance at the end, so that an infinite one stays infinite.
        unit = 1.0 if record.relative else sigma2[row]
        for i in range(size):
            for j in range(size):
                cov[i, j] = 0.0
        for ahead in range(mean.shape[1]):
            trend *= phi
            level += trend
            for i in range(size):
                cov[_TREND, i] *= phi
                cov[_LEVEL, i] += cov[_TREND, i]
            for i in range(size):
                cov[i, _TREND] *= phi
                cov[i, _LEVEL] += cov[i, _TREND]

            slot = (record.seen + ahead) % period
            centre, season = level + record.seasons[slot], _SEASONS + slot
            spread = cov[_LEVEL, _LEVEL] + 2 * cov[_LEVEL, season] + cov[season, season]
            shock = sigma2[row] * (centre * centre + spread) if record.relative else 1.0
            mean[row, ahead], variance[row, ahead] = centre, unit * (spread + shock)

            # Without a trend, R credits the shock to the season before, and so one step early.
            shaken = season if record.trended else _SEASONS + (slot + period - 1) % period
            places = (_LEVEL, _TREND, shaken)
            for i in range(3):
                for j in range(3):
                    cov[places[i], places[j]] += shock * record.weights[i] * record.weights[j]


@kernel
def scaled_moments(
    records: Records, sigma2: FloatArray, mean: FloatArray, variance: FloatArray
) -> None:
    """Models with multiplicative errors and season, and no multiplicative trend.

    The product of (level, trend) with one season's factor evolves apart from the other seasons'. So
    each season carries a mean of two numbers and a 2 x 2 covariance through the steps.
    """
    for row in range(len(records)):
        record, noise = records[row], sigma2[row]
        alpha, beta = record.weights[ALPHA], record.weights[BETA]
        # R's transition damps the trend after it is added to the level, not before.
        moves, gains = (1.0, 1.0, 0.0, record.weights[PHI]), (alpha, alpha, beta, beta)
        for first in range(min(record.period, mean.shape[1])):
            factor = record.seasons[(record.seen + first) % record.period]
            level, trend, cov = record.level * factor, record.trend * factor, (0.0, 0.0, 0.0, 0.0)
            for ahead in range(mean.shape[1]):
                centre, gamma = level + trend, 0.0
                if ahead % record.period == first:
                    gamma, spread = record.weights[GAMMA], cov[0] + cov[1] + cov[2] + cov[3]
                    mean[row, ahead] = centre
                    variance[row, ahead] = (1 + noise) * spread + noise * centre * centre
                outer = (level * level, level * trend, level * trend, trend * trend)
                cov = _next_covariance(cov, outer, moves, gains, gamma, noise)
                level = centre + noise * gamma * alpha * centre
                trend = moves[3] * trend + noise * gamma * beta * centre


@inlined
def _next_covariance(
    cov: Square, outer: Square, moves: Square, gains: Square, gamma: float, noise: float
) -> Square:
    """One step, for the state x -> (moves + e * gains) x * (1 + e * gamma), with e normal."""
    linear = _plus(gains, gamma, moves)
    total = _plus(
        _sandwich(moves, cov, moves), noise, _sandwich(linear, _plus(cov, 1.0, outer), linear)
    )
    both = noise * gamma
    total = _plus(
        total, both, _plus(_sandwich(moves, cov, gains), 1.0, _sandwich(gains, cov, moves))
    )
    return _plus(total, 3 * both * both, _sandwich(gains, _plus(cov, 2 / 3, outer), gains))


@inlined
def _plus(a: Square, times: float, b: Square) -> Square:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2], a[3] + times * b[3]


@inlined
def _sandwich(left: Square, middle: Square, right: Square) -> Square:
    """left @ middle @ right.T"""
    a, b = left[0] * middle[0] + left[1] * middle[2], left[0] * middle[1] + left[1] * middle[3]
    c, d = left[2] * middle[0] + left[3] * middle[2], left[2] * middle[1] + left[3] * middle[3]
    return (
        a * right[0] + b * right[1],
        a * right[2] + b * right[3],
        c * right[0] + d * right[1],
        c * right[2] + d * right[3],
    )
