"""STL's robustness weights (Cleveland et al. 1990, section 2.4), with R's inexact median.

R finds the two middle residuals by a partial quicksort (Chambers 1971, algorithm 410), but only
ever follows one side of a split. When a split falls between the two, one of them is left as
whichever value happens to lie there. So for an even count the scale is at times not the median,
and an exact median misses R's components by several percent. The same splits are made here.
"""

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import inlined, kernel, step
from parity.kernels.loess import FAR, NEAR

# A part this short is sorted outright, unless it starts the array.
SHORT_PART = 11


@kernel
def weigh_residuals(
    y: FloatArray, seasonal: FloatArray, trend: FloatArray, weights: FloatArray
) -> None:
    """Fill `weights` with the bisquare of each residual over six times their median size."""
    for t in range(len(y)):
        weights[t] = abs(y[t] - (trend[t] + seasonal[t]))
    scale = 3 * _sum_of_middle_pair(weights)
    for t in range(len(y)):
        size = abs(y[t] - (trend[t] + seasonal[t]))
        if size <= NEAR * scale:
            weights[t] = 1.0
        elif size <= FAR * scale:
            share = size / scale
            weights[t] = (1 - share * share) * (1 - share * share)
        else:
            weights[t] = 0.0


@step
def _sum_of_middle_pair(values: FloatArray) -> float:
    below, above = (len(values) - 1) // 2, len(values) // 2
    first, last = int(np.int64(0)), len(values) - 1  # a literal 0 would compile each helper twice
    while first < last:
        if first > 0 and last - first < SHORT_PART:
            _sort(values, first, last)
            break
        left_last, right_first = _split(values, first, last)
        left_is_shorter = left_last - first <= last - right_first
        if below <= left_last if left_is_shorter else above < right_first:
            last = left_last
        else:
            first = right_first
    return float(values[above] + values[below])


@inlined
def _split(values: FloatArray, first: int, last: int) -> tuple[int, int]:
    """Hoare's partition around the median of three: where the left ends and the right starts."""
    middle = (first + last) // 2
    _order(values, first, middle)
    _order(values, middle, last)
    _order(values, first, middle)
    pivot, rising, falling = values[middle], first, last
    while True:
        rising, falling = rising + 1, falling - 1
        while values[falling] > pivot:
            falling -= 1
        while values[rising] < pivot:
            rising += 1
        if rising > falling:
            return falling, rising
        values[rising], values[falling] = values[falling], values[rising]


@inlined
def _sort(values: FloatArray, first: int, last: int) -> None:
    for end in range(first + 1, last + 1):
        for i in range(end, first, -1):
            _order(values, i - 1, i)


@inlined
def _order(values: FloatArray, left: int, right: int) -> None:
    if values[left] > values[right]:
        values[left], values[right] = values[right], values[left]
