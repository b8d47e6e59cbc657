"""L-BFGS-B (Byrd, Lu, Nocedal and Zhu, 1995) for a few weights between 0 and 1, as R's `optim`.

SciPy has the 2011 revision, which projects where this backtracks, and so stops up to 1e-5 away from
R. With three variables at most, the limited-memory matrix is simply formed in full.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, FloatArray
from parity.models.ets.line_search import Probe, search_line

Losses = Callable[[FloatArray], FloatArray]  # takes points as rows

DIFFERENCE = 1e-3  # of the central differences
MEMORY = 5
MAX_ITERATIONS = 100
EPSILON = 2.0**-52
TOLERANCE = 1e7 * EPSILON


class _Point(NamedTuple):
    at: FloatArray
    loss: float
    gradient: FloatArray


def minimise_in_unit_box(losses: Losses, start: FloatArray) -> FloatArray | None:
    """The weights at which the search stops, or None if it runs out of iterations."""
    here, iterations, was_cornered = _evaluate(losses, start), 0, False
    pairs: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=MEMORY)
    while (np.clip(here.gradient, here.at - 1, here.at) != 0).any():
        target, cornered = _target(here, pairs)
        if was_cornered and not cornered:
            # A step with every weight at a bound leaves R's factors stale, and it starts afresh.
            pairs.clear()
            target, cornered = _target(here, pairs)
        was_cornered = cornered and bool(pairs)
        found = _descend(losses, here, target, may_overshoot=iterations > 0)
        if found is None:
            if not pairs:
                break
            pairs.clear()
            continue
        last, here, iterations = here, found, iterations + 1
        if iterations > MAX_ITERATIONS:
            return None
        if last.loss - here.loss <= TOLERANCE * max(abs(last.loss), abs(here.loss), 1.0):
            break
        move, change = here.at - last.at, here.gradient - last.gradient
        if move @ change > -EPSILON * (move @ last.gradient):
            pairs.append((move, change))
    return here.at


def _evaluate(losses: Losses, at: FloatArray) -> _Point:
    size = len(at)
    nudges = DIFFERENCE * np.eye(size)
    found = losses(np.concatenate([[at], np.minimum(at + nudges, 1), np.maximum(at - nudges, 0)]))
    widths = np.minimum(DIFFERENCE, 1 - at) + np.minimum(DIFFERENCE, at)
    return _Point(at, found[0], (found[1 : size + 1] - found[size + 1 :]) / widths)


def _descend(
    losses: Losses, here: _Point, target: FloatArray, may_overshoot: bool
) -> _Point | None:
    direction, tried = target - here.at, []

    def probe_at(step: float) -> Probe:
        tried.append(_evaluate(losses, target if step == 1 else step * direction + here.at))
        return Probe(step, tried[-1].loss, tried[-1].gradient.dot(direction))

    origin = Probe(0.0, here.loss, here.gradient.dot(direction))
    longest = _room(here.at, direction).min() if may_overshoot else 1.0
    return tried[-1] if origin.slope < 0 and search_line(probe_at, origin, longest) else None


def _target(here: _Point, pairs: deque[tuple[FloatArray, FloatArray]]) -> tuple[FloatArray, bool]:
    """The model's minimum over the weights left free, cut at a bound; and whether none was free."""
    curvature = np.eye(len(here.at))
    if pairs:
        move, change = pairs[-1]
        curvature = _updated(curvature * (change @ change) / (move @ change), pairs)
    point, free = _cauchy_point(here, curvature)
    if not (pairs and free.any()):
        return point, not free.any()
    newton, slopes = np.zeros(len(point)), here.gradient + curvature @ (point - here.at)
    newton[free] = -np.linalg.lstsq(curvature[free][:, free], slopes[free])[0]
    return _moved(point, newton, 1.0)[0], False


def _updated(curvature: FloatArray, pairs: Iterable[tuple[FloatArray, FloatArray]]) -> FloatArray:
    for move, change in pairs:
        pushed = curvature @ move
        curvature += change[:, None] * change / (move @ change)
        curvature -= pushed[:, None] * pushed / (move @ pushed)
    return curvature


def _cauchy_point(here: _Point, curvature: FloatArray) -> tuple[FloatArray, BoolArray]:
    """The model's first minimum along the gradient, bent at the bounds; and what is left free."""
    at, gradient = here.at, here.gradient
    free = ~(((at <= 0) & (gradient >= 0)) | ((at >= 1) & (gradient <= 0)))
    while (direction := -gradient * free).any():
        slope = (gradient + curvature @ (at - here.at)) @ direction
        step = float(-slope / (direction @ curvature @ direction))
        at, blocked = _moved(at, direction, max(step, 0.0))
        if blocked is None:
            break
        free[blocked] = False
    return at, free


def _moved(at: FloatArray, direction: FloatArray, step: float) -> tuple[FloatArray, int | None]:
    """`step` along `direction`, or as far as the first bound; and the weight that met it."""
    room = _room(at, direction)
    first = int(room.argmin())
    if step < room[first]:
        return at + step * direction, None
    moved = at + room[first] * direction
    moved[first] = direction[first] > 0
    return moved, first


@np.errstate(divide="ignore", invalid="ignore")
def _room(at: FloatArray, direction: FloatArray) -> FloatArray:
    """The step at which each weight reaches a bound."""
    return np.where(direction == 0, np.inf, np.maximum(((direction > 0) - at) / direction, 0.0))
