"""`compare_tables`: two saved tables, with their rows matched by key columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.check.findings import DIFFERENCES_KEPT, DIFFERENT, IDENTICAL, Difference, Finding
from parity.check.nested import ABSENT, DEFAULT_TOLERANCE, Walk, unlike
from parity.check.reference import about_python
from parity.check.report import Report
from parity.check.shapes import array_of, in_periods_of
from parity.data.layout import dated_columns, require_distinct
from parity.data.options import real_number
from parity.errors import InputError

PRESENT = "present"


def compare_tables(
    left: pd.DataFrame,
    right: pd.DataFrame,
    keys: str | Sequence[str] | None = None,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    atol: float = 0,
    sides: tuple[str, str] = ("left", "right"),
) -> Report:
    """Compare each column, in the rows whose `keys` match. A lone row or column is a difference.

    By default the keys are the first shared columns, other than decimals, that tell the rows
    apart. With no such columns, or with `keys=[]`, rows are matched by position.
    """
    walk = Walk(real_number("tolerance", tolerance, 0), real_number("atol", atol, 0), sides)
    left, right = (_as_table(table, side) for table, side in zip((left, right), sides, strict=True))
    left, right = _dated_like(right, left), _dated_like(left, right)
    if keys is None:
        keys = _find_keys(left, right)
    keys = [keys] if isinstance(keys, str) else list(map(str, keys))
    ours, theirs = _row_keys(left, keys, sides[0]), _row_keys(right, keys, sides[1])
    partner = theirs.get_indexer(ours)
    shared = partner >= 0
    paired = left[shared], right.iloc[partner[shared]]
    findings = [_rows(ours, theirs, keys), *_columns(walk, *paired, ours[shared], keys)]
    return Report(
        f"Comparison of {sides[0]} with {sides[1]}.",
        [each for each in findings if each.compared],
        sides,
        notes=[f"Rows are matched by {', '.join(keys) or 'position'}."],
        about=about_python(),
    )


def _as_table(table: Any, side: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise InputError(f"{side} must be a DataFrame, not a {type(table).__name__}.")
    frame = pd.DataFrame(table)
    if not pd.api.types.is_integer_dtype(frame.index) or frame.index.name is not None:
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.rename(columns=str)
    require_distinct(frame.columns, f" of {side}")
    return frame


def _dated_like(other: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    dated = [name for name in dated_columns(other.dtypes) if name in table]
    return table.assign(
        **{name: in_periods_of(pd.Index(other[name]), pd.Index(table[name])) for name in dated}
    )


def _find_keys(left: pd.DataFrame, right: pd.DataFrame) -> list[str]:
    shared = [name for name in left if name in right]
    keys: list[str] = []
    for name in shared:
        leaves_one_to_compare = len(keys) + 1 < len(shared)
        if leaves_one_to_compare and all(_could_be_key(table[name]) for table in (left, right)):
            keys.append(str(name))
            if not any(table.duplicated(keys).any() for table in (left, right)):
                return keys
    return []


def _could_be_key(column: "pd.Series[Any]") -> bool:
    return not pd.api.types.is_float_dtype(column)


def _row_keys(table: pd.DataFrame, keys: list[str], side: str) -> "pd.Index[Any]":
    if not keys:
        return pd.RangeIndex(1, len(table) + 1)
    if absent := [key for key in keys if key not in table]:
        raise InputError(
            f"{side} has no column {absent[0]!r} to match rows by. "
            f"Its columns are: {', '.join(table.columns)}."
        )
    index = pd.MultiIndex.from_arrays([_as_text(table[key]) for key in keys])
    if index.has_duplicates:
        row = _name(index[index.duplicated()][0], keys)
        raise InputError(f"{side} has two rows with {row}. Add the key that tells them apart.")
    return index


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """So that 4 matches 4.0, and a date its text."""
    text = column.astype(str).fillna("nan")
    return text.str.removesuffix(".0") if pd.api.types.is_float_dtype(column) else text


def _name(key: Any, keys: list[str]) -> str:
    return ", ".join(map(" ".join, zip(keys, key, strict=True))) if keys else f"row {key:,}"


def _rows(ours: "pd.Index[Any]", theirs: "pd.Index[Any]", keys: list[str]) -> Finding:
    only_ours, only_theirs = ours[~ours.isin(theirs)], theirs[~theirs.isin(ours)]
    differences = [
        *(Difference(_name(key, keys), PRESENT, ABSENT) for key in only_ours[:DIFFERENCES_KEPT]),
        *(Difference(_name(key, keys), ABSENT, PRESENT) for key in only_theirs[:DIFFERENCES_KEPT]),
    ]
    return Finding(
        "rows",
        DIFFERENT if differences else IDENTICAL,
        compared=len(ours) + len(only_theirs),
        identical=len(ours) - len(only_ours),
        different=len(only_ours) + len(only_theirs),
        differences=tuple(differences[:DIFFERENCES_KEPT]),
    )


def _columns(
    walk: Walk, left: pd.DataFrame, right: pd.DataFrame, rows: "pd.Index[Any]", keys: list[str]
) -> Iterator[Finding]:
    for name in dict.fromkeys([*left.columns, *right.columns]):
        if name not in left or name not in right:
            yield unlike(name, *((PRESENT, ABSENT) if name in left else (ABSENT, PRESENT)))
        elif name not in keys:
            ours, theirs = (_cells(table[name]) for table in (left, right))
            yield walk.arrays(name, ours, theirs, lambda at: _name(rows[at], keys))


def _cells(column: "pd.Series[Any]") -> np.ndarray:
    cells = array_of(column)
    return np.array(list(map(repr, column)), dtype=object) if cells is None else cells
