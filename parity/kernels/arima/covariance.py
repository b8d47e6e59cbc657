"""The covariance of the estimates, from the objective's Hessian."""

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.arima.lanes import each, lanes
from parity.kernels.arima.objective import constrain_ar
from parity.kernels.arima.optimiser import DIFFERENCE_STEP, Problem
from parity.kernels.jit import step

EPSILON = 2.0**-52


@step
def invert(matrix: FloatArray, inverse: FloatArray) -> bool:
    """Gauss-Jordan elimination, which uses `matrix` up. False where R's `solve` refuses."""
    size, norm = len(matrix), _norm(matrix)
    for i in range(size):
        for j in range(size):
            inverse[i, j] = 1.0 if i == j else 0.0
    for pivot in range(size):
        best = pivot
        for row in range(pivot + 1, size):
            if abs(matrix[row, pivot]) > abs(matrix[best, pivot]):
                best = row
        divisor = matrix[best, pivot]
        for j in range(size):
            matrix[best, j], matrix[pivot, j] = matrix[pivot, j], matrix[best, j] / divisor
            inverse[best, j], inverse[pivot, j] = inverse[pivot, j], inverse[best, j] / divisor
        for row in range(size):
            share = 0.0 if row == pivot else matrix[row, pivot]
            for j in range(size):
                matrix[row, j] -= share * matrix[pivot, j]
                inverse[row, j] -= share * inverse[pivot, j]
    return norm * _norm(inverse) <= 1 / EPSILON


@step
def _norm(matrix: FloatArray) -> float:
    """The largest absolute column sum; NaN if any is."""
    largest = 0.0
    for j in range(len(matrix)):
        total = 0.0
        for i in range(len(matrix)):
            total += abs(matrix[i, j])
        if total > largest or total != total:
            largest = total
    return largest


@step
def carry_through_transform(problem: Problem, covariance: FloatArray) -> None:
    """From free parameters to AR coefficients, by the delta method with R's forward differences."""
    count, slopes = len(problem.free), _transform_slopes(problem)
    half = np.empty((count, count))
    _multiply_transposed(covariance, slopes, half)
    _multiply_transposed(half, slopes, covariance)


@step
def _transform_slopes(problem: Problem) -> FloatArray:
    p, _, q, P, _, _, _ = problem.process.orders
    coefficients, count = problem.process.coefficients, len(problem.free)
    slopes = np.empty((count, count))
    for i in range(count):
        position = problem.free[i]
        is_ar = position < p or p + q <= position < p + q + P
        if is_ar:
            for index in range(len(problem.values)):
                coefficients[index] = each(problem.values[index])
            coefficients[position] += lanes(0.0, DIFFERENCE_STEP, 0.0, 0.0)
            constrain_ar(problem.process)
        for j in range(count):
            moved = coefficients[problem.free[j]]
            slopes[i, j] = (moved[1] - moved[0]) / DIFFERENCE_STEP if is_ar else 1.0 * (i == j)
    return slopes


@step
def _multiply_transposed(left: FloatArray, right: FloatArray, product: FloatArray) -> None:
    for i in range(len(left)):
        for j in range(len(left)):
            total = 0.0
            for k in range(len(left)):
                total += left[k, i] * right[k, j]
            product[i, j] = total
