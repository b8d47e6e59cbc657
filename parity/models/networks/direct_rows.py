"""The rows that a direct network reads, and the names of its parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.options import MAX_HORIZON
from parity.data.panel import Panel
from parity.errors import InputError
from parity.kernels.network_driver import Architecture, Evaluator
from parity.models.batch import MISSING_VALUES, NOT_ESTIMABLE, TOO_SHORT
from parity.models.networks.ensemble import (
    Ensemble,
    Given,
    Input,
    Row,
    names_of_weights,
)
from parity.models.networks.training import Refusal
from parity.rcompat.summaries import column_means, refined_means, standard_deviations

Steps: TypeAlias = tuple[int, ...]

FEWEST_ROWS = 2  # for a standard deviation
_PREFIX = re.compile(r"step(\d+):(\d+)\.|step(\d+(?:\+\d+)*)\.")


class TrainingRows(NamedTuple):
    x: FloatArray  # scaled
    y: FloatArray
    centers: FloatArray
    scales: FloatArray
    dropped: bool


@dataclass(frozen=True)
class Lags:
    """The inputs at an origin: so many levels, newest first, then so many first differences."""

    levels: int
    differences: int

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        levels = [Input("level", back) for back in range(self.levels)]
        return (*levels, *(Input("difference", back) for back in range(self.differences)))

    @property
    def reach(self) -> int:
        """How far before its origin a row reads."""
        return max(self.levels - 1, self.differences)

    def at(self, values: FloatArray, origins: IntArray) -> FloatArray:
        recent = values[origins[:, None] - np.arange(self.reach + 1)]
        changes = recent[:, : self.differences] - recent[:, 1 : self.differences + 1]
        return np.hstack([recent[:, : self.levels], changes])

    def training_rows(
        self, panel: Panel, series: int, start: int, stop: int, steps: Steps
    ) -> TrainingRows:
        """A row for each of the window's values as the farthest step's target, newest first.

        Inputs may reach back before the window, but not before the series.
        """
        farthest, name = steps[-1], panel.name(series)
        oldest = max(start - farthest, panel.offsets[series] + self.reach)
        origins = np.arange(stop - 1 - farthest, oldest - 1, -1)
        if len(origins) < FEWEST_ROWS:
            raise Refusal(
                TOO_SHORT,
                f"For step {farthest}, DirectNNet needs {self.reach + farthest + FEWEST_ROWS} "
                f"observations and a window of {FEWEST_ROWS}, but {name} has "
                f"{stop - panel.offsets[series]}, with {stop - start} in the window. Give more "
                "data, or use fewer lags and diffs.",
            )
        x, y = self.at(panel.values, origins), panel.values[np.add.outer(origins, steps)]
        whole = ~(np.isnan(x).any(axis=1) | np.isnan(y).any(axis=1))
        x, y = x[whole], y[whole]
        if len(x) < FEWEST_ROWS:
            raise Refusal(
                MISSING_VALUES,
                f"Missing values in {name} up to {panel.label(stop - 1)} leave DirectNNet "
                f"{len(x)} whole rows, and it needs {FEWEST_ROWS}. Fill them, or use fewer lags.",
            )
        centers, scales = column_means(x), standard_deviations(x)
        if not scales.all():
            kind = self.inputs[scales.argmin()].kind
            raise Refusal(
                NOT_ESTIMABLE,
                f"DirectNNet cannot scale its inputs: the {kind}s of {name} are constant in the "
                f"window to {panel.label(stop - 1)}. Use "
                + ("Naive()." if kind == "level" else "diffs=0, or Drift()."),
            )
        return TrainingRows((x - centers) / scales, y, centers, scales, not whole.all())


def averaged_outputs(ensemble: Ensemble, x: FloatArray) -> FloatArray:
    """Rows x outputs, from inputs in the data's units."""
    evaluator = Evaluator(ensemble.architecture, len(x))
    outputs = evaluator.outputs(ensemble.weights, (x - ensemble.centers) / ensemble.scales)
    return outputs[0] if len(outputs) == 1 else refined_means(outputs)


def as_row(ensembles: Sequence[Ensemble]) -> Row:
    """One fit's parameters: step4.i1.center, ..., step4.i1.scale, ..., step4.net1.b->h1, ..."""
    names = _names(tuple((it.steps, it.architecture, len(it.weights)) for it in ensembles))
    parts = [part for it in ensembles for part in (it.centers, it.scales, it.weights.ravel())]
    return names, np.concatenate(parts)


def read_ensembles(lags: Lags, params: Mapping[str, float]) -> list[Ensemble]:
    """The inverse of `as_row`."""
    given, count, ensembles = Given(params), len(lags.inputs), []
    for steps in sorted({_steps_in(str(name)) for name in given.unread}):
        centers, scales = given.scaling(_input_prefixes(steps, count))
        shape, weights = given.networks(_prefix(steps), count, len(steps))
        ensembles.append(Ensemble(steps, lags.inputs, centers, scales, shape, weights))
    given.finish()
    if not ensembles:
        raise InputError("No parameters were given. Pass them as fit.params names them.")
    return ensembles


@lru_cache(maxsize=16)
def _names(layouts: tuple[tuple[Steps, Architecture, int], ...]) -> tuple[str, ...]:
    names: list[str] = []
    for steps, shape, repeats in layouts:
        inputs = _input_prefixes(steps, shape.inputs)
        names += [prefix + part for part in ("center", "scale") for prefix in inputs]
        names += names_of_weights(_prefix(steps), shape, repeats)
    return tuple(names)


def _input_prefixes(steps: Steps, count: int) -> list[str]:
    return [f"{_prefix(steps)}i{number + 1}." for number in range(count)]


def _prefix(steps: Steps) -> str:
    """step4. for one step; for a network with several outputs, step1:4. or step1+4."""
    if 1 < len(steps) == steps[-1] - steps[0] + 1:
        return f"step{steps[0]}:{steps[-1]}."
    return f"step{'+'.join(map(str, steps))}."


def _steps_in(name: str) -> Steps:
    if match := _PREFIX.match(name):
        first, last, listed = match.groups()
        bounds = sorted(map(int, listed.split("+") if listed else (first, last)))
        if 0 < bounds[0] <= bounds[-1] <= MAX_HORIZON:
            return tuple(bounds if listed else range(bounds[0], bounds[1] + 1))
    raise InputError(f"The parameter {name!r} must start with its step, as 'step4.i1.center' does.")
