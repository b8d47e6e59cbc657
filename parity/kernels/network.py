"""A network with one hidden layer: its outputs, loss and gradient, in `nnet`'s order of operations.

Venables and Ripley (2002), *Modern Applied Statistics with S*, section 8.10.

Every sum keeps R's order. Rows pass through a block at a time. Vectors run across the rows in the
forward pass and across a unit's weights in the gradient, so neither reorders a sum.
"""

import math
from typing import NamedTuple

from parity.arrays import FloatArray
from parity.kernels.bfgs import (
    CONVERGED,
    NEEDS_VALUE,
    Search,
    begin,
    rejection_bound,
    take_gradient,
    take_value,
)
from parity.kernels.jit import Function, inlined, kernel, step
from parity.kernels.network_logistic import Room, fill_logistic, logistic
from parity.kernels.tiles import SIDE, add_rows, as_rows, load_tile, transposed
from parity.kernels.vector_type import Vector
from parity.kernels.vectors import filled, load, load_one, nonzero, store, where

BLOCK = 16
NOT_BEGUN = -1


class Workspace(NamedTuple):
    """A network's shape, and the rows that pass through it in blocks."""

    rows: int
    hidden: int
    hidden_fan_in: int
    output_fan_in: int
    linear: bool
    # Blocks x sources x BLOCK. The sources are what the weights multiply, in their order: a one and
    # the inputs for a hidden unit; a one, the hidden units and any skipping inputs for an output.
    # Zeros pad an output's sources to whole tiles.
    sources: FloatArray
    outputs: FloatArray  # blocks x outputs x BLOCK
    room: Room


class Training(NamedTuple):
    """What a fit needs besides. Rows and lines of weights are padded to whole blocks."""

    targets: FloatArray  # like `outputs`
    by_row: FloatArray  # rows x the hidden units' sources
    errors: FloatArray  # units x BLOCK: the loss's derivative by each unit's sum
    slopes: FloatArray  # units x weights
    decay: float
    abstol: float
    reltol: float
    maxit: int


def _borrowing(compiled: Function) -> Function:
    """For a kernel that allocates nothing: counting references to its arrays costs it a tenth."""
    getattr(compiled, "targetoptions", {})["_nrt"] = False
    return compiled


@_borrowing
@kernel
def predict(space: Workspace, weights: FloatArray, results: FloatArray) -> None:
    """Fill `results`, networks x rows x outputs, from one line of `weights` a network."""
    for network in range(len(weights)):
        _forward(space, weights[network], space.outputs, math.inf)
        for row in range(space.rows):
            for output in range(space.outputs.shape[1]):
                results[network, row, output] = space.outputs[row // BLOCK, output, row % BLOCK]


@_borrowing
@kernel
def train(space: Workspace, training: Training, search: Search, status: int, budget: int) -> int:
    """Advance the search by at most `budget` evaluations, so that Python can hear a Ctrl-C."""
    if status == NOT_BEGUN:
        status = begin(search, training.abstol, training.reltol, training.maxit)
    while status < CONVERGED and budget > 0:
        budget -= 1
        if status == NEEDS_VALUE:
            error = _forward(space, search.point, training.targets, rejection_bound(search))
            status = take_value(search, error + _penalty(training.decay, search.point))
            continue
        _start_slopes(space, training, search.point)
        for block in range(len(space.sources)):
            _propagate_back(space, training, search.point, block)
            _add_hidden_slopes(space, training, block)
            _add_output_slopes(space, training, block)
        _collect_slopes(space, training, search.gradient)
        status = take_gradient(search)
    return status


@step
def _forward(space: Workspace, weights: FloatArray, targets: FloatArray, bound: float) -> float:
    """Compute the units and return the squared error; or a part of it that exceeds `bound`."""
    sources, outputs, fan_in = space.sources, space.outputs, space.hidden_fan_in
    error = 0.0
    for block in range(len(sources)):
        first = block * sources.shape[1] * BLOCK
        for unit in range(space.hidden):
            total = _weighted_sum(sources, first, weights, unit * fan_in, fan_in)
            store(space.room.sums, unit * BLOCK, total)
        first += fan_in * BLOCK
        fill_logistic(space.room, sources, first + BLOCK)
        for output in range(outputs.shape[1]):
            start = space.hidden * fan_in + output * space.output_fan_in
            total = _weighted_sum(sources, first, weights, start, space.output_fan_in)
            store(outputs, (block, output, 0), total)
            for lane in range(0 if space.linear else BLOCK):
                outputs[block, output, lane] = logistic(outputs[block, output, lane])
        for lane in range(min(BLOCK, space.rows - block * BLOCK)):
            for output in range(outputs.shape[1]):
                miss = outputs[block, output, lane] - targets[block, output, lane]
                error += miss * miss
        if error > bound:
            break
    return error


@inlined
def _weighted_sum(
    sources: FloatArray, first: int, weights: FloatArray, start: int, count: int
) -> Vector:
    total = load_one(weights, start, BLOCK)
    for link in range(1, count):
        total += load(sources, first + link * BLOCK, BLOCK) * load_one(weights, start + link, BLOCK)
    return total


@inlined
def _penalty(decay: float, weights: FloatArray) -> float:
    total = 0.0
    for index in range(len(weights) if decay else 0):
        total += decay * weights[index] * weights[index]
    return total


@inlined
def _start_slopes(space: Workspace, training: Training, weights: FloatArray) -> None:
    """Each slope starts as its decay's, before the rows add to it."""
    index = 0
    for unit in range(len(training.slopes)):
        for link in range(space.hidden_fan_in if unit < space.hidden else space.output_fan_in):
            training.slopes[unit, link] = 2.0 * training.decay * weights[index]
            index += 1


@inlined
def _propagate_back(space: Workspace, training: Training, weights: FloatArray, block: int) -> None:
    """One block's `errors`, from the last forward pass. The rows that only pad it get zeros."""
    errors, hidden, outputs = training.errors, space.hidden, space.outputs.shape[1]
    real_rows = (1 << min(BLOCK, space.rows - block * BLOCK)) - 1
    for output in range(outputs):
        value = load(space.outputs, (block, output, 0), BLOCK)
        error = 2.0 * (value - load(training.targets, (block, output, 0), BLOCK))
        if not space.linear:
            error *= value * (1.0 - value)
        store(errors, (hidden + output, 0), where(real_rows, error, 0.0))
    for unit in range(hidden):
        error = filled(0.0, BLOCK)
        for output in range(outputs - 1, -1, -1):  # R starts at the last
            link = hidden * space.hidden_fan_in + output * space.output_fan_in + 1 + unit
            error += load(errors, (hidden + output, 0), BLOCK) * load_one(weights, link, BLOCK)
        value = load(space.sources, (block, space.hidden_fan_in + 1 + unit, 0), BLOCK)
        store(errors, (unit, 0), error * (value * (1.0 - value)))


@inlined
def _add_hidden_slopes(space: Workspace, training: Training, block: int) -> None:
    for unit in range(space.hidden):
        if not nonzero(load(training.errors, unit * BLOCK, BLOCK)):
            continue  # saturated throughout, as a third of the blocks are late in a fit
        for link in range(0, space.hidden_fan_in, BLOCK):
            total = load(training.slopes, (unit, link), BLOCK)
            for lane in range(BLOCK):
                sources = load(training.by_row, (block * BLOCK + lane, link), BLOCK)
                total += sources * load_one(training.errors, unit * BLOCK + lane, BLOCK)
            store(training.slopes, (unit, link), total)


@inlined
def _add_output_slopes(space: Workspace, training: Training, block: int) -> None:
    """The hidden units' values lie across the rows, so they are turned a tile at a time."""
    first = (block * space.sources.shape[1] + space.hidden_fan_in) * BLOCK
    for unit in range(space.hidden, len(training.slopes)):
        for link in range(0, space.output_fan_in, SIDE):
            total = load(training.slopes, (unit, link), SIDE)
            for lane in range(0, BLOCK, SIDE):
                terms = load_tile(space.sources, first + link * BLOCK + lane, BLOCK)
                terms *= as_rows(load(training.errors, unit * BLOCK + lane, SIDE))
                total = add_rows(total, transposed(terms))
            store(training.slopes, (unit, link), total)


@inlined
def _collect_slopes(space: Workspace, training: Training, gradient: FloatArray) -> None:
    index = 0
    for unit in range(len(training.slopes)):
        for link in range(space.hidden_fan_in if unit < space.hidden else space.output_fan_in):
            gradient[index] = training.slopes[unit, link]
            index += 1
