"""Regressors, matched to the observations by label where they have labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.labels import as_labels, conformed, is_dated, label_text
from parity.data.layout import (
    ID_NAMES,
    TIME_NAMES,
    Layout,
    dated_columns,
    listed,
    named_column,
    with_index_as_columns,
)
from parity.data.rows import Rows
from parity.data.values import as_array, as_floats
from parity.errors import InputError


def column_names(xreg: Any) -> list[str]:
    """The columns of y that `xreg` names; none if it holds values."""
    names = [xreg] if isinstance(xreg, str) else xreg
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return list(names)
    return []


def regressor_table(xreg: Any) -> pd.DataFrame:
    """`xreg` as a frame. Columns without a name get R's: xreg, or xreg1, xreg2 and so on."""
    if isinstance(xreg, pd.Series):
        return xreg.to_frame("xreg" if xreg.name is None else xreg.name)
    if isinstance(xreg, Mapping):
        if len({np.shape(column) for column in xreg.values()}) != 1:
            raise InputError("The columns of xreg must have one length.")
        xreg = pd.DataFrame(dict(xreg))
    if not isinstance(xreg, pd.DataFrame):
        array = as_array(xreg, "xreg")
        if array.ndim not in (1, 2):
            raise InputError(
                "xreg must have a row an observation and a column a regressor, or name columns "
                f"of a DataFrame y. It is {type(xreg).__name__} of shape {array.shape}."
            )
        xreg = pd.DataFrame(array)
    table: pd.DataFrame = xreg
    if isinstance(table.columns, pd.RangeIndex):
        count = table.shape[1]
        return table.set_axis(
            [f"xreg{n + 1}" if count > 1 else "xreg" for n in range(count)], axis=1
        )
    return table


def split_keys(
    table: pd.DataFrame, wanted: Rows, id: Any = None
) -> tuple[pd.DataFrame, IntArray | None]:
    """The regressors' own columns, and their row for each row wanted: -1 for none.

    The rows are None when the table has no labels of the wanted kind, and so goes by position.
    """
    keyed = with_index_as_columns(table) if table.index.nlevels > 1 else table
    id = id if id in keyed.columns else named_column(keyed.columns, ID_NAMES[:1])
    time = wanted.labels.name
    time = time if time in keyed.columns else named_column(keyed.columns, TIME_NAMES[:1])
    if time is None and is_dated(wanted.labels):
        time = next(iter(dated_columns(keyed.dtypes)), None)
    if id is None and len(wanted.ids) > 1:
        id = named_column(keyed.columns, ID_NAMES)
    columns = keyed.drop(columns=[key for key in (id, time) if key is not None])
    labels = as_labels(keyed.index if time is None else keyed[time], "The index of xreg")
    labels = conformed(labels, wanted.labels)
    if is_dated(labels) != is_dated(wanted.labels):
        return columns, None
    target = conformed(wanted.labels, labels)
    if id is not None and wanted.series is not None:
        labels = pd.MultiIndex.from_arrays([keyed[id], labels])
        target = pd.MultiIndex.from_arrays([wanted.ids[wanted.series], target])
    if labels.has_duplicates:
        twice = labels[labels.duplicated()][0]
        raise InputError(f"xreg has two rows for {label_text(twice)}. Keep one row for each date.")
    rows = labels.get_indexer(target).astype(np.int64)
    # Row numbers from 0 that do not cover the labels wanted are no labels.
    return columns, None if time is None and _numbers_its_rows(keyed) and -1 in rows else rows


def matrix(table: pd.DataFrame, rows: IntArray, wanted: Rows) -> FloatArray:
    """These rows of the table, as floats. True and False count as 1 and 0."""

    def place(row: int) -> str:
        series = "" if wanted.series is None else f' of "{wanted.ids[wanted.series[row]]}"'
        return label_text(wanted.labels[row]) + series

    if (rows < 0).any():
        raise InputError(f"xreg has no row for {place(int(rows.argmin()))}. Add that row.")
    if table.shape[1] == 0 or table.columns.has_duplicates:
        raise InputError(f"xreg needs columns with distinct names, not [{listed(table.columns)}].")
    values = np.empty((len(rows), table.shape[1]))
    for number, (name, column) in enumerate(table.items()):
        array = as_array(column.astype(float) if column.dtype.kind == "b" else column, "xreg")
        values[:, number] = as_floats(array[rows], f'Regressor "{name}"', place)
    return values


def past_regressors(
    xreg: Any, rows: Rows, labelled: bool, id: Any
) -> tuple[FloatArray, tuple[str, ...]]:
    """A row of regressors for each of `rows`, and their names."""
    table, found = regressor_table(xreg), None
    if labelled and isinstance(xreg, pd.Series | pd.DataFrame):
        table, found = split_keys(table, rows, id)
    count = len(rows.values)
    if found is None:
        if len(table) != count:
            raise InputError(
                f"xreg has {len(table):,} rows, but y has {count:,}. Give a row for each "
                "observation, or label the rows as y is labelled."
            )
        found = np.arange(count)
    return matrix(table, found, rows), tuple(map(str, table.columns))


def coming_regressors(xreg: Any, wanted: Rows, names: list[str]) -> FloatArray:
    """The regressors called `names` at the labels wanted, of which each series has equally many."""
    table, found = regressor_table(xreg), None
    if isinstance(xreg, pd.Series | pd.DataFrame):
        table, found = split_keys(table, wanted)
    count = len(wanted.labels)
    if found is None:
        if len(table) < count or (len(wanted.ids) > 1 and len(table) > count):
            raise InputError(f"xreg has {len(table):,} rows, but the forecasts need {count:,}.")
        found = np.arange(count)
    table = table.rename(columns=str)
    if set(names) <= set(table.columns):
        table = table[names]
    elif table.shape[1] != len(names) or not (_unnamed(names) or _unnamed(table.columns)):
        raise InputError(
            f"The model has the regressors {listed(names)}, but xreg gives "
            f"{listed(table.columns)}. Pass the same columns."
        )
    values = matrix(table, found, wanted)
    if np.isnan(values).any():
        row, column = np.argwhere(np.isnan(values))[0]
        raise InputError(
            f'Regressor "{names[column]}" is missing at {label_text(wanted.labels[row])}. '
            "A forecast needs every regressor's value."
        )
    return values


def rows_alongside(xreg: Any, y: pd.DataFrame, layout: Layout) -> Any:
    """The rows of an `xreg` that was cut from the same table as `y`, in its order; or None."""
    if not isinstance(xreg, pd.Series | pd.DataFrame) or layout.wide:
        return None
    if layout.time in (*getattr(xreg, "columns", ()), *xreg.index.names) and layout.time in y:
        return None
    if xreg.index.equals(y.index):
        return xreg
    shared = xreg.index.is_unique and xreg.index.dtype.kind == y.index.dtype.kind == "i"
    return xreg.loc[y.index] if shared and y.index.isin(xreg.index).all() else None


def _unnamed(names: Any) -> bool:
    return all(name.rstrip("0123456789") == "xreg" for name in names)


def _numbers_its_rows(table: pd.DataFrame) -> bool:
    return table.index.equals(pd.RangeIndex(len(table)))
