"""Finding the period of a series that has no calendar.

Each value is regressed on time and on the value before it, with and without a level for each season
of a candidate period. The earlier value absorbs wandering, so that a random walk shows no season.
"""

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.stats.differencing import is_constant

LEAST_CYCLES = 3
LONGEST_PERIOD = 1_500
RECENT = 10_000  # the observations looked at
FALSE_ALARM_RATE = 0.002  # shared among all candidates
# What each seasonal level must add to twice the log-likelihood. At AIC's 2, a multiple of the true
# period wins too often, and at BIC's log(n) a divisor does.
COST_OF_A_LEVEL = 3
ROUNDING = 1e-12


def detect_period(x: FloatArray) -> int:
    """The length of a pattern that repeats at least three times, or 1 if none stands out."""
    x = np.asarray(x[-RECENT:], dtype=np.float64)
    rows = _regression_rows(x)
    count = int(rows[0].sum())
    periods = np.arange(1, min((count + 1) // LEAST_CYCLES, LONGEST_PERIOD) + 1)
    if count < 3 * LEAST_CYCLES or is_constant(x[~np.isnan(x)]):
        return 1
    errors = np.maximum(_squared_errors(rows, periods), ROUNDING * (rows[3] @ rows[3]))

    from scipy.special import fdtrc

    added, freedom = periods[1:] - 1, count - periods[1:] - 2
    pvalues = fdtrc(added, freedom, (errors[0] / errors[1:] - 1).clip(0) * freedom / added)
    scores = count * np.log(errors[1:]) + COST_OF_A_LEVEL * added * count / freedom
    scores += COST_OF_A_LEVEL * np.log(periods[1:])  # longer periods have more chances to win
    stands_out = pvalues < FALSE_ALARM_RATE / len(added)
    return int(periods[1:][stands_out][scores[stands_out].argmin()]) if stands_out.any() else 1


def _regression_rows(x: FloatArray) -> FloatArray:
    """Rows of 1, time, the earlier value and the value: centred, and 0 where one is missing."""
    terms = np.array([np.arange(len(x))[1:], x[:-1], x[1:]])
    known = ~np.isnan(terms).any(axis=0)
    centres = terms[:, known].sum(axis=1, keepdims=True) / max(known.sum(), 1)
    return np.vstack([known, np.where(known, terms - centres, 0)])


def _squared_errors(rows: FloatArray, periods: IntArray) -> FloatArray:
    """Each period's residual sum of squares, from the cross products within its seasons."""
    length = rows.shape[1]
    padded = np.pad(rows, ((0, 0), (0, periods[-1])))
    products = np.tile(rows[1:] @ rows[1:].T, (len(periods), 1, 1))
    for within, period in zip(products, periods.tolist(), strict=True):
        sums = padded[:, : length + -length % period].reshape(len(rows), -1, period).sum(axis=1)
        within -= sums[1:] / np.maximum(sums[0], 1) @ sums[1:].T
    untimed = products - products[:, :, :1] * products[:, :1, :] / products[:, :1, :1]
    earlier, shared, own = untimed[:, 1, 1], untimed[:, 1, 2], untimed[:, 2, 2]
    # A negative coefficient would explain away a period of 2, so it is held at 0 or above.
    helps = (shared > 0) & (earlier > ROUNDING * (rows[2] @ rows[2]))
    errors: FloatArray = own - shared * np.divide(shared, earlier, 0 * own, where=helps)
    return errors
