"""Filling missing values as R's `na.interp` does."""

import numpy as np

from parity.arrays import BoolArray, FloatArray
from parity.errors import InputError
from parity.stats.decomposition import has_two_cycles, mstl
from parity.stats.regression import least_squares

MOST_HARMONICS = 5
HIGHEST_DEGREE = 6
# A seasonal fill that leaves the data's range by more than this share of it is not trusted.
OVERSHOOT = 0.5


def na_interp(x: FloatArray, period: int) -> FloatArray:
    """`x` with its gaps filled: along straight lines, around the season where there is one."""
    missing = np.isnan(x)
    if not missing.any():
        return x
    known = x[~missing]
    if len(known) < 2:
        raise InputError(
            f"Missing values cannot be interpolated from {len(known)} known value(s). "
            "At least 2 are needed."
        )
    if has_two_cycles(len(known), period):
        filled = _around_season(x, missing, int(period))
        margin = OVERSHOOT * (known.max() - known.min())
        if known.min() - margin <= filled.min() and filled.max() <= known.max() + margin:
            return filled
    return _along_lines(x, missing)


def _along_lines(x: FloatArray, missing: BoolArray) -> FloatArray:
    """Gaps at either end take the nearest value. `numpy.interp` would round unlike R."""
    known, gaps = np.flatnonzero(~missing), np.flatnonzero(missing)
    following = np.searchsorted(known, gaps)
    left, right = known[np.maximum(following - 1, 0)], known[np.minimum(following, len(known) - 1)]
    filled = x.copy()
    filled[gaps] = x[left] + (x[right] - x[left]) * ((gaps - left) / np.maximum(right - left, 1))
    return filled


def _around_season(x: FloatArray, missing: BoolArray, period: int) -> FloatArray:
    """Guess by regression, find the season by robust STL, and draw the lines without it."""
    columns = _season_and_trend(len(x), period)
    guess = columns @ least_squares(columns[~missing], x[~missing]).coefficients
    parts = mstl(np.where(missing, guess, x), period, robust=True)
    adjusted = _along_lines(parts.trend + parts.remainder, missing)
    return np.where(missing, adjusted + parts.seasonal, x)


def _season_and_trend(length: int, period: int) -> FloatArray:
    """A constant, a sine and a cosine for each harmonic, then polynomials in time."""
    harmonics = np.arange(1, min(period // 2, MOST_HARMONICS) + 1)
    angles = 2 * np.pi / period * (np.outer(np.arange(1, length + 1), harmonics) % period)
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(length, -1)
    waves[np.abs(waves) < 1e-12] = 0  # sin(pi) must be 0, or it would pass for a regressor
    degree = min(max(length // 10, 1), HIGHEST_DEGREE)
    powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, length), degree)
    return np.column_stack([powers[:, :1], waves, powers[:, 1:]])
