"""The search among orders: Hyndman and Khandakar's (2008) stepwise one, and the full one."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple


class Candidate(NamedTuple):
    p: int
    q: int
    P: int
    Q: int
    constant: bool


Score = Callable[[Candidate], float]

# The changes to an AR and an MA order, as R tries them: first the seasonal pair, then the plain.
_MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def opening(start: Candidate, largest: Candidate) -> list[Candidate]:
    """The models that a stepwise search always tries, even if two are the same."""
    constant = largest.constant
    models = [start, Candidate(0, 0, 0, 0, constant)]
    if largest.p or largest.P:
        models.append(Candidate(min(largest.p, 1), 0, min(largest.P, 1), 0, constant))
    if largest.q or largest.Q:
        models.append(Candidate(0, min(largest.q, 1), 0, min(largest.Q, 1), constant))
    if constant:
        models.append(Candidate(0, 0, 0, 0, False))
    return models


def stepwise(
    score: Score, first: list[Candidate], largest: Candidate, limit: int
) -> tuple[list[tuple[Candidate, float]], bool]:
    """Move to the first better neighbour until none is. Also says if `limit` cut that short."""
    tried = [(candidate, score(candidate)) for candidate in first]
    seen = set(first)
    centre, best = min(tried, key=lambda trial: trial[1])
    # R sets out with the constant, even when the opening's best model has none.
    centre = centre._replace(constant=largest.constant)
    while True:
        for candidate in _neighbours(centre, largest):
            if candidate in seen:
                continue
            if len(tried) == limit:
                return tried, True
            seen.add(candidate)
            tried.append((candidate, ic := score(candidate)))
            if ic < best:
                centre, best = candidate, ic
                break
        else:
            return tried, False


def _neighbours(centre: Candidate, largest: Candidate) -> Iterator[Candidate]:
    p, q, P, Q, constant = centre
    for ar, ma in _MOVES:
        if 0 <= P + ar <= largest.P and 0 <= Q + ma <= largest.Q:
            yield Candidate(p, q, P + ar, Q + ma, constant)
    for ar, ma in _MOVES:
        if 0 <= p + ar <= largest.p and 0 <= q + ma <= largest.q:
            yield Candidate(p + ar, q + ma, P, Q, constant)
    if largest.constant:
        yield Candidate(p, q, P, Q, not constant)


def exhaustive(score: Score, largest: Candidate, max_order: int) -> Candidate | None:
    """The best of all whose orders sum to at most `max_order`; None if all were rejected."""
    winner, best = None, math.inf
    for orders in product(*(range(min(most, max_order) + 1) for most in largest[:4])):
        if sum(orders) > max_order:
            continue
        for constant in (False, True)[: 1 + largest.constant]:
            candidate = Candidate(orders[0], orders[1], orders[2], orders[3], constant)
            if (ic := score(candidate)) < best:
                winner, best = candidate, ic
    return winner
