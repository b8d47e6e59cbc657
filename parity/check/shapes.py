"""Python's and R's ways of holding the same result, brought to one form."""

import dataclasses
import datetime as dt
from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.data.labels import conformed
from parity.data.options import bound_names

_TIMES = (dt.date, np.datetime64, pd.Period)
_SCALARS = (Number, str, bytes, np.generic, dt.timedelta, type(pd.NA), type(None), *_TIMES)
_ARRAYS = (np.ndarray, pd.Series, pd.DataFrame, pd.Index, pd.api.extensions.ExtensionArray)


def is_r_forecast(value: Any) -> bool:
    classes = getattr(value, "attributes", {}).get("class", ()) if isinstance(value, dict) else ()
    return "forecast" in np.atleast_1d(classes).tolist()


def forecast_like(forecast: Mapping[str, Any], other: Any) -> Any:
    """R's forecast object as the table of `Fit.forecast`, or as its point forecasts."""
    if not isinstance(other, pd.DataFrame):
        return forecast["mean"]
    table = pd.DataFrame({"mean": forecast["mean"]})
    if "lower" in forecast:
        bounds = np.stack([np.asarray(forecast[side]) for side in ("lower", "upper")], axis=-1)
        table[bound_names(np.atleast_1d(forecast["level"]))] = bounds.reshape(len(table), -1)
    return table


def fields_of(value: Any) -> dict[str, Any] | None:
    """The parts by name of a dict, a named tuple, a dataclass, a table or a named vector."""
    if isinstance(value, pd.DataFrame | pd.Series):
        names = value.columns if isinstance(value, pd.DataFrame) else value.index
        if names.is_unique and names.inferred_type == "string":
            return {str(name): part for name, part in value.items()}
    elif isinstance(value, Mapping):
        fields = {str(name): part for name, part in value.items()}
        return fields if len(fields) == len(value) else {repr(k): v for k, v in value.items()}
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: field for field in dataclasses.fields(value) if field.compare}
        return {name: getattr(value, name) for name in fields}
    return None


def items_of(value: Any) -> list[Any] | None:
    """The parts by position of a list, a tuple or an array."""
    if isinstance(value, list | tuple | range):
        return list(value)
    return list(np.atleast_1d(np.asarray(value))) if isinstance(value, _ARRAYS) else None


def array_of(value: Any) -> NDArray[Any] | None:
    """Numbers as a numeric array, other scalars as an object array; None for anything nested."""
    if isinstance(value, _SCALARS):
        value = [value]
    if isinstance(value, list | tuple | range):
        if not all(isinstance(each, _SCALARS) for each in value):
            return _stacked([array_of(each) for each in value])
        array = np.array(value, dtype=object)
    elif isinstance(value, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(value), None, value.data)  # type: ignore[call-overload]
    elif isinstance(value, _ARRAYS):
        array = np.atleast_1d(np.asarray(value))
    else:
        return None
    return array if array.dtype.kind in "biufc" else _from_objects(array)


def _stacked(rows: list[NDArray[Any] | None]) -> NDArray[Any] | None:
    arrays = [row for row in rows if row is not None]
    if len(arrays) < len(rows) or len({(row.shape, row.dtype == object) for row in arrays}) > 1:
        return None
    return np.stack(arrays)


def _from_objects(array: NDArray[Any]) -> NDArray[Any] | None:
    items = list(array.flat)
    if not all(isinstance(each, _SCALARS) for each in items):
        return None
    missing = pd.isna(array).ravel()
    present = [each for each, absent in zip(items, missing, strict=True) if not absent]
    if all(_is_number(each) for each in present):
        filled = [np.nan if absent else each for each, absent in zip(items, missing, strict=True)]
        numbers = np.array(filled)
        return (numbers.astype(float) if numbers.dtype == object else numbers).reshape(array.shape)
    plain = [None if absent else _plain(each) for each, absent in zip(items, missing, strict=True)]
    return np.array(plain, dtype=object).reshape(array.shape)


def _is_number(value: Any) -> bool:
    return isinstance(value, Number | np.bool_) and not isinstance(value, np.timedelta64)


def _plain(value: Any) -> Any:
    """A period stands for its first moment, as it does when it is sent to R."""
    if isinstance(value, _TIMES):
        return value.start_time if isinstance(value, pd.Period) else pd.Timestamp(value)
    if isinstance(value, dt.timedelta | np.timedelta64):
        return pd.Timedelta(value)
    return value.item() if isinstance(value, np.generic) else value


def row_labels(value: Any) -> "pd.Index[Any] | None":
    """The dates or names of a result's rows. Plain numbers say no more than the position does."""
    if isinstance(value, pd.Series | pd.DataFrame):
        index = value.index
        if isinstance(index, pd.PeriodIndex | pd.DatetimeIndex) or index.inferred_type == "string":
            return index
    return None


def comparable_labels(left: Any, right: Any) -> tuple[list[str], list[str]] | None:
    """Both sides' row labels as text, if both have dates or both have names."""
    ours, theirs = row_labels(left), row_labels(right)
    if (
        ours is None
        or theirs is None
        or (ours.inferred_type == "string") != (theirs.inferred_type == "string")
    ):
        return None
    ours, theirs = in_periods_of(theirs, ours), in_periods_of(ours, theirs)
    return list(ours.astype(str)), list(theirs.astype(str))


def in_periods_of(other: "pd.Index[Any]", labels: "pd.Index[Any]") -> "pd.Index[Any]":
    """Against periods, any day stands for its own: R's months have no day, and its Dates must."""
    mixed = isinstance(labels, pd.DatetimeIndex) and isinstance(other, pd.PeriodIndex)
    return conformed(labels, other) if mixed else labels
