"""One fit, through the same stages as R's `arima`, so that it stops where R does."""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.arima.covariance import carry_through_transform, invert
from parity.kernels.arima.lanes import each
from parity.kernels.arima.layout import Orders, Process, lay_out
from parity.kernels.arima.noise import start_is_noisy
from parity.kernels.arima.objective import (
    CONDITIONAL,
    EXACT,
    EXACT_TRANSFORMED,
    constrain_ar,
    sample_of,
)
from parity.kernels.arima.optimiser import NOT_FINITE, Problem, hessian_here, minimise, value_here
from parity.kernels.arima.polynomials import make_invertible, roots_exceed, unconstrain
from parity.kernels.bfgs import CONVERGED, OUT_OF_ITERATIONS, Search, minimum, new_search
from parity.kernels.jit import kernel, step

# Outcomes, beside the optimiser's CONVERGED, OUT_OF_ITERATIONS and NOT_FINITE.
NOT_STATIONARY = 5
SINGULAR = 6
ROOT_TOO_SMALL = 7

AR, MA = -1.0, 1.0  # the sign of the coefficients in their polynomial


class Method(NamedTuple):
    conditional: bool  # minimise the conditional sum of squares
    exact: bool  # then, or at once, maximise the likelihood
    transform: bool
    start_given: bool
    n_cond: int
    least_root: float  # a fit with a smaller root is rejected before its Hessian; 0 for none
    literal: bool  # use the Kalman filter throughout, and so round as R does


@kernel
def estimate(
    orders: Orders,
    method: Method,
    data: FloatArray,
    start: FloatArray,
    scales: FloatArray,
    values: FloatArray,
    memory: FloatArray,
) -> tuple[int, float, FloatArray, bool]:
    """Fill in the NaN of `values`.

    Returns the outcome, the objective, the inverse Hessian, and whether a literal run may differ.
    """
    process = lay_out(orders, data, memory)
    free = _missing_positions(values)
    sample = sample_of(process, data, method.n_cond, method.literal)
    problem, search = Problem(process, sample, values, scales, free), new_search(len(free))
    inverse = np.empty((len(free), len(free)))
    outcome, value = _fit(problem, search, method, start, inverse)
    is_fast = method.exact and not method.literal and len(free) > 0
    return outcome, value, inverse, is_fast and start_is_noisy(process)


@step
def _fit(
    problem: Problem, search: Search, method: Method, start: FloatArray, inverse: FloatArray
) -> tuple[int, float]:
    process, values, free = problem.process, problem.values, problem.free
    kind = (EXACT_TRANSFORMED if method.transform else EXACT) if method.exact else CONDITIONAL

    outcome = _find_start(problem, search, method, start)
    if outcome != CONVERGED:
        return outcome, math.nan
    if len(free):
        outcome = minimise(problem, search, kind)
        if outcome == NOT_FINITE:
            return outcome, math.nan
    mirrored = kind == EXACT_TRANSFORMED and _mirror_estimates(problem)
    value = value_here(problem, kind) if mirrored or not len(free) else minimum(search)

    _load_coefficients(process, values, kind)
    least = method.least_root
    if least and not (_roots_exceed(process, least, AR) and _roots_exceed(process, least, MA)):
        return ROOT_TOO_SMALL, value
    if not invert(hessian_here(problem, kind), inverse):
        return SINGULAR, value
    if kind == EXACT_TRANSFORMED:
        carry_through_transform(problem, inverse)
    _load_coefficients(process, values, kind)
    for index in range(len(values)):
        values[index] = process.coefficients[index][0]
    return outcome, value


@step
def _missing_positions(values: FloatArray) -> IntArray:
    positions, count = np.empty(len(values), np.int64), 0
    for index in range(len(values)):
        if values[index] != values[index]:
            positions[count] = index
            count += 1
    return positions[:count]


@step
def _load_coefficients(process: Process, values: FloatArray, kind: int) -> None:
    for index in range(len(values)):
        process.coefficients[index] = each(values[index])
    if kind == EXACT_TRANSFORMED:
        constrain_ar(process)


@step
def _find_start(problem: Problem, search: Search, method: Method, start: FloatArray) -> int:
    """Put the last search's start in `values`. As in R, it ignores what is fixed."""
    process, values, free = problem.process, problem.values, problem.free
    for position in free:
        values[position] = start[position]
    if not method.exact:
        return CONVERGED
    refined = method.conditional and problem.sample.complete
    outcome = minimise(problem, search, CONDITIONAL) if refined and len(free) else CONVERGED
    if outcome == NOT_FINITE:
        return outcome
    _load_coefficients(process, start, EXACT)
    if outcome != OUT_OF_ITERATIONS:
        for position in free:
            process.coefficients[position] = each(values[position])
    if not _roots_exceed(process, 1.0, AR):
        return NOT_STATIONARY
    if method.transform:
        # R frees a user's start twice when it goes straight to the likelihood.
        _free_start(process, 2 if method.start_given and not refined else 1)
    for position in free:
        values[position] = process.coefficients[position][0]
    return CONVERGED


@step
def _free_start(process: Process, times: int) -> None:
    p, _, q, P, _, Q, _ = process.orders
    first = process.coefficients
    for _ in range(times):
        unconstrain(first, p)
        unconstrain(first + (p + q), P)
    make_invertible(first + p, q, process.first_spare)
    make_invertible(first + (p + q + P), Q, process.first_spare)


@step
def _mirror_estimates(problem: Problem) -> bool:
    """Make each MA polynomial invertible unless part of it is fixed, and say if one changed."""
    p, _, q, P, _, Q, _ = problem.process.orders
    process, mirrored = problem.process, False
    _load_coefficients(process, problem.values, EXACT)
    for first, count in ((p, q), (p + q + P, Q)):
        free = 0
        for position in problem.free:
            free += first <= position < first + count
        if free == count:
            mirrored |= make_invertible(process.coefficients + first, count, process.first_spare)
    for position in problem.free:
        problem.values[position] = process.coefficients[position][0]
    return mirrored


@step
def _roots_exceed(process: Process, radius: float, sign: float) -> bool:
    """Whether the roots of the AR or the MA polynomial all do."""
    p, _, q, P, _, Q, period = process.orders
    first, spare = process.coefficients, process.first_spare
    plain, seasonal = (first, first + (p + q)) if sign == AR else (first + p, first + (p + q + P))
    return roots_exceed(radius, plain, p if sign == AR else q, sign, spare) and roots_exceed(
        radius ** float(period), seasonal, P if sign == AR else Q, sign, spare
    )
