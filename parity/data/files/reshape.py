"""Tables whose dates are spread over several columns, written as numbers, or in the header."""

from typing import Any

import numpy as np
import pandas as pd

from parity.data.axis import Labels, counts_of
from parity.data.dates import MONTH_NUMBERS, YEARS, decimal_years, parse_dates
from parity.data.files.options import FileOptions
from parity.data.labels import is_dated
from parity.data.layout import ID_NAMES, PART_NAMES, TIME_NAMES, dated_columns, named_column, plain
from parity.errors import InputError

_EXCEL_DAYS = (10_000, 73_050)  # a date cell that lost its format, from 1927 to 2099
_CALENDAR_DAYS = (7, 28, 29, 30, 31, 90, 91, 92, 365, 366)
_ORIGIN_AND_TARGET = ("origin", "cutoff", "target")
_SEASONS = {*MONTH_NUMBERS, *(f"{q}{n}" for q in ("q", "qtr") for n in range(1, 5))}


def with_time_column(
    frame: pd.DataFrame, time: Any, options: FileOptions
) -> tuple[pd.DataFrame, Any]:
    """The table with its dates in one column, and that column if it had to be made or named."""
    if time is not None:
        return _with_dates(frame, time, named=True)[0], time
    if (joined := _clock_joined(frame, options)) is not None:
        return joined, "ds"
    if dated_columns(frame.dtypes) or frame.shape[1] == 1:
        return frame, None
    year = named_column(frame.columns, PART_NAMES["year"])
    seasons = [name for name in frame.columns if plain(name) in _SEASONS]
    if len(seasons) >= 4:
        return _seasons_stacked(frame, frame.columns[0] if year is None else year, seasons), "ds"
    if (stacked := _header_stacked(frame, options)) is not None:
        return stacked, "ds"
    if (joined := _parts_joined(frame, options)) is not None:
        return joined, "ds"
    named = named_column(frame.columns, TIME_NAMES)
    column = frame.columns[0] if named is None else named
    converted, found = _with_dates(frame, column, named is not None)
    return converted, column if found and plain(column) not in ID_NAMES else None


def with_date_columns(
    frame: pd.DataFrame, options: FileOptions, time: str | None, origin: str | None = None
) -> pd.DataFrame:
    """A table of forecasts or regressors, with its dates read as a series' would be.

    Smaller numbers stay: whether 1999 is a year or a count shows only beside the series.
    """
    headers = {*TIME_NAMES, *_ORIGIN_AND_TARGET, *map(plain, filter(None, [time, origin]))}
    for name, column in frame.select_dtypes("number").items():
        if plain(name) in headers and column.min() >= _EXCEL_DAYS[0]:
            frame = _with_dates(frame, name, named=True)[0]
    join = _clock_joined if dated_columns(frame.dtypes) else _parts_joined
    joined = join(frame, options) if time is None else None
    return frame if joined is None else joined


def _with_dates(frame: pd.DataFrame, column: Any, named: bool) -> tuple[pd.DataFrame, bool]:
    """Read a column of numbers as dates. One not named as the time must show that by its steps."""
    if frame[column].dtype.kind not in "fi" or not np.isfinite(frame[column]).all():
        return frame, False
    codes, distinct = pd.factorize(frame[column], sort=True)
    labels = _dates_from_numbers(distinct.to_numpy(), plain(column))
    if not named:
        strides = np.diff(distinct.to_numpy() if labels is None else np.sort(counts_of(labels)))
        steady = len(strides) > 1 and 2 * (strides == strides.min()).sum() > len(strides)
        if not steady or (labels is None and not (distinct[0] in (0, 1) and (strides == 1).all())):
            return frame, False
        if labels is None and len(distinct) < len(frame):
            return frame, False
    return frame if labels is None else frame.assign(**{str(column): labels[codes]}), True


def _dates_from_numbers(numbers: Any, header: str) -> Labels | None:
    """Sorted numbers such as 2020, 2020.25, 2020.03, 202003 and 20200331."""
    low, high, whole = numbers[0], numbers[-1], not (numbers % 1).any()
    if not whole:
        if high < 13:  # 3.2020, with the month first
            if (np.round(numbers, 4) != numbers).any() or header not in TIME_NAMES:
                return None
            numbers = (np.rint(numbers % 1 * 10_000) * 100 + numbers // 1) / 100
        months = np.rint(numbers * 100)
        if (months / 100 != numbers).any() or not np.isin(months % 100, range(1, 13)).all():
            return decimal_years(numbers)
        numbers, low, high = months, months.min(), months.max()
    calendar = header in TIME_NAMES and np.isin(np.diff(numbers), _CALENDAR_DAYS).all()
    if (header == "date" or calendar) and _EXCEL_DAYS[0] <= low and high <= _EXCEL_DAYS[1]:
        return pd.DatetimeIndex(pd.to_datetime(numbers, unit="D", origin="1899-12-30"))
    for size in (1, 100, 10_000):
        if YEARS[0] * size <= low and high < YEARS[1] * size:
            try:
                return parse_dates([f"{number:.0f}" for number in numbers], str)
            except InputError:  # such as 202013, which may be a week
                return None
    return None


def _clock_joined(frame: pd.DataFrame, options: FileOptions) -> pd.DataFrame | None:
    dated = dated_columns(frame.dtypes)
    clock = named_column([name for name in frame if name not in dated], ["time"])
    if len(dated) != 1 or clock is None or ":" not in str(frame[clock].iloc[0]):
        return None
    return _joined(frame, [dated[0], clock], " ", options)


def _parts_joined(frame: pd.DataFrame, options: FileOptions) -> pd.DataFrame | None:
    if (year := named_column(frame.columns, PART_NAMES["year"])) is None:
        return None
    month = named_column(frame.columns, [*PART_NAMES["month"], "period"])
    day = named_column(frame.columns, PART_NAMES["day"])
    if month is not None:
        return _joined(frame, [year, month] if day is None else [year, month, day], "-", options)
    for names, letter in ((PART_NAMES["quarter"], "q"), (PART_NAMES["week"], "w")):
        if (part := named_column(frame.columns, names)) is not None:
            mark = f" {letter}" if frame[part].dtype.kind == "i" else " "
            return _joined(frame, [year, part], mark, options)
    return None


def _joined(frame: pd.DataFrame, parts: list[Any], mark: str, options: FileOptions) -> pd.DataFrame:
    codes, distinct = pd.factorize(pd.MultiIndex.from_frame(frame[parts]))
    texts = [mark.join(str(part).removesuffix(" 00:00:00") for part in each) for each in distinct]
    place = f"The date made of the columns {' and '.join(map(str, parts))}"
    labels = parse_dates(texts, lambda _: place, options.dayfirst)
    if labels is None:
        raise InputError(f'{place} is "{texts[0]}". Name one column of dates with time= (--time).')
    if options.timezone is not None and isinstance(labels, pd.DatetimeIndex):
        raise InputError(f"timezone needs the date and time in one column. Join {parts}.")
    return frame.drop(columns=parts).assign(ds=labels[codes])


def _seasons_stacked(frame: pd.DataFrame, year: Any, seasons: list[Any]) -> pd.DataFrame:
    """A row a year and a column a month or quarter, as R prints a `ts`."""
    id = named_column(frame.columns, ID_NAMES)
    keys = [year] if id is None else [id, year]
    long = frame.melt(keys, seasons, var_name="season of the year", value_name="value of the cell")
    long = _joined(long, [year, "season of the year"], " ", FileOptions())
    return _without_padding(long.rename(columns={"value of the cell": "y"}), id)


def _header_stacked(frame: pd.DataFrame, options: FileOptions) -> pd.DataFrame | None:
    """A row a series and a column a date."""
    dated = [
        name
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "fi" and any(map(str.isdigit, str(name)))
    ]
    others = [name for name in frame.columns if name not in set(dated)]
    if len(dated) < 2 or named_column(others, TIME_NAMES) is not None:
        return None
    labels = parse_dates([str(name) for name in dated], lambda _: "The header", options.dayfirst)
    if labels is None or not is_dated(labels):
        return None
    keys = [name for name in others if frame[name].is_unique]
    id = named_column(others, ID_NAMES) or (keys[0] if keys else None)
    if id is None and len(frame) > 1:
        raise InputError("The dates run across, but no column has a distinct name for each row.")
    names = pd.Index(["y"] if id is None else frame[id])
    long = {
        "unique_id": names.repeat(len(dated)),
        "ds": labels[np.tile(np.arange(len(dated)), len(frame))],
        "y": frame[dated].to_numpy(dtype=float).ravel(),
    }
    return _without_padding(pd.DataFrame(long), "unique_id")


def _without_padding(long: pd.DataFrame, id: Any) -> pd.DataFrame:
    """Without the blank cells before each series' first value and after its last."""
    long = long.sort_values("ds", kind="stable")
    groups = np.zeros(len(long)) if id is None else long[id].to_numpy()
    present = long["y"].notna().groupby(groups)
    seen, total = present.cumsum(), present.transform("sum")
    inside = (seen > 0) & ((seen < total) | long["y"].notna())
    return long[inside | (total == 0)]
