"""Means that are rounded once, as R's are through its sums in `long double`.

The last bit of a start value reaches the weights through the width of the first simplex. There it
can decide whether R's root finder turns a point down: see `misjudges_roots`.
"""

import math

from parity.kernels.jit import inlined

Tally = tuple[float, float, float]  # a sum, what rounding took from it, and its number of terms

EMPTY = (0.0, 0.0, 0.0)
_SPLITTER = 2.0**27 + 1


@inlined
def add(tally: Tally, value: float) -> Tally:
    """Knuth's two-sum. A missing value is skipped."""
    if value != value:
        return tally
    total, lost, count = tally
    grown = total + value
    taken = grown - total
    return grown, lost + ((total - (grown - taken)) + (value - taken)), count + 1


@inlined
def mean_of(tally: Tally) -> float:
    total, lost, count = tally
    if count == 0:
        return math.nan
    rough = total / count
    # Each half of the quotient's digits has an exact product with the count.
    scaled = _SPLITTER * rough
    head = scaled - (scaled - rough)
    remainder = (total - head * count) - (rough - head) * count + lost
    return rough + remainder / count if remainder == remainder else rough
