"""Whatever the user passed, as rows of series, label and value in the order given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray, concatenated_ranges
from parity.data.axis import Labels
from parity.data.labels import as_labels, label_text
from parity.data.layout import Layout
from parity.data.limits import MAX_ROWS, MAX_SERIES, within_limit
from parity.data.values import as_array, as_floats
from parity.errors import InputError


@dataclass(slots=True)
class Rows:
    values: FloatArray
    labels: Labels
    ids: Labels
    series: IntArray | None = None  # each row's place in `ids`; None for one series


def rows_of_sequence(y: Any) -> Rows:
    """A list, an array or a Series."""
    if isinstance(y, pd.Series):
        name = "y" if y.name is None else y.name
        array, labels = as_array(y, "y"), as_labels(y.index, "The index")
    else:
        name, array = "y", _flat(y)
        labels = pd.RangeIndex(len(array))
    check_size(len(array))
    values = as_floats(array, f'"{name}"', lambda row: label_text(labels[row]))
    return Rows(values, labels, _one_id(name))


def rows_of_table(frame: pd.DataFrame, layout: Layout) -> Rows:
    check_size(len(frame) * len(layout.values))
    if layout.time is None:
        labels: Labels = pd.RangeIndex(len(frame))
    else:
        labels = as_labels(frame[layout.time], f'Column "{layout.time}"')

    def place(row: int) -> str:
        series = "" if layout.id is None else f' of "{frame[layout.id].iloc[row]}"'
        return label_text(labels[row]) + series

    def floats(column: Any) -> FloatArray:
        return as_floats(as_array(frame[column], "y"), f'"{column}"', place)

    if layout.wide and len(layout.values) > 1:
        table = frame[layout.values].to_numpy(dtype=np.float64, na_value=np.nan).T
        floats(layout.values[np.isinf(table).any(axis=1).argmax()])  # reports an infinite value
        return _stacked(table, labels, layout.values)
    values = floats(layout.values[0])
    if layout.wide:
        return _stacked(values[None], labels, layout.values)
    if layout.id is None:
        return Rows(values, labels, _one_id(layout.values[0]))
    series, ids = _numbered(frame[layout.id], f'Column "{layout.id}"')
    if layout.time is None:
        labels = pd.Index(pd.Series(series).groupby(series).cumcount())
    return Rows(values, labels, ids, series)


def as_table(y: Any) -> pd.DataFrame | None:
    """The forms that may hold several series as a DataFrame; None for any other."""
    if isinstance(y, pd.DataFrame):
        return y
    if isinstance(y, pd.Series):
        return y.to_frame("y") if y.index.nlevels > 1 else None
    if isinstance(y, Mapping) and y:
        series = {name: rows_of_sequence(each) for name, each in y.items()}
        parts = [
            pd.DataFrame({"unique_id": name, "ds": rows.labels, "y": rows.values})
            for name, rows in series.items()
        ]
        return pd.concat(parts, ignore_index=True)
    return None


def check_size(rows: int) -> None:
    if rows == 0:
        raise InputError("The data is empty. Give at least one observation.")
    within_limit("The number of observations", rows, MAX_ROWS)


def _flat(y: Any) -> Any:
    if isinstance(y, str | PathLike):
        raise InputError(f"y is the text {y!r}, not a series. For a file, use read_series(path).")
    array = as_array(y, "y")
    if array.ndim == 0:
        raise InputError(
            f"y must be a list, an array, a Series or a long DataFrame, not {type(y).__name__}."
        )
    if array.ndim > 1 and array.shape[1:] != (1,):
        raise InputError(
            f"y must have one dimension, but its shape is {array.shape}. Pass one column, or "
            "many series as a long DataFrame with the columns unique_id, ds and y."
        )
    return array.reshape(len(array))


@lru_cache(maxsize=4096, typed=True)
def _one_id(name: Any) -> Labels:
    # Building an index of text costs more than a baseline's whole forecast.
    ids: Labels = pd.Index([name], tupleize_cols=False)
    return ids


def _numbered(names: Any, what: str) -> tuple[IntArray, Labels]:
    try:
        series, ids = pd.factorize(names, sort=True)
    except TypeError as error:
        raise InputError(f"{what} holds names that cannot be sorted. Use text.") from error
    if (series < 0).any():
        row = int(series.argmin()) + 1
        raise InputError(f"{what} names no series in row {row}. Name it, or drop the row.")
    within_limit("The number of series", len(ids), MAX_SERIES)
    return series.astype(np.int64, copy=False), pd.Index(ids)


def _stacked(columns: FloatArray, labels: Labels, names: Sequence[Any]) -> Rows:
    """A wide table's columns end to end, without the blanks that pad the shorter ones."""
    order = labels.argsort(kind="stable")
    table = columns[:, order]
    present, height = ~np.isnan(table), len(labels)
    first = present.argmax(axis=1)
    lengths = height - present[:, ::-1].argmax(axis=1) - first
    series, ids = _numbered(pd.Index(names, tupleize_cols=False), "The header")
    rows = concatenated_ranges(first, lengths)
    values = table[np.arange(len(names)).repeat(lengths), rows]
    return Rows(values, labels[order[rows]], ids, series.repeat(lengths))
