"""Training and running networks on plain matrices: the buffers that the kernels work in."""

import math
import platform
from functools import cache
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.bfgs import CONVERGED, new_search
from parity.kernels.network import (
    BLOCK,
    NOT_BEGUN,
    Training,
    Workspace,
    predict,
    train,
)
from parity.kernels.network_logistic import EVERY_LANE, SATURATION, WIDTH, Room
from parity.kernels.tiles import SIDE
from parity.parallel import TASK_SECONDS, stop_if_abandoned

_CACHE_LINE = 64
_FIRST_GLIBC_WITH_BOUND = (2, 28)
_TRIAL_POINTS = 8192


class Architecture(NamedTuple):
    """Weights are ordered by receiving unit, hidden ones first, and a unit's bias leads."""

    inputs: int
    hidden: int
    outputs: int = 1
    skip: bool = False  # whether the inputs also feed the outputs, after the hidden units
    linear: bool = True  # else the outputs are logistic too

    @property
    def hidden_fan_in(self) -> int:
        return 1 + self.inputs

    @property
    def output_fan_in(self) -> int:
        return 1 + self.hidden + self.skip * self.inputs

    @property
    def weight_count(self) -> int:
        return self.hidden * self.hidden_fan_in + self.outputs * self.output_fan_in

    def seconds_per_iteration(self, rows: int) -> float:
        """Roughly. It sizes parallel tasks, and changes no result."""
        count = self.weight_count
        return 5e-7 + 2.5e-10 * count * (rows + count)


class Settings(NamedTuple):
    decay: float
    abstol: float
    reltol: float
    maxit: int


class Trained(NamedTuple):
    """A row or an entry for each network."""

    weights: FloatArray
    losses: list[float]
    statuses: list[int]  # those of kernels/bfgs.py


class Evaluator:
    """Runs networks of one architecture on a fixed number of rows."""

    def __init__(self, shape: Architecture, rows: int, distrusted: int | None = None) -> None:
        self.shape = shape
        blocks, sums = _padded(rows) // BLOCK, shape.hidden * BLOCK
        lines = shape.hidden_fan_in + _padded(shape.output_fan_in, SIDE)
        sources = _aligned_zeros(blocks, lines, BLOCK)
        sources[:, 0] = sources[:, shape.hidden_fan_in] = 1
        places, doubts = np.zeros((2, sums // WIDTH), dtype=np.int64)
        lanes = distrusted_lanes() if distrusted is None else distrusted
        arguments, powers, growths = _aligned_zeros(3, sums)
        self.space = Workspace(
            rows,
            shape.hidden,
            shape.hidden_fan_in,
            shape.output_fan_in,
            shape.linear,
            sources,
            _aligned_zeros(blocks, shape.outputs, BLOCK),
            Room(arguments, powers, growths, places, doubts, lanes),
        )

    def set_inputs(self, x: FloatArray) -> None:
        shape, blocks, sources = self.shape, _in_blocks(x), self.space.sources
        sources[:, 1 : shape.hidden_fan_in] = blocks
        if shape.skip:
            stop = shape.hidden_fan_in + shape.output_fan_in
            sources[:, stop - shape.inputs : stop] = blocks

    def outputs(self, weights: FloatArray, x: FloatArray) -> FloatArray:
        """Networks x rows x outputs, from a line of `weights` for each network."""
        self.set_inputs(x)
        results = np.empty((len(weights), len(x), self.shape.outputs))
        predict(self.space, weights, results)
        return results


def train_networks(
    shape: Architecture, settings: Settings, x: FloatArray, y: FloatArray, starts: FloatArray
) -> Trained:
    """Fit rows x outputs `y` to rows x inputs `x`, once from each line of `starts`."""
    evaluator = Evaluator(shape, len(x))
    evaluator.set_inputs(x)
    training = _training(shape, settings, x, y)
    search = new_search(shape.weight_count)
    search = search._replace(tiles=_aligned_zeros(len(search.tiles)))
    budget = math.ceil(TASK_SECONDS / shape.seconds_per_iteration(len(x)))
    trained = Trained(np.empty_like(starts), [], [])
    for start, weights in zip(starts, trained.weights, strict=True):
        search.point[:], status = start, NOT_BEGUN
        while status < CONVERGED:
            stop_if_abandoned()
            status = train(evaluator.space, training, search, status, budget)
        weights[:] = search.point
        trained.losses.append(search.state["minimum"].item())
        trained.statuses.append(status)
    return trained


@cache
def distrusted_lanes() -> int:
    """None where the C library documents the accuracy that the vector logistic counts on, and is
    seen to agree with it. Elsewhere all, which costs speed and never identity."""
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < _FIRST_GLIBC_WITH_BOUND:
        return EVERY_LANE
    sums = np.linspace(-SATURATION, SATURATION, _TRIAL_POINTS)
    agree = np.array_equal(logistic_values(sums, 0), logistic_values(sums, EVERY_LANE))
    return 0 if agree else EVERY_LANE


def logistic_values(sums: FloatArray, distrusted: int) -> FloatArray:
    """A hidden unit's value at each sum, by a network that passes both on unchanged."""
    evaluator = Evaluator(Architecture(1, 1), len(sums), distrusted)
    return evaluator.outputs(np.array([[0.0, 1.0, 0.0, 1.0]]), sums[:, None])[0, :, 0]


def _training(shape: Architecture, settings: Settings, x: FloatArray, y: FloatArray) -> Training:
    by_row = _aligned_zeros(_padded(len(x)), _padded(shape.hidden_fan_in))
    by_row[:, 0] = 1
    by_row[: len(x), 1 : shape.hidden_fan_in] = x
    widest = max(shape.hidden_fan_in, shape.output_fan_in)
    return Training(
        np.ascontiguousarray(_in_blocks(y)),
        by_row,
        _aligned_zeros(shape.hidden + shape.outputs, BLOCK),
        _aligned_zeros(shape.hidden + shape.outputs, _padded(widest)),
        *settings,
    )


def _padded(count: int, unit: int = BLOCK) -> int:
    return count + -count % unit


def _in_blocks(matrix: FloatArray) -> FloatArray:
    """Rows x columns as blocks x columns x BLOCK."""
    rows, columns = matrix.shape
    padded = np.zeros((_padded(rows), columns))
    padded[:rows] = matrix
    return padded.reshape(len(padded) // BLOCK, BLOCK, columns).transpose(0, 2, 1)


def _aligned_zeros(*shape: int) -> FloatArray:
    """Zeros that start on a cache line: a vector that straddles two takes twice as long to load."""
    count = math.prod(shape)
    memory = np.zeros(count + _CACHE_LINE // 8)
    first = -memory.ctypes.data % _CACHE_LINE // 8
    return memory[first : first + count].reshape(shape)
