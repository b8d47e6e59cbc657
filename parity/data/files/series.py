"""`read_series`: the series in a file, validated."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.data.axis import axis_of, counts_of
from parity.data.calendars import Calendars
from parity.data.files.columns import Table
from parity.data.files.options import FileOptions
from parity.data.files.reshape import with_time_column
from parity.data.files.source import Source
from parity.data.files.table import load_table, naming
from parity.data.layout import (
    ID_NAMES,
    TIME_NAMES,
    dated_columns,
    find_column,
    listed,
    named_column,
    plain,
)
from parity.data.panel import Panel
from parity.data.scales import COUNTS, Months, MonthScale
from parity.data.validate import as_panel
from parity.errors import InputError, ParityWarning


def read_series(
    path: Source,
    *,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    xreg: str | Sequence[str] | None = None,
    gaps: str = "error",
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na: str | Sequence[str] = (),
) -> Any:
    """Read CSV, TSV, xlsx or Parquet, long or wide, from a path, an open file, or "-".

    One series comes back as a Series, oldest first. Several, or one with the regressors that
    `xreg` names, come back as a long DataFrame with the columns unique_id, ds and y. Monthly,
    quarterly and yearly dates become periods, however they were written.
    """
    options = FileOptions(sep, decimal, dayfirst, timezone, encoding, sheet, na)
    panel = read_panel(path, options, id=id, time=time, value=value, xreg=xreg, gaps=gaps)
    if len(panel) == 1 and panel.xreg is None:
        return as_series(panel)
    columns = {"unique_id": panel.ids.repeat(panel.lengths), "ds": panel.labels, "y": panel.values}
    regressors = (
        {} if panel.xreg is None else dict(zip(panel.xreg_names, panel.xreg.T, strict=True))
    )
    return pd.DataFrame(columns | regressors, copy=False)


def as_series(panel: Panel) -> "pd.Series[float]":
    return pd.Series(panel.values, panel.labels, name=panel.ids[0], copy=False)


def read_panel(
    source: Source,
    options: FileOptions,
    *,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    xreg: str | Sequence[str] | None = None,
    gaps: str = "error",
) -> Panel:
    regressors = [xreg] if isinstance(xreg, str) else list(xreg or ())
    with naming(source):
        table = load_table(source, options, id)
        _raise_faults_that_matter(table, value, [id, time, *regressors])
        frame = table.frame if table.frame.shape[1] > 1 else _lone_column(table, gaps)
        if value is None and dated_columns(frame.dtypes):
            frame = _without_empty_columns(frame, regressors)
        time = None if time is None else find_column(frame, time, "time")
        frame, time = with_time_column(frame, time, options)
        panel = as_panel(frame, id=id, time=time, value=value, xreg=regressors or None, gaps=gaps)
    if len(panel) == 1 and re.fullmatch(r"column \d+", str(panel.ids[0])):  # it had no header
        panel = replace(panel, ids=pd.Index(["y"]))
    return _in_periods(replace(panel, labels=panel.labels.rename(None)))


def _raise_faults_that_matter(table: Table, value: str | None, named: list[str | None]) -> None:
    """Once the dates and values are known, a bad cell in a column that is not read does no harm."""
    frame, dated = table.frame, dated_columns(table.frame.dtypes)
    value = value or named_column(frame.columns, ["y"])
    used = {*ID_NAMES, *TIME_NAMES, *map(plain, [value, frame.columns[0], *named])}
    for name, fault in table.faults.items():
        if value is None or not dated or plain(name) in used:
            raise fault
    if len(dated) == 1 and table.lines is not None and frame[dated[0]].hasnans:
        line = table.lines[frame[dated[0]].isna().to_numpy().argmax()]
        raise InputError(f'Line {line:,} of column "{dated[0]}" has no date. Fill it in.')


def _without_empty_columns(frame: pd.DataFrame, regressors: list[str]) -> pd.DataFrame:
    """Without the columns that have a header and no value, if another has values."""
    numbers = frame.select_dtypes("number")
    kept = {*ID_NAMES, *map(plain, regressors)}
    empty = [name for name in numbers.columns[numbers.isna().all()] if plain(name) not in kept]
    if not 0 < len(empty) < numbers.shape[1] or named_column(frame.columns, ["y"]) is not None:
        return frame
    warnings.warn(f"Left out {listed(empty)}: no values.", ParityWarning, stacklevel=2)
    return frame.drop(columns=empty)


def _lone_column(table: Table, gaps: str) -> pd.DataFrame:
    """With no dates to go by, an empty line may be a missing value or only a space."""
    if table.lines is None or gaps == "ignore":
        return table.frame
    strides = np.diff(table.lines)
    if (strides == 1).all() or (len(strides) > 1 and (strides == strides[0]).all()):
        return table.frame
    if gaps != "fill":
        raise InputError(
            f"Line {table.lines[np.argmax(strides > 1)] + 1:,} is empty, which is ambiguous in a "
            'lone column. Pass gaps="fill" (--gaps fill) to read it as a missing value, or '
            'gaps="ignore" (--gaps ignore) to skip it.'
        )
    rows = table.lines - table.lines[0]
    return table.frame.set_axis(rows).reindex(pd.RangeIndex(rows[-1] + 1))


def _in_periods(panel: Panel) -> Panel:
    """The panel labelled by months, quarters or years, if all its series advance by those."""
    calendars, labels = panel.calendars, panel.labels
    if isinstance(labels, pd.PeriodIndex) and labels.freqstr == "M":
        months = counts_of(labels)
    elif all(isinstance(scale, MonthScale) for scale in calendars.scales):
        months = Months(1).ticks(calendars.axis, counts_of(labels))
    else:
        return panel
    firsts, steps = months[panel.offsets[:-1]], calendars.steps
    for frequency, size in (("Y", 12), ("Q", 3), ("M", 1)):
        if (steps % size == 0).all() and np.isin(firsts % size, [0, size - 1]).all():
            labels = pd.PeriodIndex.from_ordinals(months // size, freq=frequency)
            break
    axis = axis_of(labels.dtype)
    calendars = Calendars(axis, (COUNTS,), np.zeros_like(steps), steps // size)
    return replace(panel, labels=labels, known_calendars=calendars)
