"""R's `ts` calendar (start, end, frequency) to and from a pandas index."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from parity.data.options import real_number
from parity.data.validate import as_panel
from parity.errors import InputError

Tsp: TypeAlias = tuple[float, float, float]

_PARTS_OF_A_YEAR = ("yearly", "half-yearly", "quarterly", "monthly")
_CALENDAR_UNITS = {1.0: "Y", 4.0: "Q", 12.0: "M"}
_EPOCH_YEAR = 1970
_TS_EPS = 1e-5  # R's own tolerance for times


def ts(
    values: ArrayLike, start: float | tuple[int, int] = 1, frequency: float = 1
) -> "pd.Series[Any]":
    """A Series that reaches R as `ts(values, start, frequency)`."""
    array = np.asarray(values)
    frequency = real_number("frequency", frequency)
    if array.ndim != 1 or not len(array) or frequency <= 0:
        raise InputError("A ts needs a flat, non-empty list of values and a positive frequency.")
    first = start[0] + (start[1] - 1) / frequency if isinstance(start, tuple | list) else start
    tsp = _tsp(real_number("start", first), len(array), frequency)
    series = pd.Series(array, index=index_of(tsp, len(array)))
    series.attrs["tsp"] = tsp
    return series


def index_of(tsp: Tsp, length: int) -> "pd.Index[Any]":
    """Years, quarters or months where the times are such; otherwise R's `time(x)`."""
    start, end, frequency = tsp
    first = round(start * frequency)
    whole = abs(start * frequency - first) < _TS_EPS
    earliest_year = 1000 if frequency == 1 else 1  # ts(x) starts at 1, and means no year by it
    if whole and frequency in _CALENDAR_UNITS and earliest_year <= start <= end <= 9999:
        ordinals = first - _EPOCH_YEAR * int(frequency) + np.arange(length)
        return pd.PeriodIndex.from_ordinals(ordinals, freq=_CALENDAR_UNITS[frequency])
    if whole and frequency == 1:
        return pd.RangeIndex(first, first + length)
    return pd.Index(start + np.arange(length) / frequency)


def tsp_of(table: "pd.Series[Any] | pd.DataFrame") -> Tsp | None:
    """The calendar that R should see, or None if the rows are not evenly spaced times."""
    if not len(table):
        return None
    tsp = _remembered_tsp(table) or _calendar_tsp(table.index)
    period = table.attrs.get("period")  # a backtest's, which overrides the calendar's
    return tsp if period in (None, tsp[2] if tsp else 1) else _tsp(1, len(table), period)


def _remembered_tsp(table: "pd.Series[Any] | pd.DataFrame") -> Tsp | None:
    """The calendar that came from R, with every bit; pandas also hands it down to slices."""
    if "tsp" not in table.attrs:
        return None
    start, end, frequency = table.attrs["tsp"]
    index = table.index
    whole_length = round((end - start) * frequency) + 1
    if index.equals(index_of((start, end, frequency), whole_length)):
        return start, end, frequency
    if pd.api.types.is_numeric_dtype(index) and np.allclose(np.diff(index), 1 / frequency):
        return _tsp(float(index[0]), len(index), frequency)
    return None


def _calendar_tsp(index: "pd.Index[Any]") -> Tsp | None:
    """R gets the period that parity's own models would take from these labels."""
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        return None
    try:
        panel = as_panel(pd.Series(0.0, index))
    except InputError:
        return None
    if panel.calendars is None or not index.is_monotonic_increasing:
        return None
    frequency, first = int(panel.periods[0]), index[0]
    if panel.calendars.name(0) not in _PARTS_OF_A_YEAR:
        return _tsp(1, len(index), frequency)
    return _tsp(first.year + (first.month - 1) * frequency // 12 / frequency, len(index), frequency)


def _tsp(start: float, length: int, frequency: float) -> Tsp:
    return float(start), start + (length - 1) / frequency, float(frequency)
