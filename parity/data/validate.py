"""The one place where a user's data becomes a Panel."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray, offsets_of
from parity.data import regressors
from parity.data.axis import axis_of, counts_of
from parity.data.calendars import evident_calendar
from parity.data.faults import duplicate_error, spacing_error
from parity.data.layout import find_column, find_layout, listed, with_index_as_columns
from parity.data.options import one_of, whole_number
from parity.data.panel import Panel
from parity.data.rows import Rows, as_table, check_size, rows_of_sequence, rows_of_table
from parity.data.spacing import IRREGULAR, filled, find_spacing
from parity.errors import InputError

Gaps = Literal["error", "fill", "ignore"]
GAPS: tuple[Gaps, ...] = ("error", "fill", "ignore")
MAX_PERIOD = 1_000_000

_Regressors = tuple[FloatArray | None, tuple[str, ...]]


def as_panel(
    y: Any,
    *,
    period: int | None = None,
    xreg: Any = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    gaps: str = "error",
) -> Panel:
    """Validate a list, an array, a Series or a DataFrame, long or wide, and its regressors.

    Rows are put in order of series and time. A gap in a calendar is an error, unless `gaps` is
    "fill", which inserts missing values, or "ignore", which treats the rows as consecutive.
    """
    if gaps not in GAPS:
        one_of("gaps", gaps, GAPS)
    if period is not None:
        period = whole_number("period", period, most=MAX_PERIOD)
    if isinstance(y, Panel):
        return _amended(y, period, xreg)
    if (frame := as_table(y)) is not None:
        rows, columns = _from_table(frame, xreg, id, time, value)
    else:
        rows, columns = _from_sequence(y, xreg, id, time, value)
    if math.isnan(rows.values[0]) and np.isnan(rows.values).all():
        name = f'"{rows.ids[0]}"' if len(rows.ids) == 1 else "the data"
        raise InputError(f"Every value of {name} is missing. Give at least one observation.")
    calendars = evident_calendar(rows.labels) if len(rows.ids) == 1 else None
    if calendars is None:
        return _amended(_on_calendars(rows, columns, gaps), period, None)
    given = period is not None
    periods = np.array([period]) if given else calendars.periods.copy()
    offsets = np.array([0, len(rows.values)])
    return Panel(rows.values, offsets, rows.ids, rows.labels, periods, *columns, calendars, given)


def future_regressors(panel: Panel, xreg: Any, count: int) -> FloatArray | None:
    """The regressors for the next `count` steps, as series x steps x columns; None without any."""
    names = list(panel.xreg_names)
    if panel.xreg is None:
        if xreg is not None:
            raise InputError("The model was fitted without regressors. Leave xreg out.")
        return None
    if xreg is None:
        raise InputError(f"Pass xreg with the next {count:,} values of {listed(names)}.")
    series = np.arange(len(panel)).repeat(count)
    wanted = Rows(np.empty(len(series)), panel.future_labels(count), panel.ids, series)
    values = regressors.coming_regressors(xreg, wanted, names)
    return values.reshape(len(panel), count, len(names))


def steps_covered(panel: Panel, xreg: Any) -> int:
    """How far one series' coming regressors reach. Rows that are labelled as past do not count."""
    table = regressors.regressor_table(xreg)
    count = max(len(table), 1)
    wanted = Rows(np.empty(count), panel.future_labels(count), panel.ids, np.zeros(count, np.int64))
    rows = regressors.split_keys(table, wanted)[1]
    return count if rows is None else int(np.flatnonzero(rows >= 0).max(initial=0)) + 1


def _amended(panel: Panel, period: int | None, xreg: Any) -> Panel:
    if period is not None:
        panel = replace(panel, periods=np.full(len(panel), period), periods_given=True)
    if xreg is not None:
        rows = Rows(
            panel.values, panel.labels, panel.ids, np.arange(len(panel)).repeat(panel.lengths)
        )
        values, names = regressors.past_regressors(xreg, rows, labelled=True, id=None)
        panel = replace(panel, xreg=values, xreg_names=names)
    return panel


def _from_sequence(y: Any, xreg: Any, id: Any, time: Any, value: Any) -> tuple[Rows, _Regressors]:
    if id is not None or time is not None or value is not None:
        raise InputError(f"id, time and value name columns, but y is {type(y).__name__}.")
    rows = rows_of_sequence(y)
    labels = rows.labels
    if labels.dtype.kind == "i" and not labels.is_monotonic_increasing and labels.min() == 0:
        raise InputError(
            "The index holds row numbers that are out of order, so the order in time is unclear. "
            "Use y.sort_index() to follow them, or y.reset_index(drop=True) to follow the rows."
        )
    if xreg is None:
        return rows, (None, ())
    return rows, regressors.past_regressors(xreg, rows, isinstance(y, pd.Series), None)


def _from_table(
    given: pd.DataFrame, xreg: Any, id: Any, time: Any, value: Any
) -> tuple[Rows, _Regressors]:
    check_size(given.size)
    frame = with_index_as_columns(given)
    names = [find_column(frame, name, "xreg") for name in regressors.column_names(xreg)]
    layout = find_layout(frame, id, time, value, names)
    if xreg is not None and len(layout.values) == 1:
        layout = layout._replace(wide=False)
    rows = rows_of_table(frame, layout)
    if given.index.name is None and layout.time not in given.columns:
        rows.labels = rows.labels.rename(None)
    if xreg is None:
        return rows, (None, ())
    alongside = frame[names] if names else regressors.rows_alongside(xreg, given, layout)
    if alongside is not None:
        return rows, regressors.past_regressors(alongside, rows, labelled=False, id=None)
    return rows, regressors.past_regressors(xreg, rows, labelled=True, id=layout.id)


def _on_calendars(rows: Rows, columns: _Regressors, gaps: str) -> Panel:
    """Sort the rows, find each series' calendar, and deal with the gaps in it."""
    values, labels, (xreg, names) = rows.values, rows.labels, columns
    axis, counts = axis_of(labels.dtype), counts_of(labels)
    series = np.zeros(len(values), dtype=np.int64) if rows.series is None else rows.series
    offsets = offsets_of(np.bincount(series))
    if (order := _order(series, counts)) is not None:
        values, labels, counts, series = values[order], labels[order], counts[order], series[order]
        xreg = None if xreg is None else xreg[order]
        if (twice := (counts[1:] == counts[:-1]) & (series[1:] == series[:-1])).any():
            row = int(twice.argmax())
            raise duplicate_error(f'"{rows.ids[series[row]]}"', axis, counts, row)
    spacing = find_spacing(axis, counts, offsets)
    if gaps != "ignore" and spacing.missing.any():
        irregular = spacing.missing == IRREGULAR
        if gaps == "error" or irregular.any():
            first = int(np.argmax(spacing.missing > 0 if gaps == "error" else irregular))
            own = counts[offsets[first] : offsets[first + 1]]
            raise spacing_error(f'"{rows.ids[first]}"', axis, own, bool(irregular[first]))
        counts, offsets, places = filled(spacing, counts, offsets)
        values, labels = _spread(values, places, len(counts)), axis.labels(counts, labels.name)
        xreg = None if xreg is None else _spread(xreg, places, len(counts))
    calendars = spacing.calendars
    return Panel(values, offsets, rows.ids, labels, calendars.periods, xreg, names, calendars)


def _order(series: IntArray, counts: IntArray) -> IntArray | None:
    """The rows by series and label; None if they already rise strictly."""
    same = series[1:] == series[:-1]
    if ((series[1:] > series[:-1]) | (same & (counts[1:] > counts[:-1]))).all():
        return None
    ranks, distinct = pd.factorize(counts, sort=True)
    return np.argsort(series * len(distinct) + ranks, kind="stable")


def _spread(values: FloatArray, places: IntArray, length: int) -> FloatArray:
    spread = np.full((length, *values.shape[1:]), np.nan)
    spread[places] = values
    return spread
