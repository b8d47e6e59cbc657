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
from parity.kernels.tiles import (
    AREA,
    LOWER_TRIANGLE,
    SIDE,
    add_rows,
    as_columns,
    as_rows,
    transposed,
)
from parity.kernels.vectors import filled, load, store, where

NEEDS_VALUE = 0
NEEDS_GRADIENT = 1
CONVERGED = 2  # R's convergence code 0
OUT_OF_ITERATIONS = 3  # R's convergence code 1
START_NOT_FINITE = 4  # an error in R

STEP_REDUCTION = 0.2
SUFFICIENT_DECREASE = 1e-4
CHANGE_SCALE = 10.0  # a coordinate has moved when its sum with this number has

_IDENTITY = np.eye(SIDE)
_STATE = np.dtype(
    [(name, "f8") for name in ("abstol", "reltol", "minimum", "last_value", "slope", "step_length")]
    + [(name, "i8") for name in ("maxit", "gradients", "updates")]
)


class Search(NamedTuple):
    """A minimisation in progress. All but `point` and `gradient` are padded to whole tiles."""

    point: FloatArray  # base + step_length * direction
    gradient: FloatArray
    base: FloatArray
    direction: FloatArray
    downhill: FloatArray  # minus the gradient at `base`
    stride: FloatArray  # the last accepted step: s
    change: FloatArray  # what that step did to the gradient: c
    image: FloatArray  # the inverse Hessian times `change`: x
    tiles: FloatArray  # the inverse Hessian's lower tiles, row after row, each transposed
    state: NDArray[Any]  # `updates` counts since the matrix was last the identity


@register_jitable  # type: ignore[untyped-decorator]
def new_search(size: int) -> Search:
    """The buffers for `size` parameters. Python and kernels can both call it."""
    across = (size + SIDE - 1) // SIDE
    n = across * SIDE
    return Search(
        np.zeros(size),
        np.zeros(size),
        np.zeros(n),
        np.zeros(n),
        np.zeros(n),
        np.zeros(n),
        np.zeros(n),
        np.zeros(n),
        np.zeros(across * (across + 1) // 2 * AREA),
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


@inlined
def trial(search: Search, i: int, reductions: int) -> float:
    """Coordinate `i` of the point that is tried after so many further rejections."""
    if search.state[0]["gradients"] == 0:
        return float(search.point[i])
    length = search.state[0]["step_length"]
    for _ in range(reductions):
        length *= STEP_REDUCTION
    return float(search.base[i] + length * search.direction[i])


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
    decrease = state["slope"] * state["step_length"] * SUFFICIENT_DECREASE
    if not (math.isfinite(value) and value <= state["minimum"] + decrease):
        state["step_length"] *= STEP_REDUCTION
        if _move(search):
            return NEEDS_VALUE
    elif _is_progress(state):
        state["minimum"] = value
        return NEEDS_GRADIENT
    status = _stall(state)
    return _set_out(search) if status == NEEDS_VALUE else status


@step
def take_gradient(search: Search) -> int:
    """Take `search.gradient`."""
    state, size = search.state[0], len(search.point)
    state["gradients"] += 1
    is_first = state["gradients"] == 1
    if not is_first and state["gradients"] >= state["maxit"]:
        return OUT_OF_ITERATIONS
    curvature = 0.0
    for i in range(size):
        search.stride[i] = state["step_length"] * search.direction[i]
        search.change[i] = search.gradient[i] + search.downhill[i]
        search.downhill[i] = -search.gradient[i]
        curvature += search.stride[i] * search.change[i]
    if not is_first and curvature > 0 and state["updates"] < 2 * size:
        _update(search, curvature)
        state["updates"] += 1
    else:
        state["updates"] = 0
    return _set_out(search)


@inlined
def _is_progress(state: Any) -> bool:
    value, best, reltol = state["last_value"], state["minimum"], state["reltol"]
    enough: bool = value > state["abstol"] and abs(value - best) > reltol * (abs(best) + reltol)
    return enough


@inlined
def _stall(state: Any) -> int:
    """End a line search that got nowhere. R keeps its last trial point, even a rejected one."""
    if not _is_progress(state):
        state["minimum"] = state["last_value"]
    return _reset(state)


@inlined
def _reset(state: Any) -> int:
    """Go back to the identity matrix, with the old gradient. If it is that already, stop."""
    if state["gradients"] >= state["maxit"]:
        return OUT_OF_ITERATIONS
    if state["updates"] == 0:
        return CONVERGED
    state["updates"] = 0
    return NEEDS_VALUE


@step
def _set_out(search: Search) -> int:
    """Begin a line search from `point`."""
    state, status = search.state[0], NEEDS_VALUE
    while status == NEEDS_VALUE:
        slope = 0.0
        for i in range(len(search.point)):
            if state["updates"] == 0:
                # An infinite slope must spoil the direction, as R's product with zeros does.
                search.direction[i] = search.downhill[i] + 0.0 * search.downhill[i]
            search.base[i] = search.point[i]
            slope -= search.direction[i] * search.downhill[i]
        state["slope"] = slope
        state["step_length"] = 1.0
        if slope < 0 and _move(search):
            break
        status = _stall(state) if slope < 0 else _reset(state)
    return status


@step
def _move(search: Search) -> bool:
    """Place `point`, and say whether it differs from `base`."""
    length, moved = search.state[0]["step_length"], False
    for i in range(len(search.point)):
        search.point[i] = search.base[i] + length * search.direction[i]
        moved |= CHANGE_SCALE + search.base[i] != CHANGE_SCALE + search.point[i]
    return bool(moved and length > 0)  # else an infinite direction would be followed for ever


@inlined
def _update(search: Search, curvature: float) -> None:
    """Update the inverse Hessian from the last step, and find the next `direction`."""
    if search.state[0]["updates"] == 0:
        tile = 0
        for i in range(0, len(search.base), SIDE):
            for j in range(0, i + 1, SIDE):
                store(search.tiles, tile, load(_IDENTITY, 0, AREA) if i == j else filled(0.0, AREA))
                tile += AREA
    _sweep(search, search.change, search.image, 0.0, 0.0)
    spread = 0.0
    for i in range(len(search.point)):
        spread += search.image[i] * search.change[i]
    _sweep(search, search.downhill, search.direction, 1.0 + spread / curvature, curvature)


@step
def _sweep(search: Search, vector: FloatArray, product: FloatArray, k: float, d: float) -> None:
    """Multiply the matrix by `vector`, having updated it if d > 0.

    The update runs one row of tiles ahead, so that the products hide behind its slow divisions.
    A tile also serves its mirror image, and each entry of `product` is still summed in index order.
    """
    ahead = place = 0
    for i in range(-SIDE, len(vector), SIDE):
        next_i = i + SIDE
        updating = d > 0 and next_i < len(vector)
        s_i = as_rows(load(search.stride, next_i if updating else 0, SIDE))
        x_i = as_rows(load(search.image, next_i if updating else 0, SIDE))
        total = filled(0.0, SIDE)
        for j in range(0, next_i + 1, SIDE):
            if updating:
                s_j = as_columns(load(search.stride, j, SIDE))
                x_j = as_columns(load(search.image, j, SIDE))
                growth = (k * s_i * s_j - x_i * s_j - s_i * x_j) / d
                store(search.tiles, ahead, load(search.tiles, ahead, AREA) + growth)
                ahead += AREA
            if j > i:
                break
            tile = load(search.tiles, place, AREA)
            place += AREA
            if j < i:
                terms = transposed(tile) * as_columns(load(vector, i, SIDE))
                store(product, j, add_rows(load(product, j, SIDE), terms))
            else:  # R computes one half and mirrors it; the other half's own sums round differently
                tile = where(LOWER_TRIANGLE, transposed(tile), tile)
            total = add_rows(total, tile * as_columns(load(vector, j, SIDE)))
        if i >= 0:
            store(product, i, total)
    for i in range(len(search.point), len(product)):
        product[i] = 0.0  # so that no NaN in the padding outlives a reset
