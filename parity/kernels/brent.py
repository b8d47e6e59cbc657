"""Minimising a function of one variable along the path that R's `optimize` takes.

Brent (1973), Algorithms for Minimization without Derivatives, chapter 5. The objective costs far
more than the search, so this is plain Python.
"""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

GOLDEN_SHARE = (3 - math.sqrt(5)) * 0.5
RELATIVE_TOLERANCE = 2.0**-26
DEFAULT_TOLERANCE = 2.0**-13


class _Point(NamedTuple):
    at: float
    value: float


def minimise(
    objective: Callable[[float], float],
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
) -> float:
    """Where `objective` is least between the bounds. An undefined value counts as the largest."""

    def evaluate(at: float) -> _Point:
        value = float(objective(at))
        return _Point(at, value if math.isfinite(value) else sys.float_info.max)

    best = second = third = evaluate(lower + GOLDEN_SHARE * (upper - lower))
    move = earlier_move = 0.0
    while True:
        middle = (lower + upper) * 0.5
        least_move = RELATIVE_TOLERANCE * abs(best.at) + tolerance / 3
        if abs(best.at - middle) <= 2 * least_move - (upper - lower) * 0.5:
            return best.at

        vertex = None
        if abs(earlier_move) > least_move:
            vertex = _move_to_vertex(best, second, third, lower, upper, earlier_move)
        if vertex is None:
            earlier_move = (upper if best.at < middle else lower) - best.at
            move = GOLDEN_SHARE * earlier_move
        else:
            earlier_move, move = move, vertex
            if min(best.at + move - lower, upper - (best.at + move)) < 2 * least_move:
                move = least_move if best.at < middle else -least_move

        length = max(abs(move), least_move)
        trial = evaluate(best.at + (length if move > 0 else -length))
        if trial.value <= best.value:
            lower, upper = (lower, best.at) if trial.at < best.at else (best.at, upper)
            best, second, third = trial, best, second
            continue
        lower, upper = (trial.at, upper) if trial.at < best.at else (lower, trial.at)
        if trial.value <= second.value or second.at == best.at:
            second, third = trial, second
        elif trial.value <= third.value or third.at in (best.at, second.at):
            third = trial


def _move_to_vertex(
    best: _Point, second: _Point, third: _Point, lower: float, upper: float, earlier_move: float
) -> float | None:
    """The move to the lowest point of the parabola, unless it is too long or out of bounds."""
    by_second = (best.at - second.at) * (best.value - third.value)
    by_third = (best.at - third.at) * (best.value - second.value)
    numerator = (best.at - third.at) * by_third - (best.at - second.at) * by_second
    denominator = (by_third - by_second) * 2
    if denominator > 0:
        numerator = -numerator
    denominator = abs(denominator)
    shrinks = abs(numerator) < abs(denominator * 0.5 * earlier_move)
    inside = denominator * (lower - best.at) < numerator < denominator * (upper - best.at)
    return numerator / denominator if shrinks and inside else None
