"""What a cell, and a column, looks like."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.arrays import BoolArray
from parity.data.dates import DATE_PATTERN, normalised
from parity.data.files.grid import Grid
from parity.data.files.numbers import NUMBER_PATTERN

# A formula that failed, as in #DIV/0!. It stands for a number, so it is no header and no comment.
CELL_ERROR = r"#[a-z/0]+[!?]"


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    DATE = 3
    TEXT = 4


def cell_kinds(grid: Grid, missing: list[str]) -> NDArray[np.int8]:
    """The kind of each cell of a few rows, as rows x columns."""
    cells = normalised(grid.stacked()[0].fill_null(""))
    tests = {
        Kind.EMPTY: pc.equal(cells, ""),
        Kind.MISSING: pc.is_in(cells, pa.array(missing)),
        Kind.NUMBER: pc.match_substring_regex(cells, f"^(?:{NUMBER_PATTERN}|{CELL_ERROR})$"),
        Kind.DATE: pc.match_substring_regex(cells, f"^(?:{DATE_PATTERN})$"),
    }
    kinds = np.select([np.asarray(test) for test in tests.values()], list(tests), Kind.TEXT)
    return kinds.astype(np.int8).reshape(len(grid.columns), -1).T


def column_kinds(cells: NDArray[np.int8]) -> NDArray[np.int8]:
    """The commonest kind among each column's values. A column with none holds numbers."""
    kinds = np.array([Kind.NUMBER, Kind.DATE, Kind.TEXT], dtype=np.int8)
    commonest: NDArray[np.int8] = kinds[(cells == kinds[:, None, None]).sum(axis=1).argmax(axis=0)]
    return commonest


def is_data(cells: NDArray[np.int8], kinds: NDArray[np.int8]) -> BoolArray:
    """The rows with a date where dates belong or, in a table with no dates, with only numbers."""
    dated, numeric = cells[:, kinds == Kind.DATE], cells[:, kinds == Kind.NUMBER]
    if dated.size:
        return np.asarray((dated == Kind.DATE).any(axis=1))
    return np.asarray((numeric <= Kind.NUMBER).all(axis=1) & (numeric > Kind.EMPTY).any(axis=1))
