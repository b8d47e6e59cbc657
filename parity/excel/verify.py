"""Comparing a workbook that has come back with the copy under its seal."""

import os
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from typing import Any

import ironcalc
import numpy as np
from openpyxl.utils.escape import unescape

from parity.arrays import FloatArray, IntArray
from parity.check.findings import (
    DIFFERENT,
    IDENTICAL,
    NOT_CHECKED,
    WITHIN_TOLERANCE,
    Difference,
    Finding,
)
from parity.check.report import Report
from parity.excel import seal
from parity.excel.engine import COLUMNS, address, cells_of, loaded, sheets_of, stored_results

SAVED_DIGITS = 1e-14  # spreadsheets save 15 digits
RESULT_TOLERANCE = 1e-9  # of the largest result in a column, or of 1
DATA_ROUNDING = 1e-13  # of the largest observation, which a difference of two inherits
CELLS_NAMED = 1000  # of each kind on each sheet
SHEETS, OVERWRITTEN, CHANGED = "missing sheets", "overwritten formulas", "changed formulas"
EDITED, STALE = "edited inputs", "stale results"
BLANK = "blank"
_SIDES = ("the workbook", "the reference")
_NOTES = {
    EDITED: "This covers every cell that is no formula: inputs, pasted values and labels.",
    STALE: "Recalculate the workbook in a spreadsheet program, and save it.",
}
_NOTHING = (None, "")
_SEPARATOR = re.compile(r"(?<=\d)[.,'\u2019\s](?=\d)")
_VALUES = 3  # their column on Data


def verify_workbook(path: str | os.PathLike[str]) -> Report:
    """Recalculate a workbook from `write_excel`, and name each cell that is not as it was written.

    That is a formula that was overwritten or changed, a value that was edited or added, and a
    stored result that its formula does not give. Saving it again in another program is no change.
    """
    path = Path(path).expanduser()
    title, book = f"Verification of {path.name}.", loaded(path, str(path))
    sheets, original = sheets_of(book), seal.original_of(book, path)
    if original is None:
        note = "It has no seal: write_excel did not make it, or its hidden sheet was removed."
        return Report(title, [Finding("seal", NOT_CHECKED, note=note)], _SIDES)
    written, inspection = sheets_of(original), _Inspection(book)
    inspection.compare_with(original)
    del original
    inspection.recalculate(path)
    added = [
        f'The sheet "{name}", which was added later.' for name in sheets if name not in written
    ]
    notes = ["The reference is the workbook as exported, and for results a fresh recalculation."]
    if not inspection.has_results:
        notes.append("The program that last saved it stored no results, so none can be stale.")
    about = {"workbook_format": str(seal.FORMAT), "ironcalc": ironcalc.__version__}
    return Report(title, list(inspection.findings()), _SIDES, added, notes, about)


class _Inspection:
    def __init__(self, book: Any) -> None:
        self._book, self._sheets = book, sheets_of(book)
        self._compared: Counter[tuple[str, str]] = Counter()  # by kind of fault and sheet
        self._faults: dict[tuple[str, str], list[Difference]] = defaultdict(list)
        self._formulas: dict[str, array[int]] = {}  # by sheet: the cells that have one
        self.has_results = True
        self._rounded = 0  # results that agree, though not in every bit

    def compare_with(self, original: Any) -> None:
        own, written = cells_of(self._book), cells_of(original)
        for name, index in sheets_of(original).items():
            self._compared[SHEETS, ""] += 1
            if name not in self._sheets:
                self._faults[SHEETS, ""].append(Difference(name, "deleted or renamed", "a sheet"))
            elif name != seal.NAME:
                cells = np.union1d(own[self._sheets[name]], written[index])
                self._compare_sheet(name, cells, original, index)

    def _compare_sheet(self, name: str, cells: IntArray, original: Any, index: int) -> None:
        book, own, formulas = self._book, self._sheets[name], 0
        places = self._formulas[name] = array("q")
        for cell in cells.tolist():
            place = divmod(cell, COLUMNS)
            formula, value = book.get_cell_formula(own, *place), book.get_cell_value(own, *place)
            if formula:
                places.append(cell)
            if was := original.get_cell_formula(index, *place):
                formulas += 1
                if formula != was:
                    self._note(
                        CHANGED if formula else OVERWRITTEN, name, cell, formula or value, was
                    )
                continue
            was = original.get_cell_value(index, *place)
            self._compared[EDITED, name] += not (was in _NOTHING and value in _NOTHING)
            if formula or not _same(value, was, relative=SAVED_DIGITS):
                self._note(EDITED, name, cell, formula or value, was)
        self._compared[OVERWRITTEN, name] = self._compared[CHANGED, name] = formulas

    def recalculate(self, path: Path) -> None:
        self._book.evaluate()
        floor = DATA_ROUNDING * self._largest_observation()
        stored = stored_results(path, self._formulas)
        self.has_results = any(each is not None for own in stored.values() for each in own)
        for name, cells in self._formulas.items() if self.has_results else ():
            index = self._sheets[name]
            fresh = [self._book.get_cell_value(index, *divmod(cell, COLUMNS)) for cell in cells]
            self._compared[STALE, name] = len(cells)
            allowed = np.fmax(RESULT_TOLERANCE * _column_sizes(cells, fresh), floor).tolist()
            for cell, kept, value in zip(cells, stored[name], fresh, strict=True):
                if kept == value or (kept is None and value == ""):
                    continue
                if _same(_in_any_locale(kept), _in_any_locale(value), 0, allowed[cell % COLUMNS]):
                    self._rounded += 1
                else:
                    self._note(STALE, name, cell, kept, value)

    def _largest_observation(self) -> float:
        if (index := self._sheets.get("Data")) is None:
            return 0.0
        last = self._book.get_sheet_dimensions(index)[1]
        values = (self._book.get_cell_value(index, row, _VALUES) for row in range(1, last + 1))
        return max((abs(each) for each in values if type(each) is float), default=0.0)

    def _note(self, kind: str, sheet: str, cell: int, found: Any, wanted: Any) -> None:
        left, right = (
            BLANK if each in _NOTHING else each if type(each) is float else str(each)
            for each in (found, wanted)
        )
        self._faults[kind, sheet].append(
            Difference(address(sheet, *divmod(cell, COLUMNS)), left, right)
        )

    def findings(self) -> Iterator[Finding]:
        """For each kind of fault: a finding for each sheet that has it, or one that none has."""
        for kind in (SHEETS, OVERWRITTEN, CHANGED, EDITED, STALE):
            faulty = {sheet: found for (own, sheet), found in self._faults.items() if own == kind}
            for sheet, found in faulty.items():
                compared = max(self._compared[kind, sheet], len(found))
                counts = (compared, compared - len(found), len(found))
                named = tuple(found[:CELLS_NAMED])
                yield Finding(
                    kind, DIFFERENT, "", sheet, *counts, None, named, _NOTES.get(kind, "")
                )
            if not faulty:
                compared = sum(count for (own, _), count in self._compared.items() if own == kind)
                rounded = self._rounded * (kind == STALE)
                verdict = WITHIN_TOLERANCE if rounded else IDENTICAL
                yield Finding(kind, verdict, compared=compared, identical=compared - rounded)


def _same(left: Any, right: Any, relative: float = 0, absolute: float = 0) -> bool:
    if type(left) is float and type(right) is float:
        return isclose(left, right, rel_tol=relative, abs_tol=absolute)
    if isinstance(right, str) and left == unescape(right):  # ironcalc leaves some text escaped
        return True
    return bool(left == right or (left in _NOTHING and right in _NOTHING))


def _in_any_locale(result: Any) -> Any:
    """A number inside a sentence is written as its reader would: 85.6 or 85,6."""
    return _SEPARATOR.sub(".", result) if isinstance(result, str) else result


def _column_sizes(cells: Any, values: list[Any]) -> FloatArray:
    sizes = np.ones(COLUMNS)
    numbers = [abs(value) if type(value) is float else 0.0 for value in values]
    np.maximum.at(sizes, np.array(cells, dtype=np.int64) % COLUMNS, numbers)
    return sizes
