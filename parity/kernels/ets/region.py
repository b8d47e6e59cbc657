"""Where the smoothing weights may lie (Hyndman, Akram and Archibald, 2008)."""

from parity.arrays import FloatArray
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Record
from parity.kernels.jit import inlined

LARGEST_PHI = 1 + 1e-8
LARGEST_ROOT = 1 + 1e-10

# Where R's root finder errs by more than that margin; found by scanning alpha and gamma.
NEAR_DOUBLE_ROOT = 1e-3
ACCURATE_PERIODS = (2, 3, 6, 7, 8, 9, 10, 11, 12)
ACCURATE_FROM = 1e-4  # the lowest alpha and gamma for which they are


@inlined
def is_allowed(record: Record, scratch: FloatArray | None) -> bool:
    """Whether the weights meet their bounds. With a season, `scratch` has period + 2 places."""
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
    if scratch is not None and record.seasonal:
        return _is_stable_with_season(alpha, beta, gamma, phi, record.period, scratch)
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
    alpha: float, beta: float, gamma: float, phi: float, period: int, scratch: FloatArray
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
            return room >= 0.0 and gamma >= -m * alpha
        # As beta grows from 0, no root can reach the unit circle before this bound. Most fits pass.
        if alpha > 0.0 and gamma > 0.0 and 0.0 < beta * m * m < 2 * room * (1 + phi):
            return True
    write_polynomial(alpha, beta, gamma, phi, period, scratch)
    radius = 1.0
    for power in range(period + 2):
        scratch[power] *= radius
        radius *= LARGEST_ROOT
    return _has_roots_inside_circle(scratch, period + 1)


@inlined
def write_polynomial(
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
    return period > 1 and (period not in ACCURATE_PERIODS or lowest_weight < ACCURATE_FROM)


@inlined
def is_near_double_root(record: Record) -> bool:
    alpha, gamma = record.weights[ALPHA], record.weights[GAMMA]
    is_plain = record.weights[BETA] == 0.0 and record.weights[PHI] == 1.0
    is_checked = record.seasonal and record.admissible
    return bool(is_checked and is_plain and alpha + gamma / record.period < NEAR_DOUBLE_ROOT)


@inlined
def _has_roots_inside_circle(coefficients: FloatArray, degree: int) -> bool:
    """The Schur-Cohn test. It overwrites the coefficients, which run from the constant up."""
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
