"""How many differences make a series stationary, as R's `ndiffs` and `nsdiffs` decide it."""

import math

import numpy as np

from parity.arrays import FloatArray
from parity.stats.decomposition import has_two_cycles, mstl, strength
from parity.stats.unit_roots import adf_pvalue, kpss_pvalue, ocsb_finds_root, pp_pvalue

UNIT_ROOT_TESTS = {"kpss": kpss_pvalue, "adf": adf_pvalue, "pp": pp_pvalue}
SEASONAL_TESTS = ("seas", "ocsb")
ALPHA_RANGE = (0.01, 0.1)  # what the tests' tables cover
STRONG_SEASON = 0.64
ALL_EQUAL_TOLERANCE = 2.0**-26


def is_constant(x: FloatArray) -> bool:
    """R's `is.constant`: the values that differ from the first do so by rounding alone."""
    others = x[x != x[0]] if len(x) else x
    if not len(others):
        return True
    gap, size = np.abs(others - x[0]).sum() / len(others), np.abs(others).sum() / len(others)
    return bool((gap / size if size > ALL_EQUAL_TOLERANCE else gap) <= ALL_EQUAL_TOLERANCE)


def ndiffs(
    x: FloatArray, alpha: float = 0.05, test: str = "kpss", type: str = "level", max_d: int = 2
) -> int:
    """The first differences needed. As in R, missing values are dropped first."""
    x = x[~np.isnan(x)]
    alpha = min(max(alpha, ALPHA_RANGE[0]), ALPHA_RANGE[1])
    for taken in range(max_d + 1):
        # R tests after the last difference too, and steps back if that test is undefined. KPSS is
        # defined for any series that varies, so it is spared the work.
        if (taken == max_d and test == "kpss") or is_constant(x):
            return taken
        pvalue = UNIT_ROOT_TESTS[test](x, type == "trend")
        if math.isnan(pvalue):
            return max(taken - 1, 0)
        if pvalue >= alpha if test == "kpss" else pvalue <= alpha:
            return taken
        x = x[1:] - x[:-1]
    return max_d


def nsdiffs(x: FloatArray, period: int, test: str = "seas", max_D: int = 1) -> int:
    """The seasonal differences needed; none where the series is too short to tell."""
    for taken in range(max_D):
        if period < 2 or len(x) < 2 * period or is_constant(x):
            return taken
        if test == "seas":
            needed = seasonal_strength(x, period) > STRONG_SEASON
        else:
            needed = ocsb_finds_root(x, period)
        if not needed:
            return taken
        x = x[period:] - x[:-period]
    return max_D


def seasonal_strength(x: FloatArray, period: int) -> float:
    """From 0 to 1, by STL. NaN for a series that cannot be decomposed."""
    if not has_two_cycles(len(x), period) or np.count_nonzero(x == x) < 2:
        return math.nan
    parts = mstl(x, period)
    return strength(parts.seasonal, parts.remainder)
