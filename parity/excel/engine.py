"""Reading a saved workbook. ironcalc recalculates it, but never saves: that would drop charts."""

import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import ironcalc
import numpy as np
import openpyxl
from openpyxl.utils import get_column_letter

from parity.arrays import IntArray
from parity.data.limits import within_limit
from parity.errors import InputError

MAX_UNPACKED_BYTES = 4 * 2**30
COLUMNS = 16_385  # a cell as one number is its row times this, plus its column


def loaded(path: Path, name: str) -> Any:
    """A file from elsewhere, which messages call `name`."""
    try:
        with ZipFile(path) as package:
            unpacked = sum(member.file_size for member in package.infolist())
        within_limit(f"The unpacked bytes of {name}", unpacked, MAX_UNPACKED_BYTES, "Export less.")
        with _silence():
            return ironcalc.load_from_xlsx(str(path))
    except (OSError, BadZipFile, ironcalc.WorkbookError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot read {name}: {cause}. Give an .xlsx workbook, whole and with no password."
        ) from error


@contextmanager
def _silence() -> Iterator[None]:
    """ironcalc prints a line to standard output for each formula that has no stored result."""
    sys.stdout.flush()
    kept = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def sheets_of(book: Any) -> dict[str, int]:
    return {each["name"]: index for index, each in enumerate(book.get_worksheets_properties())}


def cells_of(book: Any) -> dict[int, IntArray]:
    """By sheet: each cell as one number."""
    sheet, row, column = np.array(book.get_all_cells(), dtype=np.int64).reshape(-1, 3).T
    cells = row * COLUMNS + column
    return {index: cells[sheet == index] for index in sheets_of(book).values()}


def stored_results(path: Path, cells: Mapping[str, Sequence[int]]) -> dict[str, list[Any]]:
    """What the file holds for these cells, by sheet. ironcalc may recalculate them as it loads."""
    results = {}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for name, wanted in cells.items():
            book[name].reset_dimensions()
            rows = [(), *book[name].values]
            found = (rows[row][column - 1] for row, column in map(divmod, wanted, repeat(COLUMNS)))
            results[name] = [float(each) if type(each) is int else each for each in found]
    return results


def address(sheet: str, row: int, column: int) -> str:
    return f"{sheet}!{get_column_letter(column)}{row}"
