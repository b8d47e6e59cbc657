"""R values as Python values."""

import datetime as dt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.r.rds import NA_INTEGER, Kind, Node
from parity.r.times import SECONDS_IN, decode_dates, decode_durations, decode_instants
from parity.r.timeseries import index_of
from parity.r.values import RArray, RDict, RList, ROpaque


def decode(node: Node) -> Any:
    if node.kind is Kind.NULL:
        return None
    if not node.attributes and node.kind is not Kind.LIST:
        return _bare_vector(node)
    classes = node.texts("class")
    if classes == ["parity_sealed"]:
        return ROpaque(*node.data)
    if node.kind is Kind.LIST:
        return _data_frame(node) if _is_flat_data_frame(node) else _list(node)
    if "dim" in node.attributes:
        return _array(node)
    return _vector(node)


def _bare_vector(node: Node) -> Any:
    if node.kind is Kind.RAW:
        return node.data.tobytes()
    if len(node.data) != 1:
        return _flat(node)
    if node.kind is Kind.CHARACTER:
        return pd.NA if node.data[0] is None else node.data[0]
    item = node.data.item()
    if node.kind in (Kind.LOGICAL, Kind.INTEGER) and item == NA_INTEGER:
        return pd.NA
    return bool(item) if node.kind is Kind.LOGICAL else item


def _flat(node: Node) -> Any:
    """The elements, in an array that has room for NA only if they need it."""
    if node.kind is Kind.CHARACTER:
        return np.array(node.data, dtype=object)
    if node.kind not in (Kind.LOGICAL, Kind.INTEGER):
        return node.data.copy()
    missing = node.data == NA_INTEGER
    values = np.where(missing, 0, node.data).astype(bool if node.kind is Kind.LOGICAL else np.int64)
    if not missing.any():
        return values
    nullable = pd.arrays.BooleanArray if node.kind is Kind.LOGICAL else pd.arrays.IntegerArray
    return nullable(values, missing)


def _as_class(node: Node) -> Any:
    """A factor, dates, times or durations as such; None for anything else."""
    classes = node.texts("class")
    if node.kind not in (Kind.INTEGER, Kind.DOUBLE):
        return None
    if "factor" in classes:
        levels = node.texts("levels")
        if None in levels or len(set(levels)) < len(levels) or (node.data > len(levels)).any():
            return None
        codes = np.maximum(node.data, 0) - 1
        return pd.Categorical.from_codes(codes, pd.Index(levels), ordered="ordered" in classes)
    if not {"Date", "POSIXct", "difftime"}.intersection(classes):
        return None
    missing = node.data == NA_INTEGER if node.kind is Kind.INTEGER else np.isnan(node.data)
    amounts = np.where(missing, np.nan, node.data)
    if np.isinf(amounts).any() or ("Date" in classes and (amounts % 1 > 0).any()):
        return None
    if "Date" in classes:
        return decode_dates(amounts)
    if "POSIXct" in classes:
        return decode_instants(amounts, next(iter(node.texts("tzone")), None))
    seconds = SECONDS_IN.get(next(iter(node.texts("units")), ""))
    return None if seconds is None else pd.TimedeltaIndex(decode_durations(amounts * seconds))


def _elements(node: Node) -> Any:
    classed = _as_class(node)
    return _flat(node) if classed is None else classed


def _vector(node: Node) -> Any:
    if "tsp" in node.attributes:
        return _with_calendar(pd.Series(_elements(node)), node)
    if "names" in node.attributes:
        return pd.Series(_elements(node), index=pd.Index(node.texts("names")))
    classed = _as_class(node)
    if classed is None:
        return _with_attributes(node, (len(node.data),))
    if len(classed) != 1 or isinstance(classed, pd.Categorical):
        return classed
    # NumPy gives a date only for the years that Python has, and else a bare count of days.
    is_date = isinstance(classed, np.ndarray) and isinstance(classed.item(), dt.date)
    return classed.item() if is_date else classed[0]


def _array(node: Node) -> Any:
    shape = tuple(node.attributes["dim"].data.tolist())
    if len(shape) > 2 or not {"dimnames", "tsp"}.intersection(node.attributes) or 0 in shape:
        return _with_attributes(node, shape)
    names = node.attributes.get("dimnames") or Node(Kind.LIST, [Node(Kind.NULL)] * len(shape))
    titles = names.texts("names") or [""] * len(shape)
    axes = [
        pd.RangeIndex(size) if each.kind is Kind.NULL else pd.Index(each.data, name=title or None)
        for size, each, title in zip(shape, names.data, titles, strict=True)
    ]
    elements = _elements(node)
    if len(shape) == 1:
        return pd.Series(elements, index=axes[0])
    columns = {j: elements[j * shape[0] : (j + 1) * shape[0]] for j in range(shape[1])}
    frame = pd.DataFrame(columns, index=axes[0]).set_axis(axes[1], axis="columns")
    frame.attrs["matrix"] = True
    return _with_calendar(frame, node) if "tsp" in node.attributes else frame


def _with_calendar(table: Any, node: Node) -> Any:
    tsp = tuple(node.attributes["tsp"].data.tolist())
    table.index = index_of(tsp, len(table))
    table.attrs["tsp"] = tsp
    return table


def _with_attributes(node: Node, shape: tuple[int, ...]) -> NDArray[Any]:
    elements = _flat(node)
    if not isinstance(elements, np.ndarray):  # pandas' nullable arrays have one dimension only
        elements = elements.to_numpy(object, na_value=pd.NA)
    array: NDArray[Any] = elements.reshape(shape, order="F")
    attributes = _other_attributes(node, "dim" if len(shape) > 1 else "")
    return RArray(array, attributes) if attributes else array


def _other_attributes(node: Node, used: str) -> dict[str, Any]:
    return {name: decode(value) for name, value in node.attributes.items() if name != used}


def _list(node: Node) -> Any:
    items = [decode(child) for child in node.data]
    names = node.texts("names")
    if "names" not in node.attributes or not all(names) or len(set(names)) < len(names):
        return RList(items, _other_attributes(node, ""))
    fields = dict(zip(names, items, strict=True))
    attributes = _other_attributes(node, "names")
    return RDict(fields, attributes) if attributes else fields


def _is_flat_data_frame(node: Node) -> bool:
    return "data.frame" in node.texts("class") and not any(
        "dim" in column.attributes or {"data.frame", "parity_sealed"} & {*column.texts("class")}
        for column in node.data
    )


def _data_frame(node: Node) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_column, node.data))))
    frame.columns = pd.Index(node.texts("names"))
    rows = node.attributes.get("row.names")
    if rows and not _are_automatic(rows):
        frame.index = pd.Index(_flat(rows))
    elif rows and not node.data:
        count = abs(rows.data[1]) if rows.item() == NA_INTEGER else len(rows.data)
        frame.index = pd.RangeIndex(count)
    return frame


def _are_automatic(rows: Node) -> bool:
    """Whether row names are just 1 to n, which R may store as the pair (NA, n)."""
    if rows.kind is not Kind.INTEGER:
        return False
    return bool(rows.item() == NA_INTEGER or (rows.data == np.arange(len(rows.data)) + 1).all())


def _column(node: Node) -> "pd.Series[Any]":
    if node.kind is Kind.LIST:
        return pd.Series([decode(child) for child in node.data], dtype=object)
    return pd.Series(_elements(node))
