"""The user's own forecaster as a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import IntArray
from parity.data.options import bound_names
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.base import Model
from parity.models.batch import Estimates, Forecasts, InSample, Parameters, Request
from parity.models.foreign import origin_by_origin


@dataclass(frozen=True, repr=False)
class Function(Model):
    """`function(y, h)` gets a Series that ends at the origin, and returns steps 1 to h.

    To give intervals too, it may return a table with the columns `mean`, `lo80`, `hi80`, ..., or
    R's forecast object. The seasonal period is `y.attrs["period"]`, and an RFunction's `frequency`.
    """

    function: Callable[["pd.Series[float]", int], Any]

    default_level = ()

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"Function needs a function (y, h), not {self.function!r}.")

    def needs_whole_series(self, with_intervals: bool) -> bool:
        return True  # it may keep state, so it meets a series' origins in order

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        return _Calls(self.function, windows.lengths)


class _Calls(Estimates):
    def __init__(
        self, function: Callable[["pd.Series[float]", int], Any], lengths: IntArray
    ) -> None:
        self.name = f"Function({getattr(function, '__name__', type(function).__name__)})"
        super().__init__([self.name] * len(lengths))
        self.function, self.lengths = function, lengths

    def parameters(self) -> Parameters:
        return Parameters([], np.empty((len(self.methods), 0)))

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        horizon, bounds = int(request.steps[-1]), bound_names(request.levels)
        for fit in np.unique(request.fit[request.stop - request.start > self.lengths[request.fit]]):
            self.notes[int(fit)] = (
                f"{self.name} has no parameters to freeze, so despite refit or gap it got all the "
                "data from the start of its window up to each origin."
            )

        def call(fit: int, known: "pd.Series[float]") -> Forecasts:
            result = self.function(known, horizon)
            table = result if hasattr(result, "keys") and "mean" in result else {"mean": result}
            mean = np.asarray(table["mean"], dtype=np.float64).ravel()
            if result is None or len(mean) != horizon:
                found = "None" if result is None else f"{len(mean)}"
                raise ValueError(f"it must return h = {horizon} forecasts, and returned {found}.")
            if not bounds:
                return Forecasts(mean)
            absent = np.full(horizon, np.nan)
            given = _bounds_from_r(table) if "level" in table and "lower" in table else table
            columns = np.column_stack([given.get(name, absent) for name in bounds])
            return Forecasts(mean, columns[:, 0::2], columns[:, 1::2])

        return origin_by_origin(self.name, panel, request, call)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        unknown = np.full(len(panel.values), np.nan)
        return InSample(unknown, unknown)


def _bounds_from_r(forecast: Any) -> dict[str, Any]:
    """R's `lower` and `upper`, which have a column a level, as lo80, hi80, ..."""
    levels = np.atleast_1d(forecast["level"])
    sides = [
        np.reshape(np.asarray(forecast[side]), (-1, len(levels))) for side in ("lower", "upper")
    ]
    columns = [side[:, index] for index in range(len(levels)) for side in sides]
    return dict(zip(bound_names(levels), columns, strict=True))
