"""The rows that a backtest scores. They are the same for every model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.kernels.window_statistics import latest_observed
from parity.metrics.plain import window_scales

UNKNOWN = -1
VALUES_A_CALL = 10**8  # Ctrl-C is heard only between calls of a kernel


@dataclass(frozen=True, eq=False)
class Rows:
    """A row for each origin and step, sorted by series, origin and step.

    A *fold* is one origin of one series. For forecasts made elsewhere, a fold's position may be
    UNKNOWN; its training window is then empty. An unknown step is 0.
    """

    panel: Panel
    origin: IntArray  # by fold: a position
    origin_labels: "pd.Index[Any]"  # by fold
    windows: Windows  # by fold: the training window, which scales MASE
    fold: IntArray  # by row
    h: IntArray  # by row
    target: IntArray  # by row: a position

    def __len__(self) -> int:
        return len(self.fold)

    @cached_property
    def series(self) -> IntArray:
        return self.windows.series[self.fold]

    @cached_property
    def actual(self) -> FloatArray:
        return self.panel.values[self.target]

    @cached_property
    def origin_source(self) -> IntArray:
        """By fold: the position of the last value observed at or before the origin, or UNKNOWN."""
        found = np.empty_like(self.origin)
        first = self.panel.offsets[self.windows.series]
        latest_observed(self.panel.values, first, self.origin, np.ones_like(found), found)
        return found

    @cached_property
    def origin_value(self) -> FloatArray:
        """By row. It is also the naive forecast."""
        source = self.origin_source
        return np.where(source == UNKNOWN, np.nan, self.panel.values[source])[self.fold]

    @cached_property
    def window_scales(self) -> FloatArray:
        """By fold, in four rows: the MASE and RMSSE divisors, the least and the greatest value."""
        windows = self.windows
        cuts = np.flatnonzero(np.diff(np.cumsum(windows.added) // VALUES_A_CALL)) + 1
        columns = windows.start, windows.stop, self.panel.periods[windows.series]
        pieces = zip(*(np.split(column, cuts) for column in columns), strict=True)
        return np.hstack([window_scales(self.panel.values, *piece) for piece in pieces])

    @cached_property
    def previous(self) -> IntArray:
        """The row before each along its path, or -1.

        A path runs through successive origins at one step. In a series with one origin, it runs
        through the steps.
        """
        has_many_origins = np.bincount(self.windows.series, minlength=len(self.panel)) > 1
        path = np.where(has_many_origins[self.series], self.h, 0)
        order = np.lexsort((path, self.series))
        before, after = order[:-1], order[1:]
        same_path = (self.series[before] == self.series[after]) & (path[before] == path[after])
        previous = np.full(len(self), -1)
        previous[after[same_path]] = before[same_path]
        return previous
