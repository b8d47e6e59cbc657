"""Where the smoothing weights may lie (Hyndman, Akram and Archibald, 2008)."""

from parity.arrays import FloatArray
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Record
from parity.kernels.jit import inlined

LARGEST_PHI = 1 + 1e-8
LARGEST_ROOT = 1 + 1e-10


@inlined
def is_allowed(record: Record, scratch: FloatArray | None) -> bool:
    """Whether the record's weights meet its bounds. With a season, `scratch` has period + 2 places."""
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
        # With beta 0 the roots are phi and those of the model without a trend, whose region is known.
        if beta == 0.0:
            return room >= 0.0 and gamma >= -m * alpha
        # As beta grows from 0, no root can reach the unit circle before this bound. Most fits pass.
        if alpha > 0.0 and gamma > 0.0 and 0.0 < beta * m * m < 2 * room * (1 + phi):
            return True
    middle, radius = alpha + beta - alpha * phi, 1.0
    for power in range(period + 2):
        coefficient = middle
        if power == 0:
            coefficient = phi * (1 - alpha - gamma)
        elif power == 1:
            coefficient = middle + gamma - 1
        elif power == period:
            coefficient = alpha + beta - phi
        elif power > period:
            coefficient = 1.0
        scratch[power] = coefficient * radius
        radius *= LARGEST_ROOT
    return _has_roots_inside_circle(scratch, period + 1)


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
