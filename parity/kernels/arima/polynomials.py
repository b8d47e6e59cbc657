"""The AR and MA polynomials: their products, their roots, and the map that keeps AR stationary.

The map is Jones's (1980): partial autocorrelations are the tanh of free parameters.
"""

import math

import numpy as np

from parity.kernels.arima.lanes import Lanes, Rows, each, tanh
from parity.kernels.arima.layout import Process
from parity.kernels.jit import inlined, step

ROOT_ITERATIONS = 200
ROOT_TOLERANCE = 1e-28  # of the squared steps; the iteration converges quadratically


@inlined
def raise_order(ar: Rows, order: int) -> None:
    """Durbin and Levinson's step: take in the partial autocorrelation that stands at `order`."""
    partial = ar[order]
    for low in range((order + 1) // 2):
        left, right = ar[low], ar[order - 1 - low]
        ar[low] = left - partial * right
        ar[order - 1 - low] = right - partial * left


@inlined
def fold(values: Rows, count: int, partial: Lanes, scale: Lanes) -> None:
    """Mix the values with their mirror image. With 1 / (1 - partial²), it undoes `raise_order`."""
    for low in range((count + 1) // 2):
        left, right = values[low], values[count - 1 - low]
        values[low] = (left + partial * right) * scale
        values[count - 1 - low] = (right + partial * left) * scale


@step
def to_partials(ar: Rows, count: int) -> None:
    for order in range(count - 1, 0, -1):
        fold(ar, order, ar[order], each(1.0))
        for index in range(order):
            ar[index] = ar[index] / (1.0 - ar[order] * ar[order])


@step
def constrain(ar: Rows, count: int) -> None:
    """Turn free parameters into stationary coefficients."""
    for order in range(count):
        ar[order] = tanh(ar[order])
        raise_order(ar, order)


@step
def unconstrain(ar: Rows, count: int) -> None:
    to_partials(ar, count)
    for order in range(count):
        partial = ar[order][0]
        ar[order] = each(math.atanh(partial) if abs(partial) < 1 else math.nan)


@step
def roots_exceed(radius: float, values: Rows, count: int, sign: float, spare: Rows) -> bool:
    """Schur and Cohn's test of 1 + sign·Σ values[i]·z^(i+1), in the first lane."""
    scale = -sign
    for index in range(count):
        scale *= radius
        spare[index] = values[index] * scale
    to_partials(spare, count)
    outside = True
    for index in range(count):
        outside &= abs(spare[index][0]) < 1
    return outside


@step
def make_invertible(ma: Rows, count: int, spare: Rows) -> bool:
    """Mirror the roots that lie inside the unit circle, and say whether there were any."""
    if roots_exceed(1.0, ma, count, 1.0, spare):
        return False
    while ma[count - 1][0] == 0:
        count -= 1
    if count == 1:
        ma[0] = 1.0 / ma[0]
        return True
    roots = np.empty(count, np.complex128)
    product = np.empty(count + 1, np.complex128)
    _find_inverse_roots(ma, roots)
    product[0] = 1
    for degree in range(count):
        root = roots[degree]
        if _squared(root) > 1:
            root = root * (1 / _squared(root))
        product[degree + 1] = 0
        for index in range(degree + 1, 0, -1):
            product[index] -= root * product[index - 1]
    for index in range(count):
        ma[index] = each(product[index + 1].real)
    return True


@inlined
def _squared(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag


@step
def _find_inverse_roots(ma: Rows, roots: np.typing.NDArray[np.complex128]) -> None:
    """Durand and Kerner's iteration, from points on a spiral."""
    for index in range(len(roots)):
        roots[index] = (roots[index - 1] if index else 1 + 0j) * (0.4 + 0.9j)
    for _ in range(ROOT_ITERATIONS):
        moved = 0.0
        for index in range(len(roots)):
            root, value, gaps = roots[index], 1 + 0j, 1 + 0j
            for other in range(len(roots)):
                value = value * root + ma[other][0]
                if other != index:
                    gaps *= root - roots[other]
            correction = value * gaps.conjugate() * (1 / _squared(gaps))
            roots[index] = root - correction
            moved += _squared(correction) / (1 + _squared(root))
        if moved < ROOT_TOLERANCE:
            return


@step
def multiply_out(process: Process) -> None:
    """Fill `ar` and `ma` from the coefficients."""
    p, _, q, P, _, Q, period = process.orders
    first = process.coefficients
    process.ma[0] = each(1.0)
    _multiply(first, p, first + (p + q), P, period, -1.0, process.ar)
    _multiply(first + p, q, first + (p + q + P), Q, period, 1.0, process.ma + 1)


@step
def _multiply(
    plain: Rows, count: int, seasonal: Rows, seasons: int, period: int, sign: float, product: Rows
) -> None:
    for index in range(count):
        product[index] = plain[index]
    for index in range(count, count + seasons * period):
        product[index] = each(0.0)
    for season in range(seasons):
        lag = (season + 1) * period
        product[lag - 1] += seasonal[season]
        for index in range(count):
            product[lag + index] += sign * plain[index] * seasonal[season]


@step
def divide_by_ar(process: Process, source: Rows, target: Rows, count: int) -> None:
    """The first terms of the power series `source` over the AR polynomial."""
    for term in range(count):
        total = source[term]
        for lag in range(min(term, process.ar_degree), 0, -1):
            total += process.ar[lag - 1] * target[term - lag]
        target[term] = total
