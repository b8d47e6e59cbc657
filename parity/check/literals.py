"""A value as Python and as R source, for a person to paste. Nothing here is ever run."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from parity.r import is_na
from parity.r.encode import encode
from parity.r.rds import NA_INTEGER, Kind, Node

SHORT_DIGITS = 10  # R's parser can miss a longer number by a bit, unless it has all 17 digits


def python_literal(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        columns = {name: column.to_numpy() for name, column in value.items()}
        return f"pd.DataFrame({python_literal(columns)}{_python_index(value.index)})"
    if isinstance(value, pd.Series):
        values = python_literal(value.tolist())
        if (tsp := value.attrs.get("tsp")) and not isinstance(value.index, pd.PeriodIndex):
            return f"pt.r.ts({values}, start={tsp[0]!r}, frequency={tsp[2]!r})"
        return f"pd.Series({values}{_python_index(value.index)})"
    if isinstance(value, np.ndarray):
        return f"np.array({python_literal(value.tolist())})"
    if isinstance(value, dict):
        pairs = (f"{key!r}: {python_literal(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(python_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return str(float(value)).replace("nan", "np.nan").replace("inf", "np.inf")
    if isinstance(value, pd.Period | pd.Timestamp):
        return f"pd.{value!r}"
    return repr(value.item() if isinstance(value, np.generic) else value)


def _python_index(index: "pd.Index[Any]") -> str:
    if index.equals(pd.RangeIndex(len(index))):
        return ""
    if isinstance(index, pd.PeriodIndex) and (np.diff(index.asi8) == 1).all():
        start, unit = str(index[0]), index.freqstr
        return f", index=pd.period_range({start!r}, periods={len(index)}, freq={unit!r})"
    return f", index={python_literal(index.tolist())}"


def r_literal(value: Any) -> str:
    """Exactly what R receives when `value` is passed to an RFunction."""
    return _r_node(encode(value))


def _r_node(node: Node) -> str:
    text, attributes = _r_data(node), node.attributes
    if attributes.keys() == {"tsp", "class"}:
        start, _, frequency = map(_r_double, attributes["tsp"].data.tolist())
        return f"ts({text}, start = {start}, frequency = {frequency})"
    pairs = "".join(f", {_r_text(name)} = {_r_node(each)}" for name, each in attributes.items())
    return f"structure({text}{pairs})" if pairs else text


def _r_data(node: Node) -> str:
    if node.kind is Kind.NULL:
        return "NULL"
    if node.kind is Kind.LIST:
        return f"list({', '.join(map(_r_node, node.data))})"
    if not len(node.data):
        return f'vector("{node.kind.name.lower()}")'
    items = [_r_element(node.kind, each) for each in node.data]
    text = items[0] if len(items) == 1 else f"c({', '.join(items)})"
    return f"as.raw({text})" if node.kind is Kind.RAW else text


def _r_element(kind: Kind, value: Any) -> str:
    if kind is Kind.CHARACTER:
        return "NA_character_" if value is None else _r_text(value)
    if kind is Kind.DOUBLE:
        return _r_double(float(value))
    if kind is Kind.COMPLEX:
        return f"complex(real = {_r_double(value.real)}, imaginary = {_r_double(value.imag)})"
    if kind is Kind.LOGICAL:
        return "NA" if value == NA_INTEGER else "TRUE" if value else "FALSE"
    return "NA_integer_" if int(value) == NA_INTEGER else f"{value}L"


def _r_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _r_double(value: float) -> str:
    if math.isnan(value):
        return "NA_real_" if is_na(value) else "NaN"
    short = f"{value:.{SHORT_DIGITS}g}"
    exact = float(short) == value and "e" not in short
    return (short if exact else f"{value:.17g}").replace("inf", "Inf")
