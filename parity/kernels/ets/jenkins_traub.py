"""The three-stage root finder of Jenkins and Traub (1972, CACM algorithm 419), to R's last bit.

Its error is what matters here: see `misjudges_roots`. So keep every operation in its order. The
calls of `complex` are for when the JIT is off: NumPy divides in another order than Python.

The rows of `work` are polynomials, from the highest power down. `degree` is that of P, which loses
one with each root found; H has one degree less, and tends to P without its nearest root.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.kernels.jit import step

Work: TypeAlias = NDArray[np.complex128]

ROWS = 5
P, H, P_QUOTIENT, H_QUOTIENT, H_SAVED = range(ROWS)

_EPSILON = 2.0**-52
_PRODUCT_ERROR = 2 * math.sqrt(2) * _EPSILON
_FIRST_DIRECTION = complex(math.sqrt(0.5), -math.sqrt(0.5))
_TURN = complex(-0.06975647374412530, 0.99756405025982424767)  # 94 degrees
_PASSES, _SHIFTS, _PLAIN_STEPS, _NEWTON_STEPS = 2, 9, 5, 10


@step
def largest_root(coefficients: FloatArray, degree: int, work: Work) -> float:
    """The largest modulus among the roots. Coefficients run up from a constant, not 0."""
    for power in range(degree + 1):
        work[P, power] = coefficients[degree - power]
    direction, largest = _FIRST_DIRECTION, 0.0
    while degree > 0:
        root = complex(-work[P, 1]) / complex(work[P, 0])
        if degree > 1:
            radius = _inner_radius(work, degree)
            for attempt in range(_PASSES * _SHIFTS):
                if attempt % _SHIFTS == 0:
                    _iterate_without_shift(work, degree)
                direction, steps = _TURN * direction, 10 * (attempt % _SHIFTS + 1)
                root = _iterate_at_fixed_shift(work, degree, radius * direction, steps)
                if root == root:
                    break
            else:
                break
            _copy(work, P_QUOTIENT, P, degree)
        modulus = _size(root)
        largest, degree = modulus if modulus > largest else largest, degree - 1
    return largest


@step
def _inner_radius(work: Work, degree: int) -> float:
    """Cauchy's lower bound on the roots' moduli, to two decimals. It overwrites H."""
    for power in range(degree):
        work[H, power] = abs(work[P, power])
    constant, linear = abs(work[P, degree]), work[H, degree - 1].real
    work[H, degree] = -constant
    radius = math.exp((math.log(constant) - math.log(work[H, 0].real)) / degree)
    if linear != 0.0 and constant / linear < radius:
        radius = constant / linear
    while _divide_out(work, H, H_QUOTIENT, degree, complex(radius * 0.1)).real > 0.0:
        radius *= 0.1
    change = radius
    while abs(change / radius) > 0.005:
        value = _divide_out(work, H, H_QUOTIENT, degree, complex(radius)).real
        change = value / _divide_out(work, H_QUOTIENT, H_SAVED, degree - 1, complex(radius)).real
        radius -= change
    return radius


@step
def _iterate_without_shift(work: Work, degree: int) -> None:
    """Stage one starts H at P's derivative, and brings out the small roots."""
    for power in range(degree):
        term, times = work[P, power], degree - power
        work[H, power] = complex(times * term.real / degree, times * term.imag / degree)
    for _ in range(_PLAIN_STEPS):
        vanishes = _size(work[H, degree - 1]) <= _EPSILON * 10 * _size(work[P, degree - 1])
        ratio = 0j if vanishes else complex(-work[P, degree]) / complex(work[H, degree - 1])
        _next_h(work, degree, ratio, H, P)


@step
def _iterate_at_fixed_shift(work: Work, degree: int, shift: complex, steps: int) -> complex:
    """Stage two, which hands over to stage three once its estimate has settled twice in a row."""
    value = _divide_out(work, P, P_QUOTIENT, degree, shift)
    correction, settled, may_leave = _correction(work, degree, shift, value), 0, True
    for count in range(1, steps + 1):
        _next_h(work, degree, correction, H_QUOTIENT, P_QUOTIENT)
        last, correction = correction, _correction(work, degree, shift, value)
        if correction == 0 or not may_leave or count == steps:
            continue
        settled = 0 if _size(correction - last) >= 0.5 * _size(shift + correction) else settled + 1
        if settled == 2:
            _copy(work, H, H_SAVED, degree)
            root = _iterate_at_moving_shift(work, degree, shift + correction)
            if root == root:
                return root
            _copy(work, H_SAVED, H, degree)
            value, may_leave = _divide_out(work, P, P_QUOTIENT, degree, shift), False
            correction = _correction(work, degree, shift, value)
    return _iterate_at_moving_shift(work, degree, shift + correction)


@step
def _iterate_at_moving_shift(work: Work, degree: int, shift: complex) -> complex:
    """Stage three: the root, once P's value there is within its rounding error; or NaN."""
    last_size, stride, has_stalled = math.inf, math.inf, False
    for _ in range(_NEWTON_STEPS):
        value = _divide_out(work, P, P_QUOTIENT, degree, shift)
        size, steps = _size(value), 1
        if size <= 20 * _rounding_error(work, degree, _size(shift), size):
            return shift
        if size >= last_size and stride < 0.05 and not has_stalled:
            # Likely a cluster of roots: step aside, and let one of them come to dominate.
            aside = math.sqrt(stride if stride > _EPSILON else _EPSILON)
            shift = shift * complex(1 + aside, aside)
            value = _divide_out(work, P, P_QUOTIENT, degree, shift)
            size, steps, has_stalled = math.inf, 1 + _PLAIN_STEPS, True
        elif size * 0.1 > last_size:
            break
        last_size, correction = size, _correction(work, degree, shift, value)
        for _ in range(steps):
            _next_h(work, degree, correction, H_QUOTIENT, P_QUOTIENT)
            correction = _correction(work, degree, shift, value)
        if correction != 0:
            stride, shift = abs(correction) / abs(shift), shift + correction
    return complex(math.nan)


@step
def _rounding_error(work: Work, degree: int, radius: float, size: float) -> float:
    """A bound on the error of the last evaluation of P."""
    error = _size(work[P_QUOTIENT, 0]) * _PRODUCT_ERROR / (_EPSILON + _PRODUCT_ERROR)
    for power in range(degree + 1):
        error = error * radius + _size(work[P_QUOTIENT, power])
    return float(error * (_EPSILON + _PRODUCT_ERROR) - size * _PRODUCT_ERROR)


@step
def _correction(work: Work, degree: int, shift: complex, value: complex) -> complex:
    """-P / H at the shift, or 0 where H vanishes."""
    divisor = _divide_out(work, H, H_QUOTIENT, degree - 1, shift)
    return 0j if _size(divisor) <= _EPSILON * 10 * _size(work[H, degree - 1]) else -value / divisor


@step
def _next_h(work: Work, degree: int, ratio: complex, of_h: int, of_p: int) -> None:
    for power in range(degree - 1, 0, -1):
        lower = work[of_h, power - 1]
        work[H, power] = ratio * lower + work[of_p, power] if ratio != 0 else lower
    work[H, 0] = work[of_p, 0] if ratio != 0 else 0j


@step
def _divide_out(work: Work, row: int, quotient: int, degree: int, at: complex) -> complex:
    """Horner's rule: the row's value `at` a point. The partial sums go to the row `quotient`."""
    value = 0j
    for power in range(degree + 1):
        value = value * at + complex(work[row, power])
        work[quotient, power] = value
    return complex(value)


@step
def _size(number: complex) -> float:
    """Quicker than `abs`, whose last bit is needed only where it enters a shift."""
    return math.sqrt(number.real * number.real + number.imag * number.imag)


@step
def _copy(work: Work, source: int, target: int, count: int) -> None:
    for power in range(count):
        work[target, power] = work[source, power]
