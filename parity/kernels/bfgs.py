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

NEEDS_VALUE = 0
NEEDS_GRADIENT = 1
CONVERGED = 2  # R's convergence code 0
OUT_OF_ITERATIONS = 3  # R's convergence code 1
START_NOT_FINITE = 4  # an error in R

STEP_REDUCTION = 0.2
SUFFICIENT_DECREASE = 1e-4
CHANGE_SCALE = 10.0  # a coordinate has moved when its sum with this number has

_STATE = np.dtype(
    [
        (name, np.float64)
        for name in ("abstol", "reltol", "minimum", "last_value", "slope", "step_length")
    ]
    + [(name, np.int64) for name in ("maxit", "gradients", "since_reset")]
)


class Search(NamedTuple):
    """A minimisation in progress. Its driver uses only `point` and `gradient`."""

    point: FloatArray
    gradient: FloatArray
    base: FloatArray  # where the line search set out from
    base_gradient: FloatArray
    direction: FloatArray
    inverse_hessian: FloatArray
    state: NDArray[Any]


@register_jitable  # type: ignore[untyped-decorator]
def new_search(size: int) -> Search:
    """The buffers for `size` parameters. Python and kernels can both call it."""
    return Search(
        np.empty(size),
        np.empty(size),
        np.empty(size),
        np.empty(size),
        np.empty(size),
        np.empty((size, size)),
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
                state["step_length"] = 1.0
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


@step
def _aim(search: Search) -> None:
    matrix, size = search.inverse_hessian, len(search.point)
    if search.state[0]["since_reset"] == 0:
        for i in range(size):
            for j in range(size):
                matrix[i, j] = 1.0 if i == j else 0.0
    slope = 0.0
    for i in range(size):
        total = 0.0
        for j in range(size):
            total -= matrix[i, j] * search.gradient[j]
        search.direction[i] = total
        search.base[i] = search.point[i]
        search.base_gradient[i] = search.gradient[i]
        slope += total * search.gradient[i]
    search.state[0]["slope"] = slope


@step
def _move(search: Search) -> bool:
    length, moved = search.state[0]["step_length"], False
    for i in range(len(search.point)):
        search.point[i] = search.base[i] + length * search.direction[i]
        moved |= CHANGE_SCALE + search.base[i] != CHANGE_SCALE + search.point[i]
    return moved


@step
def _update(search: Search) -> bool:
    matrix, size = search.inverse_hessian, len(search.point)
    s, c, x = search.direction, search.base_gradient, search.base
    curvature = 0.0
    for i in range(size):
        s[i] *= search.state[0]["step_length"]
        c[i] = search.gradient[i] - c[i]
        curvature += s[i] * c[i]
    if not curvature > 0:
        return False
    spread = 0.0
    for i in range(size):
        total = 0.0
        for j in range(size):
            total += matrix[i, j] * c[j]
        x[i] = total
        spread += total * c[i]
    k = 1.0 + spread / curvature
    for i in range(size):
        for j in range(i + 1):
            matrix[i, j] += (k * s[i] * s[j] - x[i] * s[j] - s[i] * x[j]) / curvature
            matrix[j, i] = matrix[i, j]
    return True
