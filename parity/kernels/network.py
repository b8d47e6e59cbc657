"""A network with one hidden layer: its outputs, loss and gradient, in `nnet`'s order of operations.

Venables and Ripley (2002), *Modern Applied Statistics with S*, section 8.10.

Every sum keeps R's order. Rows pass through a block at a time. Vectors run across the rows in the
forward pass and across a unit's weights in the gradient, so neither reorders a sum.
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
from parity.kernels.tiles import AREA
from parity.kernels.vector_type import Vector
from parity.kernels.vectors import filled, first_lane, load, load_one, store, where, store_down

BLOCK = 16
WHOLE_BLOCK = (1 << BLOCK) - 1
NOT_BEGUN = -1


class Workspace(NamedTuple):
    """A network's shape, and the rows that pass through it in blocks."""

    rows: int
    hidden: int
    hidden_fan_in: int
    output_fan_in: int
    linear: bool
    distrusted: int  # the lanes that always go to the C library
    # Blocks x sources x BLOCK. The sources are what the weights multiply, in their order: a one and
    # the inputs for a hidden unit; a one, the hidden units and any skipping inputs for an output.
    sources: FloatArray
    outputs: FloatArray  # blocks x outputs x BLOCK
    sums: FloatArray  # units x BLOCK; in the backward pass, the loss's derivative by each sum
    doubts: IntArray  # hidden units x (unit, mask)


class Training(NamedTuple):
    """What a fit needs besides. Each line of weights or sources is padded to whole blocks."""

    targets: FloatArray  # like `outputs`
    into_hidden: FloatArray  # rows x the hidden units' sources
    into_outputs: FloatArray  # one block's rows x the outputs' sources
    slopes: FloatArray  # units x weights
    decay: float
    abstol: float
    reltol: float
    maxit: int


@kernel
def predict(space: Workspace, weights: FloatArray, results: FloatArray) -> None:
    """Fill `results`, networks x rows x outputs, from one line of `weights` a network."""
    for network in range(len(weights)):
        for block in range(len(space.sources)):
            _forward(space, weights[network], block)
        for row in range(space.rows):
            for output in range(space.outputs.shape[1]):
                results[network, row, output] = space.outputs[row // BLOCK, output, row % BLOCK]


@kernel
def train(space: Workspace, training: Training, search: Search, status: int, budget: int) -> int:
    """Advance the search by at most `budget` evaluations, so that Python can hear a Ctrl-C."""
    if status == NOT_BEGUN:
        status = begin(search, training.abstol, training.reltol, training.maxit)
    while status < CONVERGED and budget > 0:
        budget -= 1
        if status == NEEDS_VALUE:
            loss = _loss(space, training, search.point, rejection_bound(search))
            status = take_value(search, loss)
        else:
            _gradient(space, training, search.point, search.gradient)
            status = take_gradient(search)
    return status


@inlined
def _weighted_sum(
    sources: FloatArray, block: int, bias: int, weights: FloatArray, start: int, count: int
) -> Vector:
    total = load_one(weights, start, BLOCK)
    for link in range(1, count):
        source = load(sources, (block, bias + link, 0), BLOCK)
        total += source * load_one(weights, start + link, BLOCK)
    return total


@step
def _forward(space: Workspace, weights: FloatArray, block: int) -> None:
    """Compute one block's hidden units and outputs."""
    sources, sums, doubts, fan_in = space.sources, space.sums, space.doubts, space.hidden_fan_in
    for unit in range(space.hidden):
        total = _weighted_sum(sources, block, int(0), weights, unit * fan_in, fan_in)
        store(sums, unit * BLOCK, total)
    doubtful = 0
    for unit in range(space.hidden):
        values, mask = logistic_where_certain(load(sums, unit * BLOCK, BLOCK))
        store(sources, (block, fan_in + 1 + unit, 0), values)
        mask |= space.distrusted
        doubts[doubtful, 0] = unit  # listed without a branch, which could not be foreseen
        doubts[doubtful, 1] = mask
        doubtful += mask != 0
    for doubt in range(doubtful):
        unit, mask = doubts[doubt, 0], doubts[doubt, 1]
        while mask:
            lane = first_lane(mask)
            sources[block, fan_in + 1 + unit, lane] = logistic(sums[unit, lane])
            mask &= mask - 1
    for output in range(space.outputs.shape[1]):
        start = space.hidden * fan_in + output * space.output_fan_in
        total = _weighted_sum(sources, block, fan_in, weights, start, space.output_fan_in)
        store(space.outputs, (block, output, 0), total)
        for lane in range(0 if space.linear else BLOCK):
            space.outputs[block, output, lane] = logistic(space.outputs[block, output, lane])


@inlined
def _loss(space: Workspace, training: Training, weights: FloatArray, bound: float) -> float:
    """The squared error plus the decay; or a part of that sum, as soon as one exceeds `bound`."""
    error = 0.0
    for block in range(len(space.sources)):
        _forward(space, weights, block)
        for lane in range(min(BLOCK, space.rows - block * BLOCK)):
            for output in range(space.outputs.shape[1]):
                miss = space.outputs[block, output, lane] - training.targets[block, output, lane]
                error += miss * miss
        if error > bound:
            return error
    penalty = 0.0
    for index in range(len(weights)):
        penalty += training.decay * weights[index] * weights[index]
    return error + penalty


@inlined
def _gradient(
    space: Workspace, training: Training, weights: FloatArray, gradient: FloatArray
) -> None:
    """The gradient at the weights of the last forward pass."""
    slopes, start = training.slopes, 0
    for unit in range(len(slopes)):
        for link in range(space.hidden_fan_in if unit < space.hidden else space.output_fan_in):
            slopes[unit, link] = 2.0 * training.decay * weights[start]
            start += 1
    for block in range(len(space.sources)):
        _backward(space, training, weights, block)
    start = 0
    for unit in range(len(slopes)):
        for link in range(space.hidden_fan_in if unit < space.hidden else space.output_fan_in):
            gradient[start] = slopes[unit, link]
            start += 1


@inlined
def _backward(space: Workspace, training: Training, weights: FloatArray, block: int) -> None:
    """Add one block's rows to `slopes`. The rows that only pad it add zeros."""
    errors, hidden, fan_in = space.sums, space.hidden, space.hidden_fan_in
    real_rows = (1 << min(BLOCK, space.rows - block * BLOCK)) - 1
    for output in range(space.outputs.shape[1]):
        value = load(space.outputs, (block, output, 0), BLOCK)
        error = 2.0 * (value - load(training.targets, (block, output, 0), BLOCK))
        if not space.linear:
            error *= value * (1.0 - value)
        store(errors, (hidden + output) * BLOCK, where(real_rows, error, 0.0))
    for unit in range(hidden):
        error = filled(0.0, BLOCK)
        for output in range(space.outputs.shape[1] - 1, -1, -1):  # R starts at the last
            weight = load_one(
                weights, hidden * fan_in + output * space.output_fan_in + 1 + unit, BLOCK
            )
            error += load(errors, (hidden + output) * BLOCK, BLOCK) * weight
        value = load(space.sources, (block, fan_in + 1 + unit, 0), BLOCK)
        store(errors, unit * BLOCK, error * (value * (1.0 - value)))
    for link in range(space.output_fan_in):
        store_down(
            training.into_outputs, link, load(space.sources, (block, fan_in + link, 0), BLOCK)
        )
    for unit in range(hidden):
        _accumulate(training.slopes, errors, unit, training.into_hidden, block * BLOCK)
    for unit in range(hidden, len(errors)):
        _accumulate(training.slopes, errors, unit, training.into_outputs, int(0))


@inlined
def _accumulate(
    slopes: FloatArray, errors: FloatArray, unit: int, sources: FloatArray, first_row: int
) -> None:
    for link in range(0, sources.shape[1], BLOCK):
        total = load(slopes, (unit, link), BLOCK)
        for lane in range(BLOCK):
            error = load_one(errors, unit * BLOCK + lane, BLOCK)
            total += load(sources, (first_row + lane, link), BLOCK) * error
        store(slopes, (unit, link), total)
