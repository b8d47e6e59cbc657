"""Running a forecaster under control, and deciding whether other data moved its forecast."""

import random
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from parity.arrays import FloatArray

# The numbers in a result, by their path in it.
Numbers: TypeAlias = dict[str, FloatArray]

# Noise alone puts 12 runs all on one side of 12 others about once in 1.4 million tries.
ROUNDS_WHEN_NOISY = 12


@dataclass(frozen=True)
class Move:
    """The largest move of a result: where, by how much, and against what magnitude."""

    size: float
    path: str
    magnitude: float


class Trials:
    """Calls `forecaster(y, n)` from a fixed random state, and watches whether it repeats itself."""

    def __init__(
        self, forecaster: Callable[[Any, int], Any], dress: Callable[[FloatArray], Any], seed: int
    ) -> None:
        self._forecaster = forecaster
        self._dress = dress
        self._seed = seed
        self.repeatable = True

    def run(self, values: FloatArray, n: int) -> Numbers:
        with _seeded(self._seed):
            return dict(_numbers_in(self._forecaster(self._dress(values), n), ""))

    def run_again(self, values: FloatArray, n: int, earlier: list[Numbers]) -> None:
        """Add a run to the `earlier` ones on the same data."""
        with warnings.catch_warnings(action="ignore"):
            earlier.append(self.run(values, n))
        if _separation(earlier[:1], earlier[-1:]) is not None:
            self.repeatable = False

    def move(
        self, values: FloatArray, changed: FloatArray, n: int, usual: list[Numbers], rounds: int
    ) -> Move | None:
        """How every run on `changed` differs from every `usual` run, if they all do.

        The two kinds of run alternate, so a forecaster that drifts does not seem to have moved.
        """
        unusual: list[Numbers] = []
        while True:
            self.run_again(changed, n, unusual)
            move = _separation(usual, unusual)
            if move is None or len(unusual) >= (rounds if self.repeatable else ROUNDS_WHEN_NOISY):
                return move
            self.run_again(values, n, usual)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Python's and NumPy's global streams, put back afterwards. An RFunction seeds R itself."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _numbers_in(result: Any, path: str) -> Iterator[tuple[str, FloatArray]]:
    if is_dataclass(result) and not isinstance(result, type):
        result = {field.name: getattr(result, field.name) for field in fields(result)}
    if isinstance(result, Mapping | pd.DataFrame):
        # R's forecast objects carry their data and their model as well.
        is_forecast = isinstance(result, Mapping) and {"mean", "x", "method"} <= result.keys()
        for name, part in result.items():
            if not is_forecast or name in ("mean", "lower", "upper"):
                yield from _numbers_in(part, f"{path}[{name!r}]")
    elif isinstance(result, list | tuple) and not all(map(np.isscalar, result)):
        for place, part in enumerate(result):
            yield from _numbers_in(part, f"{path}[{place}]")
    elif result is not None:
        array = np.asarray(result).ravel()
        if array.dtype.kind in "OU":
            array = pd.to_numeric(pd.Series(array, dtype=object), errors="coerce").to_numpy()
        if array.dtype.kind in "biuf":
            yield path, array.astype(np.float64)


def _separation(left: Sequence[Numbers], right: Sequence[Numbers]) -> Move | None:
    """The widest gap between all runs on the left and all on the right; None if they overlap."""
    left_shapes, right_shapes = set(map(_shape, left)), set(map(_shape, right))
    if left_shapes.isdisjoint(right_shapes):
        return Move(np.inf, "", 1.0)
    if len(left_shapes | right_shapes) > 1:
        return None
    widest = None
    for path, first in left[0].items():
        one, other = (np.array([run[path] for run in side]) for side in (left, right))
        with np.errstate(invalid="ignore", over="ignore"):
            gaps = np.fmax(one.min(0) - other.max(0), other.min(0) - one.max(0))
        size = np.max(gaps, initial=0.0, where=gaps > 0)
        if size > (widest.size if widest else 0):
            widest = Move(float(size), path, float(np.nanmax(np.abs(first))))
    return widest


def _shape(numbers: Numbers) -> tuple[tuple[str, bytes], ...]:
    """Which numbers a result has: its paths, their lengths, and where values are missing."""
    return tuple((path, np.isnan(numbers[path]).tobytes()) for path in sorted(numbers))
