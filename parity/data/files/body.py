"""Finding the table in a grid: its header and rows, without titles and footnotes."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from parity.data.files.grid import Grid, is_written
from parity.data.files.header import Head
from parity.data.files.kinds import CELL_ERROR, Kind, cell_kinds, column_kinds, is_data
from parity.errors import InputError, ParityWarning

_EDGE_ROWS = 100  # titles lie among this many first rows, and footnotes among the last
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 50_000
_NOTE = re.compile(rf"(?!{CELL_ERROR})[#*`\x1a]|[^\W\d][^\d]*:", re.IGNORECASE)
_STARRED_NUMBER = re.compile(r"\*[\d\W]*\d")
_WORDS = re.compile(r"[^\W\d]{2} ")
_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)


class Body(NamedTuple):
    names: list[str]  # empty where a column has no header
    kinds: list[Kind]
    grid: Grid


def find_body(whole: Grid, missing: list[str]) -> Body:
    grid = whole.without_blanks() if whole.columns else whole
    if not grid.columns:
        raise InputError("It is empty. Give a file with at least one row of data.")
    most = max(10, _SAMPLE_CELLS // len(grid.columns))
    edge = min(_EDGE_ROWS, most)
    head = cell_kinds(grid.rows(slice(edge)), missing)
    # The lower rows show what the columns hold, as no title or header is among them.
    lower = grid.rows(slice(min(len(grid) // 2, edge), None))
    header, names, start = Head(grid, head, _kinds(lower, most, missing)).header()
    rows = grid.rows(slice(start, None))
    if not len(rows):
        raise InputError("It has a header, but no rows of data beneath it.")
    kinds = _kinds(rows, most, missing)
    rows = _without_footnotes(rows, cell_kinds(rows.rows(slice(-edge, None)), missing), kinds)
    if header is not None:
        rows = _without_repeats(rows, names)
        names = _aligned(names, rows, rows.ragged.get(int(grid.lines[header])), len(whole.columns))
    _require_no_overflow(rows, len(whole.columns))
    used = [n for n, column in enumerate(rows.columns) if names[n] or is_written(column).any()]
    return Body([names[n] for n in used], [Kind(kinds[n]) for n in used], rows.keeping(used))


def _kinds(grid: Grid, most: int, missing: list[str]) -> Any:
    rows = np.unique(np.linspace(0, len(grid) - 1, min(_SAMPLE_ROWS, most)).astype(np.int64))
    return column_kinds(cell_kinds(grid.rows(rows), missing))


def _without_footnotes(rows: Grid, tail: Any, kinds: Any) -> Grid:
    """`tail` has the kinds of the last rows' cells."""
    typed, stop = kinds != Kind.TEXT, len(rows)
    valued = np.asarray(((tail > Kind.EMPTY) & (tail < Kind.TEXT) & typed).any(axis=1))
    for data, has_value in zip(is_data(tail, kinds)[::-1], valued[::-1], strict=True):
        first = next(filter(None, rows.row(stop - 1)), "")
        if stop == 1 or not first or not typed.any() or (data and has_value):
            break
        set_apart = rows.lines[stop - 1] > rows.lines[stop - 2] + 1
        # In a lone column, a few words may be a mistyped value.
        prose = not has_value and (set_apart or (len(kinds) > 1 and _WORDS.search(first)))
        # A date or a value with a mark on it, as in *2020-04, is an observation all the same.
        marked = re.search(r"\d", first) if has_value else _STARRED_NUMBER.fullmatch(first)
        if _TOTAL.fullmatch(first):
            message = f'Left out {rows.place(stop - 1)}, "{first}": it is not an observation.'
            warnings.warn(message, ParityWarning, stacklevel=2)
        elif (marked and not set_apart) or not (prose or _NOTE.match(first)):
            break
        stop -= 1
    return rows.rows(slice(stop))


def _without_repeats(rows: Grid, names: list[str]) -> Grid:
    """Without the header where it stands again, as in files that were joined."""
    repeats = np.ones(len(rows), dtype=bool)
    for name, column in zip(names, rows.columns, strict=True):
        repeats &= np.asarray(pc.equal(column.fill_null(""), name))
        if not repeats.any():
            return rows
    return rows if repeats.all() else rows.rows(np.flatnonzero(~repeats))


def _aligned(names: list[str], rows: Grid, written: int | None, width: int) -> list[str]:
    """The names over their columns, when the header has fewer cells than the rows."""
    if written is None or written >= width or names[-1] or not is_written(rows.columns[-1]).any():
        return names
    if written == width - 1 and rows.sep != "," and _counts_up(rows.columns[0]):  # R's row names
        return ["", *names[:-1]]
    row = int(is_written(rows.columns[-1]).argmax())
    raise _width_error(rows, row, width, written)


def _counts_up(column: Any) -> bool:
    texts = column[:_EDGE_ROWS].fill_null("").to_pylist()
    start = int(texts[0]) if re.fullmatch(r"\d{1,9}", texts[0]) else 1
    return bool(texts == [str(start + row) for row in range(len(texts))])


def _require_no_overflow(rows: Grid, width: int) -> None:
    for line, cells in rows.ragged.items():
        if cells > width and rows.lines[0] <= line <= rows.lines[-1]:
            raise _width_error(rows, int(np.searchsorted(rows.lines, line)), cells, width)


def _width_error(rows: Grid, row: int, cells: int, expected: int) -> InputError:
    return InputError(
        f"{rows.place(row).capitalize()} has {cells} cells, not {expected}. Put quotes around any "
        f"value with {rows.sep!r} in it, or name the separator with sep= (--sep)."
    )
