"""Saving sheets: write them, recalculate the file, compare with Python, and store the results."""

import os
import re
from array import array
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path
from typing import Any

import ironcalc

from parity.atomic import replacing
from parity.errors import InputError, ParityError
from parity.excel.cells import Block, Results, Sheet
from parity.excel.engine import address
from parity.excel.frame import write
from parity.excel.seal import empty_seal, fill_seal
from parity.excel.sheet_xml import writable
from parity.excel.template import Template

# A spreadsheet rounds a half up, and Python to even. The unrounded number is compared by itself.
_ROUNDED_PERCENT = re.compile(r"\d+\.\d%")


def workbook_path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".xlsx":
        raise InputError(f"A workbook's name must end in .xlsx, or Excel refuses it. Got {path}.")
    return Path(path)


def save(sheets: Sequence[Sheet], path: Path, template: Template, sealed: bool = True) -> Path:
    seal = empty_seal()
    every_sheet = [*sheets, seal] if sealed else sheets
    with replacing(path) as scratch:
        write(scratch, every_sheet, template, {})
        results = _recalculated(scratch, sheets)
        fill_seal(seal, scratch.read_bytes())
        write(scratch, every_sheet, template, results)
    return path


def _recalculated(path: Path, sheets: Sequence[Sheet]) -> Results:
    book = ironcalc.load_from_xlsx(str(path))
    book.evaluate()
    results, faults = {}, []
    for index, sheet in enumerate(sheets):
        results[sheet] = [_results(book, index, block) for block in sheet.blocks]
        faults += [*_errors(book, index, sheet, results[sheet]), *_mismatches(book, index, sheet)]
    if faults:
        raise ParityError(
            f"The workbook was not written: recalculated, {len(faults):,} of its cells disagree "
            f"with Python. {'; '.join(faults[:3])}. Unless the data holds numbers too large to "
            "square, this is a fault in parity: please report it."
        )
    return results


def _results(book: Any, sheet: int, block: Block) -> Sequence[Any] | None:
    if not block.formula:
        return None
    values = [book.get_cell_value(sheet, row, block.column) for row in block.rows.tolist()]
    return array("d", values) if set(map(type, values)) == {float} else values  # a quarter the size


def _errors(book: Any, index: int, sheet: Sheet, results: Sequence[Any]) -> Iterator[str]:
    """Every formula must give a number or a text."""
    for block, values in zip(sheet.blocks, results, strict=True):
        if not isinstance(values, list):
            continue
        for row, value in zip(block.rows.tolist(), values, strict=True):
            if type(value) is not float and value != "":
                kind = book.get_cell_type(index, row, block.column)
                if kind != ironcalc.CellType.Text:
                    yield f"{address(sheet.name, row, block.column)} gives {value}"


def _mismatches(book: Any, index: int, sheet: Sheet) -> Iterator[str]:
    for column, rows, values, allowed in sheet.expectations:
        for row, wanted, limit in zip(rows.tolist(), values, allowed.tolist(), strict=True):
            found = book.get_cell_value(index, row, column)
            if not _agrees(found, wanted, limit):
                yield f"{address(sheet.name, row, column)} gives {found!r}, and Python {wanted}"


def _agrees(found: Any, wanted: float | str, limit: float) -> bool:
    if limit == inf:
        return True
    if isinstance(wanted, str):
        return _ROUNDED_PERCENT.sub("", str(found)) == _ROUNDED_PERCENT.sub("", writable(wanted))
    if wanted != wanted:
        return found in ("", None)
    return isinstance(found, float) and abs(found - wanted) <= limit
