"""Telling a table's header from the titles above it and the data beneath it."""

import re
from typing import Any

import numpy as np

from parity.arrays import BoolArray, IntArray
from parity.data.dates import YEARS
from parity.data.files.grid import Grid
from parity.data.files.kinds import Kind, is_data
from parity.data.layout import TIME_NAMES, plain

_FAMILIAR = {*TIME_NAMES, "uniqueid", "y", "value"}
_UNITS = re.compile(r"|[(\[].*[)\]]")


class Head:
    """A grid's first rows: `cells` has the kind of each, and `kinds` that of each column."""

    def __init__(self, grid: Grid, cells: Any, kinds: Any) -> None:
        self.grid, self.cells, self.kinds = grid, cells, kinds
        self.filled = (cells > Kind.EMPTY).sum(axis=1)
        # A lone column may start with a missing value, written as "".
        self.data: BoolArray = is_data(cells, kinds) | (self.filled == 0)

    def header(self) -> tuple[int | None, list[str], int]:
        """The header's row, if there is one, the columns' names, and the first row of data."""
        row, start = self._header_and_start()
        if row is None:
            return None, [""] * len(self.kinds), start
        if row and start == row + 1 and self._has_two_levels(row):
            levels = [self.grid.row(each)[1:] for each in (row - 1, row)]
            varied = [level for level in levels if len(set(level)) > 1] or levels[:1]
            names = [self.grid.row(start)[0], *map(" ".join, zip(*varied, strict=True))]
            return row, names, start + 1
        return row, self.grid.row(row), start

    def _has_two_levels(self, row: int) -> bool:
        """As pandas writes them: two full rows, and then the name of the dates alone."""
        width, below = len(self.kinds), row + 1
        shaped = width > 1 and self.filled[row - 1 : below + 1].tolist() == [width, width, 1]
        return shaped and plain(self.grid.row(below)[0]) in TIME_NAMES

    def _header_and_start(self) -> tuple[int | None, int]:
        if not self.data.any():
            return (widest := int(self.filled.argmax())), widest + 1
        # A title that is a date or a number fills fewer cells than a row of the table.
        first = int(np.argmax(self.data & (self.filled >= min(2, self.filled[self.data].max()))))
        if len(self.kinds) == 1:
            first = int(self.data.argmax())
        if self._numbers_name_columns(first):
            return first, first + 1
        candidates = self._candidates(first)
        if not len(candidates):
            return None, 0
        header = self._best(candidates)
        start = next(row for row in range(header + 1, first + 1) if not self._holds_units(row))
        return None if self._is_title(header, first) else header, start

    def _candidates(self, first: int) -> IntArray:
        """The rows above the data, except those that start as data does and so hold a bad value."""
        like_data = (self.cells[:first] == self.kinds) & (self.kinds != Kind.TEXT)
        above: IntArray = np.flatnonzero(~self.data[:first] & ~like_data[:, 0])
        words: IntArray = above[~like_data[above].any(axis=1)]
        if len(words) and self.filled[words].max() >= self.filled[above].max() - 1:
            return words
        return above

    def _best(self, candidates: IntArray) -> int:
        """The last of the fullest rows, unless that looks like bad data beneath a header."""
        fullest = candidates[self.filled[candidates] == self.filled[candidates].max()]
        last = int(fullest[-1])
        if last - 1 not in fullest or self.grid.lines[last] > self.grid.lines[last - 1] + 1:
            return last
        upper, lower = (set(map(plain, self.grid.row(row))) for row in (last - 1, last))
        numeral = re.match(r"\W?\d", self.grid.row(last)[0]) is not None
        return last - 1 if numeral or (upper & _FAMILIAR and not lower & _FAMILIAR) else last

    def _holds_units(self, row: int) -> bool:
        wordy = not np.isin(self.cells[row], [Kind.NUMBER, Kind.DATE]).any()
        return bool(wordy and not self.data[row] and _UNITS.fullmatch(self.grid.row(row)[0]))

    def _is_title(self, row: int, first: int) -> bool:
        """One cell over several columns is a title, unless R left the row numbers unnamed."""
        lone = self.filled[row] == 1 and self.cells[row, 0] != Kind.EMPTY and self.filled[first] > 1
        return bool(lone and self.grid.sep != " ")

    def _numbers_name_columns(self, row: int) -> bool:
        """Whether a row of numbers is a header all the same: years, or pandas' 0, 1, 2."""
        cells = self.cells
        if (cells[row] == Kind.DATE).any() or row + 1 == len(cells):
            return False
        texts = np.array(self.grid.row(row))[cells[row] == Kind.NUMBER].tolist()
        if not texts or not all(text.isdecimal() and len(text) <= 4 for text in texts):
            return False
        numbers = np.array([int(text) for text in texts])
        if cells[row, 0] == Kind.EMPTY and cells[row + 1 :, 0].all() and numbers[0] == 0:
            return True
        years = YEARS[0] < numbers[0] < YEARS[1] and set(np.diff(numbers)) in ({1}, {-1})
        return bool(years and not (row > 0 and self.filled[row - 1] >= len(numbers)))
