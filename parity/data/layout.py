"""Which columns of a table hold the series' names, the dates and the values."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.errors import InputError, ParityWarning

# Headers that tell a column's part, compared by `plain`. The earlier of two wins.
ID_NAMES = ("uniqueid", "seriesid", "series", "itemid", "id", "sku")
PART_NAMES = {
    "month": ("month", "monat", "mois", "mes"),
    "quarter": ("quarter", "qtr", "quartal", "trimestre"),
    "week": ("week", "woche", "semaine", "semana"),
    "day": ("day", "jour", "día"),
    "year": ("year", "jahr", "année", "año"),
}
_PARTS = [name for names in PART_NAMES.values() for name in names]
TIME_NAMES = (
    *("ds", "date", "datetime", "timestamp", "observationdate", "time", "period", "timeperiod"),
    *("yearmonth", *_PARTS, "datum", "fecha", "t", "index"),
)
_NOT_SERIES = ("id", *_PARTS)


class Layout(NamedTuple):
    """A column that is None is absent. A wide table has a series in each of its `values`."""

    id: Any
    time: Any
    values: list[Any]
    wide: bool


def plain(header: Any) -> str:
    """A header without its letter case, spaces and underscores."""
    return "".join(str(header).split()).replace("_", "").casefold()


def find_column(frame: pd.DataFrame, name: Any, option: str) -> Any:
    """The column that the user means by `name`, in any letter case or spacing."""
    found = [column for column in frame.columns if column == name] or [
        column for column in frame.columns if plain(column) == plain(name)
    ]
    if len(found) != 1:
        raise InputError(
            f"{option}={name!r} matches {len(found) or 'no'} columns. "
            f"The columns are {listed(frame.columns)}."
        )
    return found[0]


def named_column(columns: Any, names: Sequence[str]) -> Any:
    """The column with the first of these plain names that any has, or None."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in names if name in by_name), None)


def dated_columns(dtypes: Any) -> list[Any]:
    """The columns of timestamps or periods, from a mapping of each column to its dtype."""
    return [
        column
        for column, dtype in dtypes.items()
        if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype)
    ]


def listed(names: Any, most: int = 8) -> str:
    shown = ", ".join(f'"{name}"' for name in list(names[:most]))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def require_distinct(columns: "pd.Index[Any]", where: str = "") -> None:
    if columns.has_duplicates:
        twice = columns[columns.duplicated()][0]
        raise InputError(f'Two columns{where} are called "{twice}". Rename one of them.')


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index among its columns, unless that only numbers the rows."""
    index = frame.index
    if index.nlevels == 1 and index.name is None:
        if index.dtype.kind in "iu" or named_column(frame.columns, TIME_NAMES[:1]) is not None:
            return frame
        return frame.rename_axis("ds").reset_index()
    repeated = [name for name in index.names if name in frame.columns]
    if len(repeated) == index.nlevels:
        return frame
    frame = frame.droplevel(repeated) if repeated else frame
    if index.nlevels == 2 and not any(index.names):
        frame = frame.rename_axis(["unique_id", "ds"])
    return frame.reset_index()


def find_layout(
    frame: pd.DataFrame,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    set_aside: Sequence[Any] = (),
) -> Layout:
    """The columns named, and for the others the only reading that the table allows."""
    require_distinct(frame.columns)
    given = {"id": id, "time": time, "value": value}
    id, time, value = (
        None if name is None else find_column(frame, name, option) for option, name in given.items()
    )
    taken = [column for column in (id, time, value, *set_aside) if column is not None]
    if len(set(taken)) < len(taken):
        raise InputError("id, time, value and xreg must name different columns.")
    free = {column: dtype for column, dtype in frame.dtypes.items() if column not in taken}
    if time is None:
        time = _time_column(free, leave_one=value is None)
        free.pop(time, None)
    if id is None and (len(free) > 1 or value is not None):
        id = _id_column(frame, free, time)
        free.pop(id, None)
    if time is None and (len(free) > 1 or value is not None):
        _require_no_text(frame, free)
    numeric = [column for column, dtype in free.items() if dtype.kind in "fiu"]
    may_be_wide = id is None and time is not None and not set_aside
    if value is not None:
        return Layout(id, time, [value], may_be_wide and bool(numeric) and plain(value) != "y")
    if (value := named_column(free, ["y"] if id is None else ["y", "value"])) is not None:
        if may_be_wide and plain(time) != "ds":
            _warn_of_others([value], numeric)
        return Layout(id, time, [value], wide=False)
    values = [column for column in numeric if plain(column) not in _NOT_SERIES] or numeric
    if len(values) == 1 or (values and may_be_wide):
        _warn_of_others(values, free)
        return Layout(id, time, values, wide=len(values) > 1)
    if len(free) == 1:
        return Layout(id, time, list(free), wide=False)  # reading it will say what is wrong
    found = f"{listed(numeric)} all hold" if numeric else "no column holds"
    raise InputError(
        f"Cannot tell which column to forecast: {found} numbers. The columns are "
        f"{listed(frame.columns)}. Call them unique_id, ds and y, or name them with id=, time= "
        "and value= (--id, --time, --value)."
    )


def _warn_of_others(values: list[Any], columns: Iterable[Any]) -> None:
    read = set(values)
    if others := [column for column in columns if column not in read]:
        warnings.warn(
            f"Left out {listed(others)}, and read {listed(values)}. To choose another column, "
            "pass value= (--value).",
            ParityWarning,
            stacklevel=2,
        )


def _time_column(free: dict[Any, Any], leave_one: bool) -> Any:
    dated = dated_columns(free)
    if (standard := named_column(free, TIME_NAMES[:1])) is not None:
        return standard
    if len(dated) > 1 and named_column(dated, TIME_NAMES) is None:
        raise InputError(f"{listed(dated)} all hold dates. Name one with time= (--time).")
    if len(dated) == 1:
        return dated[0]
    return named_column(dated or free, TIME_NAMES) if len(free) > leave_one else None


def _require_no_text(frame: pd.DataFrame, free: dict[Any, Any]) -> None:
    """Without dates the rows' order is trusted, so text that may be unread dates is refused."""
    for column, dtype in free.items():
        if dtype.kind in "OU" and isinstance(first := frame[column].iloc[0], str):
            raise InputError(
                f'No column holds dates, and "{column}" holds text such as {first!r}. If that is a '
                "date, write it as year-month-day. If it names the series, pass it as id= (--id)."
            )


def _id_column(frame: pd.DataFrame, free: dict[Any, Any], time: Any) -> Any:
    """The column called so or, where dates repeat, the only one whose text tells rows apart."""
    named = named_column(free, ID_NAMES)
    if named is not None and (plain(named) != "id" or not frame[named].is_unique):
        return named
    if time is None:
        return None
    texts = [name for name, dtype in free.items() if dtype.kind in "OU" and not frame[name].hasnans]
    if frame[time].is_unique:
        _require_no_runs(frame, texts)
        return None
    keys = [column for column in texts if not frame.duplicated([column, time]).any()]
    if len(keys) > 1:
        raise InputError(f"{listed(keys)} could each name the series. Choose one with id= (--id).")
    # Where one series has a date twice, no column is a key, and that date is what to report.
    varied = [column for column in texts if frame[column].nunique() > 1]
    return (keys or (varied if len(varied) == 1 else [None]))[0]


def _require_no_runs(frame: pd.DataFrame, texts: list[Any]) -> None:
    """Refuse text that cuts dates that never repeat into runs: one series, or several in turn?"""
    for column in texts:
        codes, names = pd.factorize(frame[column])
        if 1 < len(names) <= len(codes) // 4 and (np.diff(codes) >= 0).all():
            raise InputError(
                f'Column "{column}" may name several series: {listed(names, 3)}. If so, pass it '
                "as id= (--id). If the rows are one series, remove it."
            )
