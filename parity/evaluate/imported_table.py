"""Placing a table of forecasts in time: each row's series, target, origin and step."""

from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray, IntArray, distinct_rows
from parity.data.axis import Labels, counts_of
from parity.data.labels import as_labels, conformed, label_text, last_count_in
from parity.data.layout import listed
from parity.data.merging import AGREEMENT, merged_panel
from parity.data.options import MAX_HORIZON, whole_number
from parity.data.panel import Panel
from parity.data.values import as_array, as_floats
from parity.data.windows import Windows
from parity.errors import InputError
from parity.evaluate.imported_columns import ForecastColumns
from parity.evaluate.rows import UNKNOWN, Rows

_NO_TARGETS = "No column holds the targets' dates. Add one, or name it with time= (--time)."


class ForecastTable:
    """The table's rows, placed in one panel of the history and the actuals together.

    `origin` is one label for all rows and `step` one step, where no column holds them.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        columns: ForecastColumns,
        past: Panel | None,
        origin: Any,
        step: Any,
        period: int | None,
        gaps: str,
    ) -> None:
        self.frame, self.columns, self.past = frame, columns, past
        if columns.actual is None and past is None:
            raise InputError(
                f"No column holds the actuals. The columns are {listed(frame.columns)}. Name it "
                "with actual= (--actual), or give a history that covers the targets."
            )
        self.names, self.steps, self.common_origin = self._names(), self._steps(step), origin
        self.origin_labels = None if columns.origin is None else self._labels(columns.origin)
        self.targets = self._targets(gaps)
        pieces = self._pieces()
        # Without a history, steps are all that the places in the calendar are needed for.
        has_origin = columns.origin is not None or origin is not None
        placed = past is not None or (has_origin and not self.steps.any())
        rule = "fill" if placed and gaps != "ignore" else "ignore"
        self.panel, places = merged_panel(pieces, period, rule)
        self.target, self.history_at, self.origin_at = places
        self.series = np.arange(len(self.panel)).repeat(self.panel.lengths)[self.target]

    def numbers(self, column: Any) -> FloatArray:
        values = as_array(self.frame[column], f'Column "{column}"')
        return as_floats(values, f'Column "{column}"', lambda row: f"row {row + 1}")

    def place(self, row: int | np.integer[Any]) -> str:
        return f"{self.panel.name(self.series[row])} at {self.panel.label(self.target[row])}"

    def _names(self) -> Labels:
        ids = pd.Index(["y"]) if self.past is None else self.past.ids
        if self.columns.id is None:
            if len(ids) > 1:
                raise InputError(f"The history has {len(ids):,} series. Name each row's with id=.")
            return ids.repeat(len(self.frame))
        names: Labels = pd.Index(self.frame[self.columns.id])
        if names.hasnans:
            raise InputError(
                f"Row {names.isna().argmax() + 1} names no series. Name it, or drop it."
            )
        return names

    def _steps(self, step: Any) -> IntArray:
        """0 where they are not given."""
        if self.columns.h is None:
            return np.full(len(self.frame), 0 if step is None else whole_number("h", step))
        values, inverse = np.unique(self.numbers(self.columns.h), return_inverse=True)
        name = f'Each step in "{self.columns.h}"'
        steps = [whole_number(name, value, most=MAX_HORIZON) for value in values.tolist()]
        return np.array(steps)[inverse]

    def _labels(self, column: Any) -> Labels:
        labels = as_labels(self.frame[column], f'Column "{column}"')
        return labels if self.past is None else conformed(labels, self.past.labels)

    def _targets(self, gaps: str) -> Labels:
        if self.columns.time is not None:
            return self._labels(self.columns.time)
        if self.origin_labels is not None:
            if self.past is None or not self.steps.any() or gaps == "ignore":
                raise InputError(f"{_NO_TARGETS} Or give the steps, and a history on a calendar.")
            return self._after_origins(self.past, self.origin_labels)
        parts = [
            self.names,
            *([] if self.columns.model is None else [self.frame[self.columns.model].to_numpy()]),
        ]
        rank = self.frame.groupby(parts, observed=True).cumcount().to_numpy()
        if self.past is None:
            return pd.Index(rank)
        if len(self.past) > 1:
            raise InputError(_NO_TARGETS)
        if self.columns.actual is not None:
            # Undated rows are the history's own last values if they match them, or else follow it.
            repeats = np.arange(len(self.past.values))[-(rank.max() + 1) :]
            if len(repeats) > rank.max():
                own, given = self.past.values[repeats[rank]], self.numbers(self.columns.actual)
                if np.allclose(own, given, rtol=AGREEMENT, atol=0, equal_nan=True):
                    return self.past.labels[repeats[rank]]
        return self.past.future_labels(rank.max() + 1)[rank]

    def _after_origins(self, past: Panel, origins: Labels) -> Labels:
        """The label that lies each row's step after its origin, on the history's calendar."""
        _require_alike(origins, "origins", past.labels, "history")
        series, counts = self._ids_of(past).get_indexer(self.names), counts_of(origins)
        fold, first = distinct_rows(series, counts)
        calendars, horizon = past.calendars.take(series[first]), int(self.steps.max())
        following = calendars.following(counts[first], horizon)
        return calendars.axis.labels(following[fold * horizon + self.steps - 1])

    def _pieces(self) -> list[pd.DataFrame]:
        """The targets, the history and the origins, each as a long frame."""
        actuals = np.nan if self.columns.actual is None else self.numbers(self.columns.actual)
        targets = pd.DataFrame({"unique_id": self.names, "ds": self.targets, "y": actuals})
        history = origins = targets.iloc[:0]
        if self.past is not None:
            history = self._history(self.past)
        if self.origin_labels is not None:
            origins = targets.assign(ds=conformed(self.origin_labels, self.targets), y=np.nan)
        for what, piece in (("history", history), ("origins", origins)):
            _require_alike(self.targets, "targets", pd.Index(piece["ds"]), what)
        return [targets, history, origins]

    def _ids_of(self, past: Panel) -> Labels:
        """The history's series, under the table's names for them."""
        wanted, ids = self.names.unique(), past.ids
        if len(wanted) == len(past) == 1:
            return wanted  # a Series need not carry the name that the table gives it
        if len(absent := wanted.difference(ids, sort=False)):
            alike = absent.astype(str).isin(ids.astype(str)).any()
            hint = " One side names them by numbers, and the other by text." * bool(alike)
            raise InputError(f"The history lacks {listed(absent)}. It has {listed(ids)}.{hint}")
        return ids

    def _history(self, past: Panel) -> pd.DataFrame:
        ids, labels = self._ids_of(past), conformed(past.labels, self.targets)
        long = pd.DataFrame({"unique_id": ids.repeat(past.lengths), "ds": labels, "y": past.values})
        return long[ids.isin(self.names.unique()).repeat(past.lengths)]

    def _origins(self) -> tuple[IntArray, IntArray]:
        """Each row's origin as a position, and its step. An unknown step is 0."""
        steps = self.steps
        if self.origin_labels is not None:
            origin = self.origin_at
        elif self.common_origin is not None:
            origin = self._positions_of(self.common_origin)[self.series]
        elif steps.any():
            return self.target - steps, steps
        else:
            return self._end_of_history()
        if (early := origin >= self.target).any():
            raise InputError(
                f"The forecast of {self.place(early.argmax())} is not after its origin."
            )
        if self.past is not None and steps.any() and (wrong := origin + steps != self.target).any():
            row = int(wrong.argmax())
            raise InputError(
                f"The forecast of {self.place(row)} has h = {steps[row]}, but lies "
                f"{self.target[row] - origin[row]} after its origin. Correct one of them."
            )
        return origin, steps if steps.any() else self.target - origin

    def _positions_of(self, label: Any) -> IntArray:
        """By series. A label before a series' start lies as many steps before its first value."""
        panel, first = self.panel, self.panel.offsets[:-1]
        inside, count = panel.last_at_or_before(label), last_count_in(label, panel.labels)
        before = panel.calendars.steps_between(counts_of(panel.labels)[first], count)
        return np.where(inside < first, first + np.minimum(before, -1), inside)

    def _end_of_history(self) -> tuple[IntArray, IntArray]:
        if self.past is None:
            return self.target, np.zeros_like(self.target)
        last = np.zeros(len(self.panel), dtype=np.int64)
        np.maximum.at(
            last, np.searchsorted(self.panel.offsets, self.history_at, "right") - 1, self.history_at
        )
        overlaps = np.bincount(self.series, self.target <= last[self.series]) > 0
        origin = np.where(overlaps[self.series], self.target, last[self.series])
        return origin, self.target - origin

    def rows(self, window: int | None) -> tuple[IntArray, Rows]:
        """Which of the Rows each of the table's rows is, and the Rows."""
        origin, steps = self._origins()
        row_of, first = distinct_rows(self.series, origin, steps)
        fold, leaders = distinct_rows(self.series[first], origin[first])
        leaders = first[leaders]
        series, origin = self.series[leaders], origin[leaders]
        start = self.panel.offsets[series]
        labelled = (origin >= start) & (steps[leaders] > 0)
        if self.past is None and self.origin_labels is None:
            labelled[:] = False  # the places in the calendar are not known
        origin = np.where(labelled, origin, UNKNOWN)
        labels = self.panel.labels[origin].where(labelled)
        origin = np.where(labelled & self._covered()[origin], origin, UNKNOWN)
        stop = np.maximum(origin + 1, start)
        if window is not None:
            start = np.maximum(start, stop - whole_number("window", window))
        windows = Windows(series, start, stop)
        return row_of, Rows(
            self.panel, origin, labels, windows, fold, steps[first], self.target[first]
        )

    def _covered(self) -> BoolArray:
        """The positions that the history, or the actuals that continue it, really reach."""
        covered = np.zeros(len(self.panel.values), dtype=bool)
        if self.past is not None:
            covered[self.history_at] = covered[self.target] = True
        return covered


def _require_alike(ours: Labels, our_name: str, theirs: Labels, their_name: str) -> None:
    if ours.dtype != theirs.dtype:
        raise InputError(
            f"The {our_name} have labels such as {label_text(ours[0])}, and the {their_name} such "
            f"as {label_text(theirs[0])}. Label them alike."
        )
