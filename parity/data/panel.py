"""Series laid end to end: the form in which every model and metric sees data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray, concatenated_ranges, offsets_of
from parity.data.axis import axis_of, counts_of
from parity.data.calendars import Calendars
from parity.data.labels import label_text, last_count_in
from parity.data.spacing import find_spacing
from parity.errors import InputError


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
    known_calendars: Calendars | None = None  # None: read them from the labels when needed
    periods_given: bool = False  # by the user, and not by the calendar

    def __len__(self) -> int:
        return len(self.periods)

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def calendars(self) -> Calendars:
        if self.known_calendars is not None:
            return self.known_calendars
        axis, counts = axis_of(self.labels.dtype), counts_of(self.labels)
        return find_spacing(axis, counts, self.offsets).calendars

    def series_at(self, position: int) -> int:
        return int(np.searchsorted(self.offsets, position, side="right")) - 1

    def name(self, series: int) -> str:
        """The series as a message quotes it."""
        return f'"{self.ids[series]}"'

    def label(self, position: int) -> str:
        """A position's label as a message gives it."""
        label = self.labels[position]
        if not isinstance(label, pd.Timestamp):
            return str(label)
        return label_text(label, self.calendars.scale(self.series_at(position % len(self.values))))

    def calendar_name(self, series: int) -> str:
        """Such as "monthly", "business days" or "every 15 minutes"; "numbered" without dates."""
        return self.calendars.name(series)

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
            None if self.known_calendars is None else self.known_calendars.take(series),
            self.periods_given,
        )

    def take(self, series: IntArray) -> "Panel":
        """A panel of these series alone."""
        return self.spans(series, self.offsets[series], self.offsets[series + 1])

    def future_labels(self, count: int) -> "pd.Index[Any]":
        """The next `count` labels of each series, end to end."""
        labels = self.labels
        if isinstance(labels, pd.RangeIndex) and len(self) == 1:
            first = labels.start + len(labels) * labels.step
            return pd.RangeIndex(first, first + count * labels.step, labels.step, name=labels.name)
        calendars, last = self.calendars, self._last_counts()
        counts = calendars.following(last, count)
        if np.count_nonzero(counts <= last.repeat(count)):
            raise InputError(
                f"{count:,} steps ahead lies past the last date that a {labels.dtype} index "
                "can hold. Ask for fewer steps, or label the series with periods."
            )
        return calendars.axis.labels(counts, labels.name)

    def steps_to(self, label: object) -> IntArray:
        """For each series, the steps from its last observation to `label`; 0 or less is inside.

        A label coarser than the calendar means its end: "2021" is December for monthly data.
        """
        return self.calendars.steps_between(self._last_counts(), last_count_in(label, self.labels))

    def last_at_or_before(self, label: object) -> IntArray:
        """For each series, the position of its last observation up to the end of `label`.

        A series that starts later gets the position before its first, `offsets[series] - 1`.
        """
        reached = counts_of(self.labels) <= last_count_in(label, self.labels)
        return self.offsets[:-1] + np.add.reduceat(reached, self.offsets[:-1], dtype=np.int64) - 1

    def _last_counts(self) -> IntArray:
        counts = counts_of(self.labels)
        return counts[-1:] if len(self) == 1 else counts[self.offsets[1:] - 1]
