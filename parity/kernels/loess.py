"""Local regression on equally spaced points, as STL uses it (Cleveland et al. 1990, section 2.1).

Every sum runs from the first point to the last, and weights are normalised before they are used,
which keeps each bit of R's result.
"""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import inlined, kernel, step

# Scaled distances this near to 0 get full weight, and this near to 1 none.
NEAR = 0.001
FAR = 0.999
# A line is fitted only where the weighted points spread over this share of the series.
LEAST_SPREAD = 0.001


class Smoother(NamedTuple):
    window: int  # odd, and at least 3
    degree: int  # 0 or 1
    jump: int  # every jump-th point is fitted, and those between are interpolated


@kernel
def loess(
    values: FloatArray, robustness: FloatArray, window: int, degree: int, jump: int
) -> FloatArray:
    smoothed = np.empty(len(values))
    smooth(values, robustness, Smoother(window, degree, jump), smoothed, np.empty(len(values)))
    return smoothed


@step
def smooth(
    values: FloatArray,
    robustness: FloatArray,
    smoother: Smoother,
    smoothed: FloatArray,
    scratch: FloatArray,
) -> None:
    """Fill `smoothed` with the loess curve. `scratch` is at least as long as `values`."""
    last, jump = len(values) - 1, smoother.jump
    for next_jump in range(0, last + jump, jump):
        at, before = min(next_jump, last), max(next_jump - jump, 0)
        # As in R, a last point that the jumps miss shares the neighbours of the one before it.
        centre = at if at == next_jump else before
        first = max(0, min(centre - smoother.window // 2, len(values) - smoother.window))
        smoothed[at] = local_fit(values, robustness, smoother, at, first, values[at], scratch)
        _interpolate(smoothed, before, at)


@step
def local_fit(
    values: FloatArray,
    robustness: FloatArray,
    smoother: Smoother,
    at: int,
    first: int,
    fallback: float,
    weights: FloatArray,
) -> float:
    """The fit at position `at` to the window that starts at `first`; `fallback` if none counts."""
    size = min(smoother.window, len(values))
    reach = float(max(at - first, first + size - 1 - at) + (smoother.window - size) // 2)
    nearby, nearby_robustness = values[first:], robustness[first:]
    for i in range(size):
        weights[i] = nearby_robustness[i] * _tricube(float(abs(first + i - at)), reach)
    total = 0.0
    for i in range(size):
        total += weights[i]
    if total <= 0:
        return fallback
    for i in range(size):
        weights[i] /= total
    if smoother.degree == 1:
        # Times count from 1, which decides how the centre is rounded.
        _tilt(weights, size, first + 1, at + 1, LEAST_SPREAD * (len(values) - 1))
    fit = 0.0
    for i in range(size):
        fit += weights[i] * nearby[i]
    return fit


@inlined
def _tricube(distance: float, reach: float) -> float:
    share = distance / reach
    rest = 1 - share * share * share
    if distance > FAR * reach:
        return 0.0
    return 1.0 if distance <= NEAR * reach else rest * rest * rest


@inlined
def _tilt(weights: FloatArray, size: int, first_time: int, time: int, least_spread: float) -> None:
    """Turn the weights of a mean into those of a least-squares line's value at `time`."""
    centre = variance = 0.0
    for i in range(size):
        centre += weights[i] * (first_time + i)
    for i in range(size):
        offset = first_time + i - centre
        variance += weights[i] * (offset * offset)
    if math.sqrt(variance) > least_spread:
        slope = (time - centre) / variance
        for i in range(size):
            weights[i] *= slope * (first_time + i - centre) + 1


@inlined
def _interpolate(values: FloatArray, left: int, right: int) -> None:
    if right - left > 1:
        slope = (values[right] - values[left]) / (right - left)
        for i in range(1, right - left):
            values[left + i] = values[left] + slope * i
