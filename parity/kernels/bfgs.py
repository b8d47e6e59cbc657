"""Nash's variable-metric minimiser, along the path of R's `nnet` and `optim(method="BFGS")`.

Nash (1990), *Compact Numerical Methods for Computers*, second edition, algorithm 21.

The search never calls the objective. It says what it needs next, so any kernel can drive it and
stay cacheable. A search can be used again by filling `point` and calling `begin`:

    search = new_search(size)
    ...  # fill search.point
    status = begin(search, abstol, reltol, maxit)
    while status < CONVERGED:
        if status == NEEDS_VALUE:
            status = take_value(search, objective(search.point))
        else:
            ...  # fill search.gradient; search.point is where the last value was taken
            status = take_gradient(search)

The answer is then `search.point`, and R's `value` is `minimum(search)`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import filled, load, store, store_down, where

NEEDS_VALUE = 0
NEEDS_GRADIENT = 1
CONVERGED = 2  # R's convergence code 0
OUT_OF_ITERATIONS = 3  # R's convergence code 1
START_NOT_FINITE = 4  # an error in R

STEP_REDUCTION = 0.2
SUFFICIENT_DECREASE = 1e-4
CHANGE_SCALE = 10.0  # a coordinate has moved when its sum with this number has


STRIP = 16  # the columns of a product that are summed side by side
TILE = 4  # the entries of the matrix that are updated at once

# The lines of `Search.vectors`
BASE = 0  # where the line search set out from
DIRECTION = 1  # after the line search, the step taken
BASE_GRADIENT = 2  # after the line search, the change in the gradient
PRODUCT = 3

_STATE = np.dtype(
    [(name, "f8") for name in ("abstol", "reltol", "minimum", "last_value", "slope", "length")]
    + [(name, "i8") for name in ("maxit", "gradients", "since_reset")]
)


class Search(NamedTuple):
    """A minimisation in progress. Its driver uses only `point` and `gradient`."""

    point: FloatArray
    gradient: FloatArray
    vectors: FloatArray
    inverse_hessian: FloatArray
    state: NDArray[Any]


@register_jitable  # type: ignore[untyped-decorator]
def new_search(size: int) -> Search:
    """The buffers for `size` parameters. Python and kernels can both call it."""
    padded = (size + STRIP - 1) // STRIP * STRIP
    return Search(
        np.zeros(size),
        np.zeros(size),
        np.zeros((PRODUCT + 1, padded)),
        np.zeros((padded, padded + STRIP // 2)),
        np.empty(1, _STATE),
    )


@inlined
def begin(search: Search, abstol: float, reltol: float, maxit: int) -> int:
    """Start from `search.point`. `maxit` counts gradients; `optim` has an `abstol` of -inf."""
    state = search.state[0]
    state["abstol"] = abstol
    state["reltol"] = reltol
    state["maxit"] = maxit
    state["gradients"] = 0
    return NEEDS_VALUE


@inlined
def minimum(search: Search) -> float:
    value: float = search.state[0]["minimum"]
    return value


@inlined
def rejection_bound(search: Search) -> float:
    """Above this, any value leads to the same path, so a growing sum need not be finished."""
    state = search.state[0]
    if state["gradients"] == 0:
        return math.inf
    best, reltol = state["minimum"], state["reltol"]
    bound: float = max(state["abstol"], best + 2.0 * reltol * (abs(best) + reltol))
    return bound


@step
def take_value(search: Search, value: float) -> int:
    """Take the objective at `search.point`."""
    state = search.state[0]
    state["last_value"] = value
    if state["gradients"] == 0:
        state["minimum"] = value
        if state["maxit"] == 0:
            return CONVERGED
        return NEEDS_GRADIENT if math.isfinite(value) else START_NOT_FINITE
    decrease = state["slope"] * state["length"] * SUFFICIENT_DECREASE
    if not (math.isfinite(value) and value <= state["minimum"] + decrease):
        state["length"] *= STEP_REDUCTION
        if _move(search):
            return NEEDS_VALUE
    elif _is_progress(state):
        state["minimum"] = value
        return NEEDS_GRADIENT
    return _set_out(search, True)


@step
def take_gradient(search: Search) -> int:
    """Take `search.gradient`."""
    state = search.state[0]
    state["gradients"] += 1
    if state["gradients"] == 1:
        state["since_reset"] = 0
    elif state["gradients"] >= state["maxit"]:
        return OUT_OF_ITERATIONS
    elif state["since_reset"] < 2 * len(search.point) and _update(search):
        state["since_reset"] += 1
    else:
        state["since_reset"] = 0
    return _set_out(search, False)


@inlined
def _is_progress(state: Any) -> bool:
    value, best, reltol = state["last_value"], state["minimum"], state["reltol"]
    return bool(value > state["abstol"] and abs(value - best) > reltol * (abs(best) + reltol))


@step
def _set_out(search: Search, stalled: bool) -> int:
    """Begin a line search. After a stall it restarts from the identity, with the old gradient."""
    state = search.state[0]
    while True:
        if stalled and not _is_progress(state):
            state["minimum"] = state["last_value"]
        if not stalled:
            _aim(search)
            if state["slope"] < 0:
                state["length"] = 1.0
                if _move(search):
                    return NEEDS_VALUE
                if not _is_progress(state):
                    state["minimum"] = state["last_value"]
        if state["gradients"] >= state["maxit"]:
            return OUT_OF_ITERATIONS
        if state["since_reset"] == 0:
            return CONVERGED
        state["since_reset"] = 0
        stalled = False


@inlined
def _multiply(search: Search, line: int, product: int) -> float:
    """Set one line of `vectors` to the matrix times another, and return their inner product."""
    vectors, size = search.vectors, len(search.point)
    for first in range(0, size, STRIP):
        total = filled(0.0, STRIP)
        for j in range(size):
            total = total + load(search.inverse_hessian, j, first, STRIP) * vectors[line, j]
        store(vectors, product, first, total)
    inner = 0.0
    for i in range(size):
        inner += vectors[product, i] * vectors[line, i]
    return inner


@inlined
def _aim(search: Search) -> None:
    vectors, size = search.vectors, len(search.point)
    if search.state[0]["since_reset"] == 0:
        for i in range(size):
            for first in range(0, size, STRIP):
                store(search.inverse_hessian, i, first, filled(0.0, STRIP))
            search.inverse_hessian[i, i] = 1.0
    for i in range(size):
        vectors[BASE, i] = search.point[i]
        vectors[BASE_GRADIENT, i] = search.gradient[i]
    search.state[0]["slope"] = -_multiply(search, BASE_GRADIENT, DIRECTION)


@step
def _move(search: Search) -> bool:
    vectors, length, moved = search.vectors, search.state[0]["length"], False
    for i in range(len(search.point)):
        search.point[i] = vectors[BASE, i] - length * vectors[DIRECTION, i]
        moved |= CHANGE_SCALE + vectors[BASE, i] != CHANGE_SCALE + search.point[i]
    return moved


@inlined
def _update(search: Search) -> bool:
    matrix, vectors, size = search.inverse_hessian, search.vectors, len(search.point)
    curvature = 0.0
    for i in range(size):
        vectors[DIRECTION, i] *= -search.state[0]["length"]
        vectors[BASE_GRADIENT, i] = search.gradient[i] - vectors[BASE_GRADIENT, i]
        curvature += vectors[DIRECTION, i] * vectors[BASE_GRADIENT, i]
    if not curvature > 0:
        return False
    k = 1.0 + _multiply(search, BASE_GRADIENT, PRODUCT) / curvature
    for i in range(size):
        s_i, x_i = vectors[DIRECTION, i], vectors[PRODUCT, i]
        for j in range(0, i + 1, TILE):
            s_j, x_j = load(vectors, DIRECTION, j, TILE), load(vectors, PRODUCT, j, TILE)
            old = load(matrix, i, j, TILE)
            new = old + (k * s_i * s_j - x_i * s_j - s_i * x_j) / curvature
            if j + TILE > i:
                new = where((2 << (i - j)) - 1, new, old)
            store(matrix, i, j, new)
            store_down(matrix, j, i, new)
    return True
