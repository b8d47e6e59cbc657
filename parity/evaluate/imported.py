"""Forecasts that were made elsewhere, as the rows of a Backtest."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray, IntArray, distinct_rows
from parity.data.axis import Labels
from parity.data.labels import as_labels, conformed, label_text
from parity.data.layout import listed, plain, with_index_as_columns
from parity.data.merging import AGREEMENT, merged_panel
from parity.data.options import as_levels, bound_names, whole_number
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.data.values import as_array, as_floats
from parity.data.windows import Windows
from parity.errors import InputError
from parity.evaluate.imported_columns import ForecastColumns, find_forecast_columns
from parity.evaluate.rows import UNKNOWN, Rows


def read_forecasts(
    forecasts: pd.DataFrame,
    history: Any = None,
    *,
    id: Any = None,
    time: Any = None,
    actual: Any = None,
    origin: Any = None,
    h: Any = None,
    models: Sequence[Any] | None = None,
    period: int | None = None,
    window: int | None = None,
    gaps: str = "error",
) -> tuple[Rows, dict[str, dict[str, FloatArray]], FloatArray]:
    """Read a wide table (actual and a column a model) or a long one (model, forecast).

    `id`, `time`, `actual` and `models` name columns that are not found by their headers. `origin`
    is a column or one label; `h` is a column or one step. Given neither, the origin is the end of a
    `history` that stops before the targets, and is otherwise unknown. MASE is scaled by all of the
    history up to each origin, or by its last `window` values.
    """
    if not isinstance(forecasts, pd.DataFrame) or forecasts.empty:
        raise InputError("The forecasts must be a table with at least one row.")
    frame = with_index_as_columns(forecasts)
    given = {"id": id, "time": time, "actual": actual}
    if origin is not None and plain(origin) in map(plain, frame.columns):
        given["origin"], origin = origin, None
    if h is not None and not isinstance(h, Integral):
        given["h"], h = h, None
    listed_models = (
        [models] if isinstance(models, str) else None if models is None else list(models)
    )
    named = {part: name for part, name in given.items() if name is not None}
    columns = find_forecast_columns(frame, named, listed_models)
    past = None if history is None else as_panel(history, period=period, gaps=gaps)
    table = _Table(frame, columns, past, period, gaps)
    row_of, rows = table.rows(*table.origins(origin, h), window)
    levels = as_levels(columns.levels)
    return rows, _predictions(table, row_of, len(rows), levels, listed_models), levels


class _Table:
    """The table's rows, placed in one panel of the history and the actuals together."""

    def __init__(
        self,
        frame: pd.DataFrame,
        columns: ForecastColumns,
        past: Panel | None,
        period: int | None,
        gaps: str,
    ) -> None:
        self.frame, self.columns, self.past = frame, columns, past
        if columns.actual is None and past is None:
            raise InputError(
                f"No column holds the actuals. The columns are {listed(frame.columns)}. Name it "
                "with actual= (--actual), or give a history that covers the targets."
            )
        self.names = self._names()
        self.targets = self._targets()
        self.origin_labels = None if columns.origin is None else self._labels(columns.origin)
        pieces = self._pieces()
        # Without a history, steps are all that the places in the calendar are needed for.
        placed = past is not None or (columns.origin is not None and columns.h is None)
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

    def _labels(self, column: Any) -> Labels:
        labels = as_labels(self.frame[column], f'Column "{column}"')
        return labels if self.past is None else conformed(labels, self.past.labels)

    def _targets(self) -> Labels:
        if self.columns.time is not None:
            return self._labels(self.columns.time)
        parts = [
            self.names,
            *([] if self.columns.model is None else [self.frame[self.columns.model].to_numpy()]),
        ]
        rank = self.frame.groupby(parts, observed=True).cumcount().to_numpy()
        if self.past is None:
            return pd.Index(rank)
        if len(self.past) > 1 or self.columns.origin is not None:
            raise InputError("No column holds the targets' dates. Add one, or name it with time=.")
        if self.columns.actual is not None:
            # Undated rows are the history's own last values if they match them, or else follow it.
            repeats = np.arange(len(self.past.values))[-(rank.max() + 1) :]
            if len(repeats) > rank.max():
                own, given = self.past.values[repeats[rank]], self.numbers(self.columns.actual)
                if np.allclose(own, given, rtol=AGREEMENT, atol=0, equal_nan=True):
                    return self.past.labels[repeats[rank]]
        return self.past.future_labels(rank.max() + 1)[rank]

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
            if piece["ds"].dtype != targets["ds"].dtype:
                raise InputError(
                    f"The targets have labels such as {label_text(self.targets[0])}, and the "
                    f"{what} such as {label_text(piece['ds'].iloc[0])}. Label them alike."
                )
        return [targets, history, origins]

    def _history(self, past: Panel) -> pd.DataFrame:
        wanted, ids = self.names.unique(), past.ids
        if len(wanted) == len(past) == 1:
            ids = wanted  # a Series need not carry the name that the table gives it
        if len(absent := wanted.difference(ids, sort=False)):
            raise InputError(f"The history lacks {listed(absent)}. It has {listed(ids)}.")
        labels = conformed(past.labels, self.targets)
        long = pd.DataFrame({"unique_id": ids.repeat(past.lengths), "ds": labels, "y": past.values})
        return long[ids.isin(wanted).repeat(past.lengths)]

    def origins(self, label: Any, step: int | None) -> tuple[IntArray, IntArray]:
        """Each row's origin as a position, and its step. An unknown step is 0."""
        steps = np.zeros_like(self.target)
        if step is not None:
            steps[:] = whole_number("h", step)
        elif self.columns.h is not None:
            values, inverse = np.unique(self.numbers(self.columns.h), return_inverse=True)
            steps = np.array(
                [whole_number(f'Each step in "{self.columns.h}"', v) for v in values.tolist()]
            )[inverse]
        if self.origin_labels is not None:
            origin = self.origin_at
        elif label is not None:
            origin = self.panel.last_at_or_before(label)[self.series]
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

    def rows(self, origin: IntArray, steps: IntArray, window: int | None) -> tuple[IntArray, Rows]:
        """Which of the Rows each of the table's rows is, and the Rows."""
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


def _predictions(
    table: _Table, row_of: IntArray, count: int, levels: FloatArray, wanted: list[Any] | None
) -> dict[str, dict[str, FloatArray]]:
    columns, everything = table.columns, np.arange(len(row_of))
    parts = {name: (everything, source) for name, source in columns.sources.items()}
    if columns.model is not None:
        (source,) = columns.sources.values()
        codes, names = pd.factorize(table.frame[columns.model])
        if (codes < 0).any():
            raise InputError(f"Row {codes.argmin() + 1} names no model. Name it, or drop it.")
        parts = {str(name): (everything[codes == code], source) for code, name in enumerate(names)}
        if absent := [name for name in wanted or () if name not in parts]:
            raise InputError(
                f"There is no model {listed(absent)}. There are {listed(list(parts))}."
            )
        parts = {name: parts[name] for name in wanted or parts}
    predictions: dict[str, dict[str, FloatArray]] = {}
    for name, (own, source) in parts.items():
        rows = row_of[own]
        if len(row_of) > count and (twice := pd.Index(rows).duplicated()).any():
            raise InputError(
                f'"{name}" has two forecasts of {table.place(own[twice.argmax()])}. Drop one, or '
                "tell them apart with a column origin or h."
            )
        predictions[name] = {
            key: np.full(count, np.nan) for key in ["forecast", *bound_names(levels)]
        }
        for key, column in source.items():
            predictions[name][key][rows] = table.numbers(column)[own]
    return predictions
