"""Local regression on equally spaced points, as STL uses it (Cleveland et al. 1990, section 2.1).

Every sum runs from the first point to the last, and weights are normalised before they are used,
which keeps each bit of R's result. Such sums wait on their own last term, so several local fits
run side by side in vector lanes.
"""

from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.jit import inlined, kernel, step
from parity.kernels.vector_type import Vector
from parity.kernels.vectors import exceeds, filled, load, store, where

WIDTH = 4
# Scaled distances this near to 0 get full weight, and this near to 1 none.
NEAR = 0.001
FAR = 0.999
# A line is fitted only where the weighted points spread over this share of the series.
LEAST_SPREAD = 0.001

# The rows of a workspace, each with a column a lane. Those from NEIGHBOURS on alternate between a
# neighbour's weight and its value.
TIME, FIRST_TIME, REACH, FIT, NEIGHBOURS = range(5)


class Smoother(NamedTuple):
    window: int  # odd, and at least 3
    degree: int  # 0 or 1
    jump: int  # every jump-th point is fitted, and those between are interpolated


@kernel
def loess(values: FloatArray, weights: FloatArray, settings: tuple[int, int, int]) -> FloatArray:
    smoother, curve = Smoother(*settings), np.empty(len(values))
    smooth(values, weights, smoother, curve, workspace(smoother, len(values)))
    return curve


@inlined
def workspace(smoother: Smoother, count: int) -> FloatArray:
    return np.empty((NEIGHBOURS + 2 * min(smoother.window, count), WIDTH))


@step
def smooth(
    values: FloatArray,
    robustness: FloatArray,
    smoother: Smoother,
    curve: FloatArray,
    work: FloatArray,
) -> None:
    """Fill `curve`. If it is two longer than `values`, it also reaches one step past each end."""
    count, margin = len(values), (len(curve) - len(values)) // 2
    smoother = Smoother(smoother.window, smoother.degree, min(smoother.jump, count - 1))
    size, jumps = min(smoother.window, count), (count - 2) // smoother.jump + 1
    before = -margin
    for group in range(-margin, jumps + 1 + margin, WIDTH):
        for lane in range(WIDTH):
            at, first = _neighbourhood(group + lane, jumps, smoother, count)
            reach = max(at - first, first + size - 1 - at) + (smoother.window - size) // 2
            # Times count from 1, which decides how their mean is rounded.
            work[TIME, lane], work[FIRST_TIME, lane], work[REACH, lane] = at + 1, first + 1, reach
            for i in range(size):
                neighbour = np.uint64(first + i)  # unsigned, to skip the test for a negative index
                work[NEIGHBOURS + 2 * i, lane] = robustness[neighbour]
                work[NEIGHBOURS + 2 * i + 1, lane] = values[neighbour]
        _fit_lanes(work, size, smoother.degree, LEAST_SPREAD * (count - 1))
        for lane in range(min(WIDTH, jumps + 1 + margin - group)):
            at, fit = int(work[TIME, lane]) - 1, work[FIT, lane]
            # Where no neighbour has any weight, the value stands for itself.
            curve[margin + at] = values[at] if fit != fit and 0 <= at < count else fit
            _interpolate(curve, margin + before, margin + at)
            before = at
    if np.isnan(curve[0]):
        curve[0] = curve[1]
    if np.isnan(curve[-1]):
        curve[-1] = curve[-2]


@inlined
def _neighbourhood(number: int, jumps: int, smoother: Smoother, count: int) -> tuple[int, int]:
    """Where the fit of this number lies, and where its window starts."""
    centre = number * smoother.jump
    at = max(-1, min(centre, count if number > jumps else count - 1))
    if number == jumps and centre > at:
        # As in R, a last point that the jumps miss shares the neighbours of the one before it.
        centre -= smoother.jump
    return at, max(0, min(centre - smoother.window // 2, count - smoother.window))


@inlined
def _fit_lanes(work: FloatArray, size: int, degree: int, least_spread: float) -> None:
    """Fill the row FIT: a weighted mean, tilted into a least-squares line if the degree is 1."""
    time, first = load(work, TIME * WIDTH, WIDTH), load(work, FIRST_TIME * WIDTH, WIDTH)
    reach = load(work, REACH * WIDTH, WIDTH)
    total = centre = variance = slope = fit = filled(0.0, WIDTH)
    for i in range(size):
        weight = load(work, _weight_at(i), WIDTH) * _tricube(first + float(i) - time, reach)
        store(work, _weight_at(i), weight)
        total = total + weight
    total = where(exceeds(total, 0.0), total, np.nan)
    for i in range(size):
        weight = load(work, _weight_at(i), WIDTH) / total
        store(work, _weight_at(i), weight)
        centre = centre + weight * (first + float(i))
    if degree == 1:
        for i in range(size):
            offset = first + float(i) - centre
            variance = variance + load(work, _weight_at(i), WIDTH) * (offset * offset)
        is_spread = exceeds(variance, least_spread * least_spread)
        slope = where(is_spread, (time - centre) / where(is_spread, variance, 1.0), 0.0)
    for i in range(size):
        weight = load(work, _weight_at(i), WIDTH) * (slope * (first + float(i) - centre) + 1.0)
        fit = fit + weight * load(work, _weight_at(i) + WIDTH, WIDTH)
    store(work, FIT * WIDTH, fit)


@inlined
def _weight_at(neighbour: int) -> int:
    return (NEIGHBOURS + 2 * neighbour) * WIDTH


@inlined
def _tricube(offset: Vector, reach: Vector) -> Vector:
    distance = where(exceeds(offset, 0.0), offset, 0.0 - offset)
    share = distance / reach
    rest = 1.0 - share * share * share
    weight = where(exceeds(distance, NEAR * reach), rest * rest * rest, 1.0)
    return where(exceeds(distance, FAR * reach), 0.0, weight)


@inlined
def _interpolate(values: FloatArray, left: int, right: int) -> None:
    if right - left > 1:
        slope = (values[right] - values[left]) / (right - left)
        for i in range(1, right - left):
            values[left + i] = values[left] + slope * i
