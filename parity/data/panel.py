"""Series laid end to end: the form in which every model and metric sees data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray, concatenated_ranges, offsets_of


@dataclass(frozen=True, eq=False)
class Panel:
    """Series `i` is `values[offsets[i]:offsets[i + 1]]`; a *position* indexes `values`.

    `values` is C-contiguous, writable, owned by the panel, and holds NaN where a value is missing.
    `labels` and the rows of `xreg` run alongside it. `ids` and `periods` have one entry a series.
    """

    values: FloatArray
    offsets: IntArray
    ids: "pd.Index[Any]"
    labels: "pd.Index[Any]"
    periods: IntArray
    xreg: FloatArray | None = None
    xreg_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.periods)

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    def series_at(self, position: int) -> int:
        return int(np.searchsorted(self.offsets, position, side="right")) - 1

    def name(self, series: int) -> str:
        """The series as a message quotes it."""
        return f'"{self.ids[series]}"'

    def label(self, position: int) -> str:
        """A position's label as a message gives it."""
        return str(self.labels[position])

    def spans(self, series: IntArray, start: IntArray, stop: IntArray) -> "Panel":
        """A panel whose series are copies of these spans of positions."""
        positions = concatenated_ranges(start, stop - start)
        return Panel(
            self.values[positions],
            offsets_of(stop - start),
            self.ids[series],
            self.labels[positions],
            self.periods[series],
            None if self.xreg is None else self.xreg[positions],
            self.xreg_names,
        )

    def take(self, series: IntArray) -> "Panel":
        """A panel of these series alone."""
        return self.spans(series, self.offsets[series], self.offsets[series + 1])

    def future_labels(self, count: int) -> "pd.Index[Any]":
        """The next `count` labels of each series, end to end."""
        return self.labels[np.repeat(self.offsets[1:] - 1, count)] + np.tile(
            np.arange(1, count + 1), len(self)
        )

    def steps_to(self, label: object) -> IntArray:
        """For each series, the steps from its last observation to `label`; 0 or less is inside."""
        last = self.labels[self.offsets[1:] - 1]
        if isinstance(last, pd.PeriodIndex):
            return pd.Period(str(label), freq=last.freq).ordinal - last.asi8
        return int(str(label)) - np.asarray(last)
