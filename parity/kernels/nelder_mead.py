"""Nash's Nelder-Mead (Compact Numerical Methods, 1990, algorithm 19), on the path that R takes.

A search never calls the objective. It shows the point that it wants in `trial`, and is told the
value, so that a caller can evaluate the trials of many searches at once.

The path depends on how values rank, and on every bit of the points. So keep the order of the sums
and the handling of ties as they are.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from parity.kernels.jit import inlined, step
from parity.kernels.vectors import filled, load, store

BLOCK = 8  # coordinates that move as one vector
WIDTH = 4 * BLOCK  # the most coordinates
TOLERANCE = 2.0**-26
MAX_EVALUATIONS = 2000
INFEASIBLE = 1e35  # stands for a value that is not finite
FIRST_STEP = 0.1  # of the largest coordinate

# What the trial point is. The last two end the search.
START, VERTEX, REFLECTION, EXPANSION, CONTRACTION, FINISHED, FAILED = range(7)

Search: TypeAlias = Any
SEARCH = np.dtype(
    (
        np.record,
        [
            ("trial", float, WIDTH),
            ("centroid", float, WIDTH),
            ("values", float, WIDTH + 1),
            ("dimension", np.int64),
            ("stage", np.int64),
            ("evaluations", np.int64),
            ("best", np.int64),
            ("worst", np.int64),
            ("pending", np.int64),  # the vertex being evaluated
            ("reflection_failed", np.int64),
            ("tolerance", float),
            ("extent", float),
            ("vertices", float, (WIDTH + 1, WIDTH)),
        ],
    ),
    align=True,
)


@inlined
def begin(search: Search, dimension: int) -> None:
    """Start from the first `dimension` coordinates of `trial`."""
    for coordinate in range(dimension, WIDTH):
        search.trial[coordinate] = 0.0
    search.dimension = dimension
    search.stage = START
    search.evaluations = 0


@step
def tell(search: Search, value: float) -> None:
    """Take the value at `trial`, and put the next point there: at FINISHED, the answer."""
    stage = search.stage
    search.evaluations += 1
    if not math.isfinite(value):
        value, stage = INFEASIBLE, FAILED if stage == START else stage

    if stage == START:
        _surround_start(search, value)
        stage = VERTEX
    elif stage == VERTEX:
        search.values[search.pending] = value
    elif stage != FAILED:
        stage = _after_move(search, value)
        if stage == VERTEX and not _shrink(search):
            stage = FINISHED

    if stage == VERTEX:
        search.pending += 2 if search.pending + 1 == search.best else 1
        if search.pending > search.dimension:
            stage = REFLECTION
    if stage == REFLECTION and _rank(search) <= search.values[search.best] + search.tolerance:
        stage = FINISHED

    search.stage = stage
    if stage == REFLECTION:
        _find_centroid(search)
    if REFLECTION <= stage <= CONTRACTION:
        _try_on_line(search, -1.0 if stage == REFLECTION else 2.0 if stage == EXPANSION else 0.5)
    elif stage != FAILED:
        # The answer is the best vertex of the last ranking, even if a later trial beat it.
        _show(search, search.pending if stage == VERTEX else search.best)


@inlined
def _after_move(search: Search, value: float) -> int:
    """Keep the trial if it beats the worst vertex. The next stage is VERTEX for a shrink."""
    improves = value < search.values[search.worst]
    if improves:
        search.values[search.worst] = value
        for at in range(0, search.dimension, BLOCK):
            store(search.vertices, search.worst * WIDTH + at, load(search.trial, at, BLOCK))
    if search.stage == REFLECTION:
        search.reflection_failed = not improves
        # Even an accepted reflection is followed by a second trial along the same line.
        return EXPANSION if value < search.values[search.best] else CONTRACTION
    if search.evaluations > MAX_EVALUATIONS:
        return FINISHED
    return VERTEX if search.reflection_failed and not improves else REFLECTION


@inlined
def _surround_start(search: Search, value: float) -> None:
    """The first simplex adds one common step to each coordinate in turn."""
    stride = 0.0
    for coordinate in range(search.dimension):
        own = FIRST_STEP * abs(search.trial[coordinate])
        stride = own if own > stride else stride
    if stride == 0.0:
        stride = FIRST_STEP
    search.extent = 0.0
    for vertex in range(search.dimension + 1):
        for at in range(0, WIDTH, BLOCK):
            store(search.vertices, vertex * WIDTH + at, load(search.trial, at, BLOCK))
        if vertex > 0:
            search.vertices[vertex, vertex - 1] += stride
            search.extent += 10.0 * stride  # R's first measure of the simplex is this generous
    search.values[0] = value
    search.tolerance = TOLERANCE * (abs(value) + TOLERANCE)
    search.best = search.pending = 0


@inlined
def _rank(search: Search) -> float:
    """The worst value. On a tie the best keeps its place, and the first found is the worst."""
    best = worst = search.best
    lowest = highest = search.values[best]
    for vertex in range(search.dimension + 1):
        value = search.values[vertex]
        if value < lowest:
            best, lowest = vertex, value
        if value > highest:
            worst, highest = vertex, value
    search.best, search.worst = best, worst
    return float(highest)


@inlined
def _find_centroid(search: Search) -> None:
    """Of all vertices but the worst, whose negative starts the sum."""
    count = filled(float(search.dimension), BLOCK)
    for at in range(0, search.dimension, BLOCK):
        total = 0.0 - load(search.vertices, search.worst * WIDTH + at, BLOCK)
        for vertex in range(search.dimension + 1):
            total = total + load(search.vertices, vertex * WIDTH + at, BLOCK)
        store(search.centroid, at, total / count)


@inlined
def _try_on_line(search: Search, reach: float) -> None:
    """Try the point that lies `reach` of the way from the centroid to the worst vertex's place."""
    for at in range(0, search.dimension, BLOCK):
        vertex = load(search.vertices, search.worst * WIDTH + at, BLOCK)
        store(search.trial, at, (1.0 - reach) * load(search.centroid, at, BLOCK) + reach * vertex)


@inlined
def _shrink(search: Search) -> bool:
    """Move every vertex halfway to the best. False if rounding left the simplex no smaller."""
    extent, previous = 0.0, search.extent
    for vertex in range(search.dimension + 1):
        for coordinate in range(search.dimension):
            anchor = search.vertices[search.best, coordinate]
            moved = 0.5 * (search.vertices[vertex, coordinate] - anchor) + anchor
            search.vertices[vertex, coordinate] = moved
            extent += abs(moved - anchor)
    search.extent, search.pending = extent, -1
    return bool(extent < previous)


@inlined
def _show(search: Search, vertex: int) -> None:
    for at in range(0, search.dimension, BLOCK):
        store(search.trial, at, load(search.vertices, vertex * WIDTH + at, BLOCK))
