"""Trained networks with all that a forward pass needs, and their form as named parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from parity.arrays import FloatArray
from parity.errors import InputError
from parity.kernels.network_driver import Architecture
from parity.models.batch import Parameters
from parity.rcompat.network import weight_names

Row: TypeAlias = tuple[tuple[str, ...], FloatArray]  # one fit's names and values
NO_PARAMETERS: Row = ((), np.empty(0))


class Input(NamedTuple):
    """What one input reads, before scaling, for a forecast from the origin t."""

    kind: Literal["level", "difference", "regressor"]
    offset: int  # y[t - offset]; y[t - offset] - y[t - offset - 1]; or that column of xreg at t + 1


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Networks that share their inputs, and whose outputs are averaged.

    An input is (value - center) / scale. A hidden unit is the logistic of its bias plus its
    weighted inputs, and exactly 0 below -15 and 1 above 15. An output is linear. The forecast of
    `steps[k]` is the mean of output k, times `target_scale`, plus `target_center`. With a
    `lambda_`, levels are read, and forecasts come out, on that Box-Cox scale.
    """

    steps: tuple[int, ...]
    inputs: tuple[Input, ...]
    centers: FloatArray
    scales: FloatArray
    architecture: Architecture
    weights: FloatArray  # a line a network, in R's order
    target_center: float = 0.0
    target_scale: float = 1.0
    lambda_: float | None = None

    @property
    def hidden_weights(self) -> FloatArray:
        """Networks x hidden units x (bias, inputs)."""
        shape = self.architecture
        weights = self.weights[:, : shape.hidden * shape.hidden_fan_in]
        return weights.reshape(len(weights), shape.hidden, shape.hidden_fan_in)

    @property
    def output_weights(self) -> FloatArray:
        """Networks x outputs x (bias, hidden units, and the inputs if `architecture.skip`)."""
        shape = self.architecture
        weights = self.weights[:, shape.hidden * shape.hidden_fan_in :]
        return weights.reshape(len(weights), shape.outputs, shape.output_fan_in)


@lru_cache(maxsize=64)
def names_of_weights(prefix: str, shape: Architecture, repeats: int) -> tuple[str, ...]:
    names = weight_names(shape)
    return tuple(f"{prefix}net{number + 1}.{name}" for number in range(repeats) for name in names)


def as_table(rows: Sequence[Row]) -> Parameters:
    """A fit can have thousands of names, so each distinct layout of them is looked up once."""
    column: dict[str, int] = {}
    places = {
        names: np.array([column.setdefault(name, len(column)) for name in names], dtype=np.int64)
        for names in dict.fromkeys(names for names, _ in rows)
    }
    table = np.full((len(rows), len(column)), np.nan)
    for fit, (names, values) in enumerate(rows):
        table[fit, places[names]] = values
    return Parameters(list(column), table)


class Given:
    """Named parameters from elsewhere. It knows which of them have been read."""

    def __init__(self, params: Mapping[str, float]) -> None:
        self.unread = dict(params)

    def __contains__(self, name: str) -> bool:
        return name in self.unread

    def numbers(self, names: Sequence[str]) -> FloatArray:
        values = np.empty(len(names))
        for index, name in enumerate(names):
            if name not in self.unread:
                raise InputError(f"The parameters lack {name!r}. Name them as fit.params does.")
            value = self.unread.pop(name)
            if not isinstance(value, int | float | np.number) or not np.isfinite(value):
                raise InputError(f"The parameter {name!r} must be a finite number, not {value!r}.")
            values[index] = value
        return values

    def scaling(self, prefixes: Sequence[str]) -> tuple[FloatArray, FloatArray]:
        centers = self.numbers([f"{prefix}center" for prefix in prefixes])
        scales = self.numbers([f"{prefix}scale" for prefix in prefixes])
        if (scales <= 0).any():
            name = f"{prefixes[int(scales.argmin())]}scale"
            raise InputError(f"The parameter {name!r} must be above 0.")
        return centers, scales

    def networks(self, prefix: str, inputs: int, outputs: int) -> tuple[Architecture, FloatArray]:
        """The names tell the hidden units, any skip-layer connections and the repeats."""
        hidden = self._count(rf"{re.escape(prefix)}net1\.b->h\d+")
        repeats = self._count(rf"{re.escape(prefix)}net\d+\.b->o1?")
        skip = self._count(rf"{re.escape(prefix)}net1\.i1->o1?") > 0
        shape = Architecture(inputs, hidden, outputs, skip)
        weights = self.numbers(names_of_weights(prefix, shape, max(repeats, 1)))
        return shape, weights.reshape(-1, shape.weight_count)

    def finish(self) -> None:
        if self.unread:
            raise InputError(
                f"The parameter {next(iter(self.unread))!r} has no place in this network. "
                "Check the lags and the regressors, and name the parameters as fit.params does."
            )

    def _count(self, pattern: str) -> int:
        matches = re.compile(pattern).fullmatch
        return sum(matches(str(name)) is not None for name in self.unread)
