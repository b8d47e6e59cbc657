"""Finding the table in a grid: its header and rows, without titles and footnotes."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from parity.arrays import BoolArray
from parity.data.files.grid import Grid, is_written
from parity.data.files.kinds import Kind, cell_kinds, column_kinds
from parity.errors import InputError, ParityWarning

_EDGE_ROWS = 100  # titles lie among this many first rows, and footnotes among the last
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 50_000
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
    header, start = _header_and_start(grid, head, _kinds(lower, most, missing))
    names = [""] * len(grid.columns) if header is None else _row(grid, header)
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


def _row(grid: Grid, row: int) -> list[str]:
    return [" ".join((column[row].as_py() or "").split()) for column in grid.columns]


def _is_data(cells: Any, kinds: Any) -> BoolArray:
    """The rows with a date where dates belong or, in a table with no dates, with only numbers."""
    dated, numeric = cells[:, kinds == Kind.DATE], cells[:, kinds == Kind.NUMBER]
    if dated.size:
        return np.asarray((dated == Kind.DATE).any(axis=1))
    return np.asarray((numeric <= Kind.NUMBER).all(axis=1) & (numeric > Kind.EMPTY).any(axis=1))


def _header_and_start(grid: Grid, head: Any, kinds: Any) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    data, filled = _is_data(head, kinds), (head > Kind.EMPTY).sum(axis=1)
    if len(kinds) == 1:  # a lone column may start with a missing value, written as ""
        data |= filled == 0
    if not data.any():
        return (header := int(filled.argmax())), header + 1
    # A title that is a date or a number fills fewer cells than a row of the table.
    first = int(np.argmax(data & (filled >= min(2, filled[data].max()))))
    if _numbers_name_columns(grid, head, first):
        return first, first + 1
    above = np.flatnonzero(~data[:first])
    # A row with a bad date or number is still data, and is reported when it is read.
    wordy = above[((head[above] == kinds) & (kinds != Kind.TEXT)).sum(axis=1) == 0]
    candidates = wordy if len(wordy) and filled[wordy].max() >= filled[above].max() - 1 else above
    if not len(candidates):
        return None, int(data.argmax())
    header = int(candidates[::-1][filled[candidates][::-1].argmax()])
    beneath = data | (head == Kind.NUMBER).any(axis=1)
    start = header + 1 + int(beneath[header + 1 :].argmax())
    lone_title = len(kinds) > 1 and filled[header] == 1 and head[header, 0] and filled[first] > 1
    return (None if lone_title and not _counts_rows(grid.columns[0][start:]) else header), start


def _numbers_name_columns(grid: Grid, head: Any, row: int) -> bool:
    """Whether a row of numbers is a header all the same: years, or pandas' 0, 1, 2."""
    if (head[row] == Kind.DATE).any() or row + 1 == len(head):
        return False
    cells = _row(grid, row)
    numbers = [cell for cell, kind in zip(cells, head[row], strict=True) if kind == Kind.NUMBER]
    if not numbers or not all(cell.isdecimal() and len(cell) <= 4 for cell in numbers):
        return False
    counted = np.array([int(cell) for cell in numbers])
    if head[row, 0] == Kind.EMPTY and head[row + 1 :, 0].all() and counted[0] == 0:
        return True
    years = len(counted) > 1 and 1500 < counted[0] < 2200 and set(np.diff(counted)) in ({1}, {-1})
    titled = row > 0 and (head[row - 1] > Kind.EMPTY).sum() >= len(numbers)
    return bool(years and not titled)


def _without_footnotes(rows: Grid, tail: Any, kinds: Any) -> Grid:
    typed = kinds != Kind.TEXT
    has_value = np.asarray(((tail > Kind.EMPTY) & (tail < Kind.TEXT) & typed).any(axis=1))
    stop = len(rows)
    for is_data, valued in zip(_is_data(tail, kinds)[::-1], has_value[::-1], strict=True):
        cells = [cell for cell in _row(rows, stop - 1) if cell]
        if stop == 1 or not cells or not typed.any():
            break
        if not is_data and _TOTAL.fullmatch(cells[0]):
            message = f'Left out {rows.place(stop - 1)}, "{cells[0]}": it is not an observation.'
            warnings.warn(message, ParityWarning, stacklevel=2)
        elif (valued and (is_data or not _starts_with_label(cells))) or not _is_note(
            cells, rows, stop - 1
        ):
            break
        stop -= 1
    return rows.rows(slice(stop))


def _starts_with_label(cells: list[str]) -> bool:
    return re.match(r"[#*]|[^\W\d][^\d]*:", cells[0]) is not None


def _is_note(cells: list[str], rows: Grid, row: int) -> bool:
    """Words, and not a last value that was mistyped."""
    set_apart = rows.lines[row] > rows.lines[row - 1] + 1
    worded = re.search(r"^[#*`\x1a]|[^\W\d]{2}:|[^\W\d]{2} ", cells[0]) is not None
    return bool(set_apart or worded)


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
    if written == width - 1 and _counts_rows(rows.columns[0]):  # R's write.table
        return ["", *names[:-1]]
    row = int(is_written(rows.columns[-1]).argmax())
    raise _width_error(rows, row, width, written)


def _counts_rows(column: Any) -> bool:
    first = column[:_EDGE_ROWS].to_pylist()
    return bool(first == [str(number + 1) for number in range(len(first))])


def _require_no_overflow(rows: Grid, width: int) -> None:
    for line, cells in rows.ragged.items():
        if cells > width and rows.lines[0] <= line <= rows.lines[-1]:
            raise _width_error(rows, int(np.searchsorted(rows.lines, line)), cells, width)


def _width_error(rows: Grid, row: int, cells: int, expected: int) -> InputError:
    return InputError(
        f"{rows.place(row).capitalize()} has {cells} cells, not {expected}. Put quotes around any "
        f"value with {rows.sep!r} in it, or name the separator with sep= (--sep)."
    )
