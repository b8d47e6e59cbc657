"""A network with one hidden layer: its outputs, loss and gradient, in `nnet`'s order of operations.

Venables and Ripley (2002), *Modern Applied Statistics with S*, section 8.10.

Every sum keeps R's order. Vectors run across rows in the forward pass and across weights in the
gradient, which reorders none.
"""

from typing import NamedTuple

from parity.arrays import FloatArray, IntArray
from parity.kernels.bfgs import (
    CONVERGED,
    NEEDS_VALUE,
    Search,
    begin,
    rejection_bound,
    take_gradient,
    take_value,
)
from parity.kernels.jit import inlined, kernel, step
from parity.kernels.network_logistic import logistic, logistic_where_certain
from parity.kernels.vectors import Vector, filled, first_lane, load, store, store_down

BLOCK = 16
WHOLE_BLOCK = (1 << BLOCK) - 1
NOT_BEGUN = -1


class Workspace(NamedTuple):
    """A network's shape and the rows that pass through it, padded to whole blocks.

    `sources` has a line for each thing that a weight can multiply, in the order of the weights:
    a one and the inputs, which feed the hidden units; then a one, the hidden units and, with
    skip-layer connections, the inputs again, which feed the outputs.
    """

    rows: int
    hidden: int
    hidden_fan_in: int
    output_fan_in: int
    linear: bool
    distrusted: int  # the lanes that always go to the C library
    sources: FloatArray
    sums: FloatArray  # hidden units x one block
    doubts: IntArray  # hidden units x (unit, mask)
    outputs: FloatArray  # outputs x rows


class Training(NamedTuple):
    targets: FloatArray  # outputs x rows
    by_row: FloatArray  # `sources` transposed
    errors: FloatArray  # the loss's derivative by each unit's sum: hidden units, then outputs
    decay: float
    abstol: float
    reltol: float
    maxit: int


@kernel
def predict(space: Workspace, weights: FloatArray, results: FloatArray) -> None:
    """Fill `results`, networks x outputs x rows, from one line of `weights` a network."""
    for network in range(len(weights)):
        for first in range(0, space.rows, BLOCK):
            _forward(space, weights[network], first)
        for output in range(len(space.outputs)):
            for row in range(space.rows):
                results[network, output, row] = space.outputs[output, row]


@kernel
def train(space: Workspace, training: Training, search: Search, status: int, budget: int) -> int:
    """Advance the search by at most `budget` evaluations, so that Python can hear a Ctrl-C."""
    if status == NOT_BEGUN:
        status = begin(search, training.abstol, training.reltol, training.maxit)
    for _ in range(budget):
        if status >= CONVERGED:
            break
        if status == NEEDS_VALUE:
            status = take_value(search, _loss(space, training, search.point, rejection_bound(search)))
        else:
            _propagate_back(space, training, search.point)
            _gradient(space, training, search.point, search.gradient)
            status = take_gradient(search)
    return status


@inlined
def _weighted_sum(
    sources: FloatArray, bias: int, count: int, weights: FloatArray, start: int, first: int
) -> Vector:
    total = filled(weights[start], BLOCK)
    for link in range(1, count):
        total = total + load(sources, bias + link, first, BLOCK) * weights[start + link]
    return total


@step
def _forward(space: Workspace, weights: FloatArray, first: int) -> None:
    """Compute the hidden units and the outputs for the block of rows from `first`."""
    sources, sums, doubts, fan_in = space.sources, space.sums, space.doubts, space.hidden_fan_in
    for unit in range(space.hidden):
        store(sums, unit, 0, _weighted_sum(sources, 0, fan_in, weights, unit * fan_in, first))
    doubtful = 0
    for unit in range(space.hidden):
        values, mask = logistic_where_certain(load(sums, unit, 0, BLOCK))
        store(sources, fan_in + 1 + unit, first, values)
        mask |= space.distrusted
        doubts[doubtful, 0] = unit
        doubts[doubtful, 1] = mask
        doubtful += mask != 0
    for doubt in range(doubtful):
        unit, mask = doubts[doubt, 0], doubts[doubt, 1]
        while mask:
            lane = first_lane(mask)
            sources[fan_in + 1 + unit, first + lane] = logistic(sums[unit, lane])
            mask &= mask - 1
    for output in range(len(space.outputs)):
        start = space.hidden * fan_in + output * space.output_fan_in
        total = _weighted_sum(sources, fan_in, space.output_fan_in, weights, start, first)
        store(space.outputs, output, first, total)
        if not space.linear:
            for row in range(first, first + BLOCK):
                space.outputs[output, row] = logistic(space.outputs[output, row])


@inlined
def _loss(space: Workspace, training: Training, weights: FloatArray, bound: float) -> float:
    """The squared error plus the decay; or a part of that sum, as soon as one exceeds `bound`."""
    error = 0.0
    for first in range(0, space.rows, BLOCK):
        _forward(space, weights, first)
        for row in range(first, min(first + BLOCK, space.rows)):
            for output in range(len(space.outputs)):
                miss = space.outputs[output, row] - training.targets[output, row]
                error += miss * miss
        if error > bound:
            return error
    penalty = 0.0
    for index in range(len(weights)):
        penalty += training.decay * weights[index] * weights[index]
    return error + penalty


@step
def _propagate_back(space: Workspace, training: Training, weights: FloatArray) -> None:
    """Fill `errors`, and the hidden units in `by_row`, from the last forward pass."""
    errors, hidden, fan_in = training.errors, space.hidden, space.hidden_fan_in
    for first in range(0, space.rows, BLOCK):
        for output in range(len(space.outputs)):
            value = load(space.outputs, output, first, BLOCK)
            error = 2.0 * (value - load(training.targets, output, first, BLOCK))
            if not space.linear:
                error = error * (value * (1.0 - value))
            store(errors, hidden + output, first, error)
        for unit in range(hidden):
            error = filled(0.0, BLOCK)
            for output in range(len(space.outputs) - 1, -1, -1):  # R starts at the last
                weight = weights[hidden * fan_in + output * space.output_fan_in + 1 + unit]
                error = error + load(errors, hidden + output, first, BLOCK) * weight
            value = load(space.sources, fan_in + 1 + unit, first, BLOCK)
            store(errors, unit, first, error * (value * (1.0 - value)))
            store_down(training.by_row, first, fan_in + 1 + unit, value)


@step
def _gradient(space: Workspace, training: Training, weights: FloatArray, slopes: FloatArray) -> None:
    errors, lanes, start = training.errors, space.sums, 0
    for unit in range(len(errors)):
        bias = 0 if unit < space.hidden else space.hidden_fan_in
        fan_in = space.hidden_fan_in if unit < space.hidden else space.output_fan_in
        for link in range(0, fan_in, BLOCK):
            count = min(BLOCK, fan_in - link)
            for lane in range(count):
                lanes[0, lane] = 2.0 * training.decay * weights[start + lane]
            total = load(lanes, 0, 0, BLOCK)
            for row in range(space.rows):
                total = total + load(training.by_row, row, bias + link, BLOCK) * errors[unit, row]
            store(lanes, 0, 0, total)
            for lane in range(count):
                slopes[start + lane] = lanes[0, lane]
            start += count
