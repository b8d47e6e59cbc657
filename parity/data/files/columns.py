"""From columns of text to columns of numbers, dates and names."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.arrays import IntArray
from parity.data.dates import Place, parse_dates
from parity.data.files.body import Body
from parity.data.files.grid import Grid, blanked
from parity.data.files.kinds import Kind
from parity.data.files.numbers import NumberColumn, decimal_mark, number_column, values_of
from parity.data.files.options import FileOptions
from parity.data.layout import ID_NAMES, plain, require_distinct
from parity.errors import InputError

_ROW_NAMES = re.compile(r"|X|Unnamed: 0|\.\.\.1|rownames")  # as R and pandas head them
_TRUE, _FALSE = ["TRUE", "True", "true"], ["FALSE", "False", "false"]
_MANY_COLUMNS = 50
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")


class Table(NamedTuple):
    frame: pd.DataFrame
    lines: IntArray | None  # each row's number in the file
    faults: dict[str, InputError]  # the columns left as text, because a cell could not be read


def typed_table(body: Body, options: FileOptions, id: str | None) -> Table:
    grid, names, kinds = body.grid, _distinct(body.names), _kinds(body, id)
    doubt = options.decimal is None and _may_group_by_points(body)
    columns: dict[str, Any] = dict.fromkeys(names)
    numeric: dict[tuple[str, ...], NumberColumn] = {}
    faults = {}
    for group in _groups(kinds):
        own, part, kind = tuple(names[n] for n in group), grid.keeping(group), kinds[group[0]]
        place = _place(grid, own)
        try:
            if kind == Kind.NUMBER:
                cells, stored = part.stacked()
                numeric[own] = number_column(_without(cells, options.missing), place, stored, doubt)
            elif kind == Kind.DATE:
                cells = _without(part.columns[0], options.missing)
                columns[own[0]] = dates_of(cells, place, options.dayfirst)
        except InputError as fault:
            if len(own) > 1:
                raise
            faults[own[0]] = fault
        if own not in numeric and columns[own[0]] is None:
            columns[own[0]] = _text_or_flags(part.columns[0])
    decimal = options.decimal or decimal_mark(numeric.values())
    for own, column in numeric.items():
        columns.update(zip(own, values_of(column, decimal).reshape(len(own), -1), strict=True))
    if len(names) > 1 and _are_row_numbers(body.names[0], columns[names[0]]):
        del columns[names[0]]
    return Table(pd.DataFrame(columns, copy=len(names) > _MANY_COLUMNS), grid.lines, faults)


def _kinds(body: Body, id: str | None) -> list[Kind]:
    """What each column holds. One that names series is text, unless it is all plain integers."""
    id_names = () if len(body.names) < 3 else ID_NAMES if id is None else [plain(id)]
    return [
        Kind.TEXT if plain(name) in id_names and _are_names(cells) else kind
        for name, kind, cells in zip(body.names, body.kinds, body.grid.columns, strict=True)
    ]


def _groups(kinds: list[Kind]) -> list[list[int]]:
    """The columns that are read together: each alone, but a wide table's numbers as one."""
    numeric = [n for n, kind in enumerate(kinds) if kind == Kind.NUMBER and n >= _MANY_COLUMNS]
    alone = sorted(set(range(len(kinds))) - set(numeric))
    return [[n] for n in alone] + ([numeric] if numeric else [])


def _place(grid: Grid, names: tuple[str, ...]) -> Place:
    def place(cell: int) -> str:
        column, row = divmod(cell, len(grid))
        return f'{grid.place(row).capitalize()} of column "{names[column]}"'

    return place


def _may_group_by_points(body: Body) -> bool:
    """Whether the file comes from where 1.234 is as likely to be a thousand."""
    columns = zip(body.kinds, body.grid.columns, strict=True)
    dates = [str(cells[0]) for kind, cells in columns if kind == Kind.DATE]
    return body.grid.sep == ";" or (body.grid.sep != "," and any(map(_DOTTED_DATE.match, dates)))


def _distinct(headers: list[str]) -> list[str]:
    names = [header or f"column {number}" for number, header in enumerate(headers, 1)]
    require_distinct(pd.Index(names))
    return names


def _without(cells: Any, missing: list[str]) -> Any:
    """The cells, null where they mark a missing value."""
    marked = pc.is_in(pc.ascii_lower(cells), pa.array(missing))
    return blanked(cells, marked) if pc.any(marked).as_py() else cells


def _are_names(cells: Any) -> bool:
    """Whether series' names would change as integers, as 007, 1.10 and NA would."""
    distinct = pc.unique(cells)
    return not pc.all(pc.match_substring_regex(distinct, r"^(0|-?[1-9]\d{0,14})$")).as_py()


def _text_or_flags(cells: Any) -> Any:
    if pc.all(pc.is_in(cells, pa.array([*_TRUE, *_FALSE]))).as_py():
        return np.asarray(pc.is_in(cells, pa.array(_TRUE)))
    return _without(cells, [""]).to_pandas()


def dates_of(cells: Any, place: Place, dayfirst: bool | None) -> Any:
    """Text as periods or timestamps, each distinct text read once. None if it holds no dates."""
    distinct = pc.unique(cells).drop_null()

    def first_place(number: int) -> str:
        return place(pc.index(cells, distinct[number]).as_py())

    labels = parse_dates(distinct, first_place, dayfirst)
    if labels is None:
        return None
    codes = np.asarray(pc.index_in(cells, distinct).fill_null(-1))
    return labels.array.take(codes, allow_fill=True)


def _are_row_numbers(header: str, column: Any) -> bool:
    """Distinct integers from near 1, which rules out years; rows may have been cut or sorted."""
    if not _ROW_NAMES.fullmatch(header) or column.dtype.kind != "i" or not 0 <= column.min() < 1000:
        return False
    strides = np.diff(np.sort(column))
    return bool((strides > 0).all() and 2 * (strides == 1).sum() >= len(strides))
