"""Where the smoothing weights may lie (Hyndman, Akram and Archibald, 2008)."""

from typing import Any, TypeAlias

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.ets.jenkins_traub import ROWS, largest_root
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, MAX_PERIOD, PHI, Record
from parity.kernels.jit import inlined, step

LARGEST_PHI = 1 + 1e-8
LARGEST_ROOT = 1 + 1e-10
ROOT_DOUBT = 1e-12  # so near the limit, the error of R's root finder decides

# Where R's root finder errs by more than that margin; found by scanning alpha and gamma.
NEAR_DOUBLE_ROOT = 1e-3
ACCURATE_PERIODS = (2, 3, 6, 7, 8, 9, 10, 11, 12)
ACCURATE_FROM = 1e-4  # the lowest alpha and gamma for which they are

# What judging a seasonal model takes. A record's arrays cost no counting of references.
RootTest: TypeAlias = Any
_ROOT_TEST = np.dtype(
    (
        np.record,
        [
            ("polynomial", float, MAX_PERIOD + 2),
            ("work", complex, (ROWS, MAX_PERIOD + 2)),
            ("misjudges", np.bool_),
        ],
    ),
    align=True,
)


def root_test(period: int, lowest_weight: float) -> RootTest:
    tests = np.empty(1, _ROOT_TEST)
    tests["misjudges"] = misjudges_roots(period, lowest_weight)
    return tests[0]


@inlined
def is_allowed(record: Record, test: RootTest | None) -> bool:
    """Whether the weights meet their bounds, as R judges them."""
    alpha, beta = record.weights[ALPHA], record.weights[BETA]
    gamma, phi = record.weights[GAMMA], record.weights[PHI]
    if record.bounded:
        outside = record.free[BETA] & (beta > alpha) | record.free[GAMMA] & (gamma > 1 - alpha)
        for each in range(4):
            weight, low, high = record.weights[each], record.lower[each], record.upper[each]
            outside |= record.free[each] & ((weight < low) | (weight > high))
        if outside:
            return False
    if not record.admissible:
        return True
    if phi < 0.0 or phi > LARGEST_PHI:
        return False
    if test is not None and record.seasonal:
        return _is_stable_with_season(alpha, beta, gamma, phi, record.period, test)
    # R skips the remaining conditions when the user fixes a gamma that the model does not have.
    return bool(
        record.has_gamma
        or (
            1 - 1 / phi <= alpha <= 1 + 1 / phi
            and alpha * (phi - 1) <= beta <= (1 + phi) * (2 - alpha)
        )
    )


@inlined
def _is_stable_with_season(
    alpha: float, beta: float, gamma: float, phi: float, period: int, test: RootTest
) -> bool:
    """Whether old observations fade: no root of the characteristic polynomial is above 1."""
    m, inverse = float(period), 1 / phi
    if gamma < 0.0 or gamma < 1 - inverse - alpha or gamma > 1 + inverse - alpha:
        return False
    if alpha < 1 - inverse - gamma * (1 - m + phi + phi * m) / (2 * phi * m):
        return False
    if beta < -(1 - phi) * (gamma / m + alpha):
        return False
    room = 2 - alpha - gamma
    if phi <= 1.0:
        # With beta 0 the roots are phi and those without a trend, whose region is known.
        if beta == 0.0:
            stable = room >= 0.0 and gamma >= -m * alpha
            if stable and test.misjudges and phi == 1.0 and alpha + gamma / m < NEAR_DOUBLE_ROOT:
                return _is_stable_to_r(alpha, beta, gamma, phi, period, test)
            return stable
        # As beta grows from 0, no root can reach the unit circle before this bound. Most fits pass.
        if alpha > 0.0 and gamma > 0.0 and 0.0 < beta * m * m < 2 * room * (1 + phi):
            return True
    for radius in (LARGEST_ROOT - ROOT_DOUBT, LARGEST_ROOT + ROOT_DOUBT):
        _write_polynomial(alpha, beta, gamma, phi, period, test.polynomial)
        if _has_roots_within(radius, test.polynomial, period + 1):
            return radius < LARGEST_ROOT or _is_stable_to_r(alpha, beta, gamma, phi, period, test)
    return False


@step
def _is_stable_to_r(
    alpha: float, beta: float, gamma: float, phi: float, period: int, test: RootTest
) -> bool:
    _write_polynomial(alpha, beta, gamma, phi, period, test.polynomial)
    return largest_root(test.polynomial, period + 1, test.work) <= LARGEST_ROOT


@inlined
def _write_polynomial(
    alpha: float, beta: float, gamma: float, phi: float, period: int, coefficients: FloatArray
) -> None:
    """The characteristic polynomial of a seasonal model, from the constant up."""
    middle = alpha + beta - alpha * phi
    coefficients[0], coefficients[1] = phi * (1 - alpha - gamma), middle + gamma - 1
    for power in range(2, period):
        coefficients[power] = middle
    coefficients[period], coefficients[period + 1] = alpha + beta - phi, 1.0


def misjudges_roots(period: int, lowest_weight: float) -> bool:
    """Whether R's root finder can refuse an admissible model, within these bounds.

    Without a trend the polynomial has the root 1, and another beside it when alpha and gamma are
    small. R may then find 1 + 2e-10, and turn the point down. That steers the search on most
    quarterly series with a steady level, so we repeat R's root finding wherever it can happen.
    """
    return period not in ACCURATE_PERIODS or lowest_weight < ACCURATE_FROM


@inlined
def _has_roots_within(radius: float, coefficients: FloatArray, degree: int) -> bool:
    """The Schur-Cohn test. It overwrites the coefficients, which run from the constant up."""
    scale = 1.0
    for power in range(degree + 1):
        coefficients[power] *= scale
        scale *= radius
    for first in range(degree):
        reflection = coefficients[first] / coefficients[degree]
        if not abs(reflection) < 1.0:
            return False
        low, high = first, degree
        while low <= high:
            left, right = coefficients[low], coefficients[high]
            coefficients[low] = left - reflection * right
            coefficients[high] = right - reflection * left
            low, high = low + 1, high - 1
    return True
