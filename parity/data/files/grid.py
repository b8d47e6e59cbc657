"""A file's cells as text, before anything is known of their meaning."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parity.arrays import BoolArray, IntArray

_BLANK, _NO = pa.scalar(""), pa.scalar(False)


def blanked(cells: Any, rows: Any) -> Any:
    """The cells, null on these rows. Older Arrow's `if_else` garbles a slice of text."""
    return cells.take(pa.array(np.arange(len(cells)), mask=np.asarray(rows)))


@dataclass(frozen=True, eq=False)
class Grid:
    """`columns` are Arrow arrays of trimmed text, which is null where nothing was written."""

    columns: list[Any]
    lines: IntArray  # each row's number in the file, from 1
    sep: str | None = None  # None for a worksheet
    # For each column of a worksheet, the cells that were stored as numbers and not typed as text.
    stored_numbers: list[BoolArray] | None = None
    # The lines with more or fewer cells than the rest, and how many.
    ragged: dict[int, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{'row' if self.sep is None else 'line'} {self.lines[row]:,}"

    def row(self, row: int) -> list[str]:
        return [" ".join((column[row].as_py() or "").split()) for column in self.columns]

    def rows(self, rows: slice | IntArray) -> "Grid":
        stored = self.stored_numbers and [column[rows] for column in self.stored_numbers]
        if isinstance(rows, slice):
            columns = [column[rows] for column in self.columns]
        else:
            columns = [column.take(rows) for column in self.columns]
        return Grid(columns, self.lines[rows], self.sep, stored, self.ragged)

    def keeping(self, columns: list[int]) -> "Grid":
        stored = self.stored_numbers and [self.stored_numbers[number] for number in columns]
        kept = [self.columns[number] for number in columns]
        return Grid(kept, self.lines, self.sep, stored, self.ragged)

    def stacked(self) -> tuple[Any, BoolArray | None]:
        """The columns end to end, and which of their cells were stored as numbers."""
        chunks = [chunk for cells in self.columns for chunk in getattr(cells, "chunks", [cells])]
        cells = pa.chunked_array(chunks, pa.string())
        stored = None if self.stored_numbers is None else np.concatenate(self.stored_numbers)
        return (cells.combine_chunks() if len(self.columns) > 1 else cells), stored

    def without_blanks(self) -> "Grid":
        """The grid without its empty columns and rows."""
        written = [is_written(column) for column in self.columns]
        grid = self.keeping([number for number, cells in enumerate(written) if cells.any()])
        if len(self.columns) == 1:  # where "" is how pandas writes a missing value
            written = [np.asarray(self.columns[0].is_valid())]
        rows = np.logical_or.reduce(written, axis=0)
        return grid if rows.all() else grid.rows(np.flatnonzero(rows))


def is_written(column: Any) -> BoolArray:
    return np.asarray(pc.coalesce(pc.not_equal(column, _BLANK), _NO))
