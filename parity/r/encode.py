"""Python values as R values."""

import datetime as dt
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.errors import InputError
from parity.r.rds import NA_INTEGER, Kind, Node, numbers, texts
from parity.r.times import encode_durations, encode_times
from parity.r.timeseries import tsp_of
from parity.r.values import NA, RArray, RDict, RList, ROpaque

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_EXACT_DOUBLE = 2**53
# NUL, and the surrogates other than those that stand for bytes which were not UTF-8 in R.
_NOT_TEXT_IN_R = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")
_SCALARS = (int, float, complex, str, dt.date, dt.timedelta, np.generic, pd.Period, type(pd.NA))
_ARRAYS = (np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
# What pandas infers for a run of Python objects, and the array that holds such a run.
_NUMERIC_DTYPES = {
    "boolean": bool,
    "integer": object,
    "floating": float,
    "mixed-integer-float": float,
    "complex": complex,
}
_WITHOUT_NAN = ("boolean", "string", "date", "datetime")  # among these, pandas' NaN means NA


def encode(value: Any) -> Node:
    node = _without_attributes(value)
    if isinstance(value, RArray | RDict | RList):
        node.attributes |= {name: encode(each) for name, each in value.attributes.items()}
    return node


def _without_attributes(value: Any) -> Node:
    if value is None:
        return Node(Kind.NULL)
    if isinstance(value, bytes | bytearray):
        return Node(Kind.RAW, np.frombuffer(value, np.uint8))
    if isinstance(value, str | os.PathLike):
        return _text([os.fspath(value)])
    if isinstance(value, int | float | np.generic):
        return _array(np.asarray(value))
    if isinstance(value, _SCALARS):
        return _objects([value])
    if isinstance(value, pd.DataFrame):
        return _matrix(value) if value.attrs.get("matrix") else _data_frame(value)
    if isinstance(value, pd.Series):
        return _series(value)
    if isinstance(value, _ARRAYS):
        return _array(value) if isinstance(value, np.ndarray) else _column(value)
    if isinstance(value, Mapping):
        return _named_list(list(value), [encode(each) for each in value.values()])
    if isinstance(value, list | tuple | range):
        return _list(value) if isinstance(value, RList) or not value else _objects(value)
    if isinstance(value, ROpaque):
        return Node(Kind.SEALED, [value.contents])
    raise InputError(
        f"A {type(value).__name__} cannot be sent to R. Use numbers, text, dates, arrays, "
        "pandas objects, or lists and dicts of those."
    )


def _list(values: Sequence[Any]) -> Node:
    return Node(Kind.LIST, [encode(each) for each in values])


def _named_list(names: Sequence[Any], items: list[Node]) -> Node:
    return Node(Kind.LIST, items, {"names": _labels(names)})


def _labels(labels: Any) -> Node:
    return _text([None if pd.isna(label) is True else str(label) for label in labels])


def _text(values: list[Any]) -> Node:
    if found := _NOT_TEXT_IN_R.search("".join(filter(None, values))):
        raise InputError(f"R's strings cannot hold the character {found[0]!r}. Send bytes instead.")
    return texts(values)


def _objects(values: Sequence[Any]) -> Node:
    """A vector if the values are scalars of one type, with None for NA; otherwise a list."""
    if not all(each is None or isinstance(each, _SCALARS) for each in values):
        return _list(values)
    if pd.api.types.infer_dtype(values, skipna=True) in _WITHOUT_NAN:
        values = [None if pd.isna(each) else each for each in values]
    missing = np.array([each is None or each is pd.NA or each is pd.NaT for each in values], bool)
    present = [each for each, absent in zip(values, missing, strict=True) if not absent]
    inferred = pd.api.types.infer_dtype(present, skipna=False) if present else "boolean"
    if inferred == "mixed-integer-float":
        _require_exact([each for each in present if isinstance(each, int)])
    if inferred in _NUMERIC_DTYPES:
        filled: NDArray[Any] = np.zeros(len(values), _NUMERIC_DTYPES[inferred])
        filled[~missing] = present
        return _numbers(filled, missing)
    if inferred == "string":
        return _text([str(each) if isinstance(each, str) else None for each in values])
    if inferred in ("date", "datetime", "datetime64", "period", "timedelta"):
        index = pd.Index([None if each is pd.NA else each for each in values])
        if inferred == "date" or index.dtype != object:
            return _column(pd.DatetimeIndex(index) if inferred == "date" else index)
    if len(values) == 1:
        raise InputError(f"{values[0]!r} cannot be sent to R. Convert it to a number or to text.")
    return _list(values)


def _numbers(values: NDArray[Any], missing: Any = False) -> Node:
    if values.dtype.kind == "b":
        return numbers(Kind.LOGICAL, np.where(missing, NA_INTEGER, values.astype(np.int32)))
    if values.dtype.kind in "iuO":
        largest = max(int(values.max()), -int(values.min())) if len(values) else 0
        if largest <= _LARGEST_INTEGER:
            return numbers(Kind.INTEGER, np.where(missing, NA_INTEGER, values.astype(np.int32)))
        if largest > _LARGEST_EXACT_DOUBLE:
            _require_exact(values.tolist())
    node = numbers(Kind.COMPLEX if values.dtype.kind == "c" else Kind.DOUBLE, values)
    if np.any(missing):
        node.data = np.where(missing, NA, node.data)
    return node


def _require_exact(integers: list[int]) -> None:
    for each in integers:
        if abs(each) > sys.float_info.max or float(each) != each:
            raise InputError(
                f"R cannot hold an integer of {each.bit_length()} bits exactly. "
                "Send it as text, or round it with float()."
            )


def _array(values: NDArray[Any]) -> Node:
    flat = np.asarray(values).ravel(order="F")
    kind = flat.dtype.kind
    if kind in "biufc":
        node = _numbers(flat, np.ma.getmask(values).ravel(order="F"))
    elif kind in "Mm":
        node = encode_times(flat) if kind == "M" else encode_durations(flat)
    else:
        node = texts(flat) if all(each is None for each in flat) else _objects(flat.tolist())
    if values.ndim > 1:
        node.attributes["dim"] = numbers(Kind.INTEGER, values.shape)
    return node


def _column(values: Any) -> Node:
    """A pandas Series, Index or array, without its labels."""
    array, dtype = getattr(values, "array", values), values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(array)
    if isinstance(dtype, pd.PeriodDtype):
        return encode_times(array.to_timestamp().to_numpy())
    if isinstance(dtype, pd.DatetimeTZDtype):
        named = getattr(dtype.tz, "key", None) or getattr(dtype.tz, "zone", None)
        return encode_times(array.tz_convert(None).to_numpy(), named or "UTC")
    if isinstance(dtype, np.dtype):
        return _array(np.asarray(array))
    if dtype.kind in "biuf":
        return _numbers(array.to_numpy(dtype.numpy_dtype, na_value=0), np.asarray(array.isna()))
    return _array(array.to_numpy(object, na_value=None))


def _factor(values: "pd.Categorical[Any]") -> Node:
    node = _numbers(values.codes.astype(np.int64) + 1, values.codes < 0)
    classes = ["ordered", "factor"] if values.ordered else ["factor"]
    node.attributes = {"levels": _labels(values.categories), "class": texts(classes)}
    return node


def _series(series: "pd.Series[Any]") -> Node:
    node = _column(series)
    if "class" not in node.attributes and (tsp := tsp_of(series)):
        node.attributes |= {"tsp": numbers(Kind.DOUBLE, tsp), "class": texts(["ts"])}
    elif not pd.api.types.is_numeric_dtype(series.index):
        node.attributes["names"] = _index_labels(series.index)
    return node


def _index_labels(index: "pd.Index[Any]") -> Node:
    if isinstance(index, pd.RangeIndex):
        return Node(Kind.NULL)
    return _labels(index.astype(str) if isinstance(index, pd.DatetimeIndex) else index)


def _data_frame(frame: pd.DataFrame) -> Node:
    node = _named_list(list(frame.columns), [_column(column) for _, column in frame.items()])
    node.attributes |= {"class": texts(["data.frame"]), "row.names": _row_names(frame.index)}
    return node


def _row_names(index: "pd.Index[Any]") -> Node:
    numbered = pd.api.types.is_integer_dtype(index)
    if index.equals(pd.RangeIndex(len(index))) or (numbered and not index.is_unique):
        return numbers(Kind.INTEGER, [NA_INTEGER, -len(index)] if len(index) else [])
    if not index.is_unique:
        raise InputError("R's row names must be unique. Make the index a column: reset_index().")
    rows = _column(index) if numbered else None
    return rows if rows and rows.kind is Kind.INTEGER else _index_labels(index)


def _matrix(frame: pd.DataFrame) -> Node:
    """A frame that came from R as a matrix with names or a calendar goes back as one."""
    node = _column(pd.concat([column for _, column in frame.items()], ignore_index=True))
    tsp = tsp_of(frame)
    names = [Node(Kind.NULL) if tsp else _index_labels(frame.index), _index_labels(frame.columns)]
    titles = [frame.index.name, frame.columns.name]
    node.attributes["dim"] = numbers(Kind.INTEGER, frame.shape)
    if any(each.kind is not Kind.NULL for each in names):
        titled = {"names": _labels(title or "" for title in titles)} if any(titles) else {}
        node.attributes["dimnames"] = Node(Kind.LIST, names, titled)
    if tsp:
        classes = ["mts", "ts", "matrix", "array"] if frame.shape[1] > 1 else ["ts"]
        node.attributes |= {"tsp": numbers(Kind.DOUBLE, tsp), "class": texts(classes)}
    return node
