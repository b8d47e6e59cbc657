"""R's `optim`: BFGS and the Hessian, both by central differences, on scaled parameters."""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.arima.lanes import WIDTH, Lanes, each, lanes
from parity.kernels.arima.layout import Process
from parity.kernels.arima.objective import Sample, evaluate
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
from parity.kernels.jit import step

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
    points, count = problem.process.points, len(problem.free)
    hessian = np.empty((count, count))
    for i in range(count):
        for j in range(count):
            outer, inner = problem.scales[problem.free[i]], problem.scales[problem.free[j]]
            if j < i and outer == inner == 1:
                hessian[i, j] = hessian[j, i]
                continue
            _stand_at_values(problem)
            points[i] += lanes(1.0, 1.0, -1.0, -1.0) * (DIFFERENCE_STEP / outer)
            points[j] += lanes(1.0, -1.0, 1.0, -1.0) * DIFFERENCE_STEP
            values = _evaluate_points(problem, kind)
            change = (values[0] - values[1]) - (values[2] - values[3])
            hessian[i, j] = change / (4 * DIFFERENCE_STEP * DIFFERENCE_STEP * inner)
            if j < i:
                hessian[i, j] = hessian[j, i] = 0.5 * (hessian[i, j] + hessian[j, i])
    return hessian
