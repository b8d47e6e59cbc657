"""R's `optim`: BFGS and the Hessian, both by central differences, on scaled parameters."""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.arima.lanes import WIDTH, Lanes, each, lanes
from parity.kernels.arima.layout import Process
from parity.kernels.arima.noise import note_if_worst
from parity.kernels.arima.objective import CONDITIONAL, Sample, evaluate
from parity.kernels.bfgs import (
    CONVERGED,
    NEEDS_VALUE,
    START_NOT_FINITE,
    Search,
    begin,
    take_gradient,
    take_value,
    trial,
)
from parity.kernels.jit import inlined, step

DIFFERENCE_STEP = 1e-3
RELATIVE_TOLERANCE = 2.0**-26
MAX_ITERATIONS = 100
NOT_FINITE = START_NOT_FINITE  # R also stops at a gradient that is not finite


class Problem(NamedTuple):
    """The search moves `values[free]`, in units of `scales[free]`."""

    process: Process
    sample: Sample
    values: FloatArray
    scales: FloatArray
    free: IntArray


@step
def _evaluate_points(problem: Problem, kind: int) -> Lanes:
    coefficients = problem.process.coefficients
    for index in range(len(problem.values)):
        coefficients[index] = each(problem.values[index])
    for index in range(len(problem.free)):
        position = problem.free[index]
        coefficients[position] = problem.process.points[index] * problem.scales[position]
    return evaluate(problem.process, problem.sample, kind)


@step
def _stand_at_values(problem: Problem) -> None:
    for index in range(len(problem.free)):
        position = problem.free[index]
        problem.process.points[index] = each(problem.values[position] / problem.scales[position])


@step
def value_here(problem: Problem, kind: int) -> float:
    _stand_at_values(problem)
    return float(_evaluate_points(problem, kind)[0])


@step
def minimise(problem: Problem, search: Search, kind: int) -> int:
    """Move `values` to where BFGS stops, and return its status."""
    _stand_at_values(problem)
    for index in range(len(problem.free)):
        search.point[index] = problem.process.points[index][0]
    status = begin(search, -math.inf, RELATIVE_TOLERANCE, MAX_ITERATIONS)
    while status < CONVERGED:
        if status == NEEDS_VALUE:
            status = _backtrack(problem, search, kind)
        elif _fill_gradient(problem, search, kind):
            status = take_gradient(search)
            if kind != CONDITIONAL:
                note_if_worst(problem.process)
        else:
            return NOT_FINITE
    for index in range(len(problem.free)):
        position = problem.free[index]
        problem.values[position] = search.point[index] * problem.scales[position]
    return status


@step
def _backtrack(problem: Problem, search: Search, kind: int) -> int:
    """Give the search its value. Spare lanes try the shorter steps that it may ask for next."""
    points = problem.process.points
    for index in range(len(search.point)):
        second, third = trial(search, index, 1), trial(search, index, 2)
        points[index] = lanes(search.point[index], second, third, trial(search, index, 3))
    values = _evaluate_points(problem, kind)
    status = take_value(search, values[0])
    for lane in range(1, WIDTH):
        for index in range(len(search.point)):
            if status != NEEDS_VALUE or search.point[index] != points[index][lane]:
                return status
        status = take_value(search, values[lane])
    return status


@step
def _fill_gradient(problem: Problem, search: Search, kind: int) -> bool:
    """Two slopes a call. False if one is not finite."""
    points, count, total = problem.process.points, len(search.point), 0.0
    for first in range(0, count, 2):
        for index in range(count):
            points[index] = each(search.point[index])
        points[first] += lanes(DIFFERENCE_STEP, -DIFFERENCE_STEP, 0.0, 0.0)
        points[first + 1] += lanes(0.0, 0.0, DIFFERENCE_STEP, -DIFFERENCE_STEP)
        values = _evaluate_points(problem, kind)
        for pair in range(min(2, count - first)):
            slope = (values[2 * pair] - values[2 * pair + 1]) / (2 * DIFFERENCE_STEP)
            search.gradient[first + pair] = slope
            total += slope
    return math.isfinite(total)


@step
def hessian_here(problem: Problem, kind: int) -> FloatArray:
    """Differences of gradients. R scales a gradient's step, but not the step between them."""
    count = len(problem.free)
    centre, hessian = np.empty(count), np.empty((count, count))
    _stand_at_values(problem)
    for i in range(count):
        centre[i] = problem.process.points[i][0]
    for i in range(count):
        outer = problem.scales[problem.free[i]]
        stride = DIFFERENCE_STEP / outer
        above = centre[i] + stride
        below = above - 2 * stride
        for j in range(count):
            inner = problem.scales[problem.free[j]]
            if j < i and outer == inner == 1 and not problem.sample.literal:
                hessian[i, j] = hessian[j, i]
                continue
            change = _slope_change(problem, kind, centre, i, lanes(above, above, below, below), j)
            hessian[i, j] = change / (2 * stride * outer * inner)
            if j < i:
                hessian[i, j] = hessian[j, i] = 0.5 * (hessian[i, j] + hessian[j, i])
        centre[i] = below + stride  # as in R, which does not come back to the same bits
    return hessian


@inlined
def _slope_change(
    problem: Problem, kind: int, centre: FloatArray, moved: int, places: Lanes, along: int
) -> float:
    points = problem.process.points
    for index in range(len(centre)):
        points[index] = each(centre[index])
    points[moved] = places
    points[along] += lanes(1.0, -1.0, 1.0, -1.0) * DIFFERENCE_STEP
    values, width = _evaluate_points(problem, kind), 2 * DIFFERENCE_STEP
    return float((values[0] - values[1]) / width - (values[2] - values[3]) / width)
