"""An xlsx worksheet as a grid."""

import datetime
import io
import warnings
import zipfile
from contextlib import closing
from itertools import zip_longest
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa

from parity.data.files.grid import Grid
from parity.data.layout import listed, plain
from parity.data.limits import MAX_ROWS, MAX_UNPACKED_XLSX_BYTES, within_limit
from parity.errors import InputError

_Sheet = dict[int, tuple[Any, ...]]  # the rows that hold anything, by number

_EXCEL_ROWS = 1_048_576
_SMALLEST_TABLE = 3  # rows with a number; a sheet with fewer is a cover or a page of notes


def workbook_grid(data: bytes, sheet: str | int | None) -> Grid:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        fix = "Save the sheet as CSV or Parquet."
        within_limit("Its unpacked size in bytes", unpacked, MAX_UNPACKED_XLSX_BYTES, fix)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            with closing(workbook):
                rows = _chosen_sheet(workbook.worksheets, sheet)
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in as many ways as it has parts
        raise InputError(
            f"It is not a readable xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from error
    fix = "Clear the stray cells far to the right of the table."
    width = max(map(len, rows.values()), default=0)
    within_limit("The sheet's cells", width * len(rows), MAX_ROWS, fix)
    columns = list(zip_longest(*rows.values()))
    return Grid(
        [pa.array([_text(cell) for cell in column], pa.string()) for column in columns],
        np.array(list(rows), dtype=np.int64),
        stored_numbers=[np.array([_is_number(cell) for cell in column]) for column in columns],
    )


def _chosen_sheet(sheets: list[Any], wanted: str | int | None) -> _Sheet:
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        named = [sheet for sheet in sheets if plain(sheet.title) == plain(wanted)]
        numbered = [sheet for number, sheet in enumerate(sheets, 1) if str(number) == str(wanted)]
        if not named and not numbered:
            raise InputError(f"It has no sheet {wanted!r}. Its sheets are {listed(titles)}.")
        return _rows((named or numbered)[0])
    visible = {sheet.title: _rows(sheet) for sheet in sheets if sheet.sheet_state == "visible"}
    tables = [title for title, rows in visible.items() if _holds_table(rows)]
    if len(tables) > 1:
        raise InputError(
            f"The sheets {listed(tables)} all hold data. Name one with sheet= (--sheet)."
        )
    return visible[tables[0]] if tables else max(visible.values(), key=len, default={})


def _rows(sheet: Any) -> _Sheet:
    sheet.reset_dimensions()  # some programs record a wrong size
    rows, cells = {}, 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(row)
        within_limit("The sheet's rows", number, _EXCEL_ROWS)
        within_limit("The sheet's cells", cells, MAX_ROWS)
        if row.count(None) < len(row):
            rows[number] = row
    return rows


def _holds_table(rows: _Sheet) -> bool:
    return sum(any(map(_is_number, row)) for row in rows.values()) >= _SMALLEST_TABLE


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float)


def _text(cell: Any) -> str | None:
    if isinstance(cell, datetime.datetime):
        # A date cell is a fraction of days, which is good to about a millisecond.
        half_second = datetime.timedelta(milliseconds=500)
        if cell.microsecond in (1_000, 999_000) and cell.year < datetime.MAXYEAR:
            cell = (cell + half_second).replace(microsecond=0)
        return str(cell).removesuffix(" 00:00:00")
    return None if cell is None else str(cell).strip() or None
