"""Comparing a workbook that has come back with the copy under its seal."""

import os
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import ironcalc
import numpy as np

from parity.arrays import IntArray
from parity.check.findings import (
    DIFFERENT,
    IDENTICAL,
    NOT_CHECKED,
    WITHIN_TOLERANCE,
    Difference,
    Finding,
)
from parity.check.report import Report
from parity.data.limits import MAX_UNPACKED_XLSX_BYTES, within_limit
from parity.errors import InputError
from parity.excel import seal
from parity.excel.saving import address

SAVED_DIGITS = 1e-14  # spreadsheets save 15 digits
RESULT_TOLERANCE = 1e-9
CELLS_NAMED = 1000  # of each kind on each sheet
OVERWRITTEN, CHANGED = "overwritten formulas", "changed formulas"
EDITED, STALE = "edited values", "stale results"
BLANK = "blank"
_STAGES = {"formulas": (OVERWRITTEN, CHANGED), "values": (EDITED,), "results": (STALE,)}
_NOTHING = (None, "")
_COLUMNS = 16_385


def verify_workbook(path: str | os.PathLike[str]) -> Report:
    """Recalculate a workbook from `write_excel`, and name each cell that is not as it was written.

    That is a formula that was overwritten or changed, a value that was edited or added, and a stored
    result that its formula does not give. Saving it again in a spreadsheet program is no change.
    """
    path = Path(path).expanduser()
    title, sides = f"Verification of {path.name}.", ("the workbook", "what it should be")
    book = _loaded(path, path)
    sheets = _sheets_of(book)
    original = _original(book, sheets, path)
    if original is None:
        note = "It has no seal: it was not written by write_excel, or its hidden sheet was removed."
        return Report(title, [Finding("seal", NOT_CHECKED, note=note)], sides)
    written = _sheets_of(original)
    own_cells, written_cells = _cells_of(book), _cells_of(original)
    checks = [
        _SheetCheck(name, book, sheets[name], own_cells[sheets[name]])
        for name in written
        if name in sheets and name != seal.NAME
    ]
    for check in checks:
        check.compare(original, written[check.name], written_cells[written[check.name]])
    book.evaluate()
    findings = [_missing_sheets([name for name in written if name not in sheets], len(written))]
    findings += [finding for check in checks for finding in check.findings()]
    stages = ["sheets", *_STAGES]
    findings.sort(key=lambda each: stages.index(each.stage))
    others = [
        f'The sheet "{name}", which was added later.' for name in sheets if name not in written
    ]
    about = {"workbook_format": str(seal.FORMAT), "ironcalc": ironcalc.__version__}
    return Report(title, findings, sides, out_of_scope=others, about=about)


class _SheetCheck:
    """One sheet. It keeps the stored results, and so must be made before recalculating."""

    def __init__(self, name: str, book: Any, index: int, cells: IntArray) -> None:
        self.name, self._book, self._index, self._cells = name, book, index, cells
        self._found: dict[str, list[Difference]] = defaultdict(list)
        self._compared: Counter[str] = Counter()
        self._stored: list[Any] = []
        self._formulas = array("q")

    def compare(self, original: Any, index: int, cells: IntArray) -> None:
        book, own = self._book, self._index
        for cell in np.union1d(self._cells, cells).tolist():
            place = divmod(cell, _COLUMNS)
            formula, value = book.get_cell_formula(own, *place), book.get_cell_value(own, *place)
            if formula:
                self._formulas.append(cell)
                self._stored.append(value)
            if was := original.get_cell_formula(index, *place):
                self._compared["formulas"] += 1
                if formula != was:
                    self._note(CHANGED if formula else OVERWRITTEN, cell, formula or value, was)
            elif (was := original.get_cell_value(index, *place)) not in _NOTHING:
                self._compared["values"] += 1
                if formula or not _same(value, was, SAVED_DIGITS, 0):
                    self._note(EDITED, cell, formula or value, was)
            elif formula or value not in _NOTHING:
                self._compared["values"] += 1
                self._note(EDITED, cell, formula or value, None)

    def findings(self) -> Iterator[Finding]:
        """Call this after recalculating."""
        fresh = [
            self._book.get_cell_value(self._index, *divmod(cell, _COLUMNS))
            for cell in self._formulas
        ]
        # Programs round differently, and a difference of two large numbers shows it most.
        sizes = _column_sizes(self._formulas, fresh)
        for cell, stored, value in zip(self._formulas, self._stored, fresh, strict=True):
            if stored != value and not _same(
                stored, value, RESULT_TOLERANCE, sizes[cell % _COLUMNS]
            ):
                self._note(STALE, cell, stored, value)
        self._compared["results"] = len(fresh)
        for stage, kinds in _STAGES.items():
            compared, faults = self._compared[stage], [kind for kind in kinds if self._found[kind]]
            for kind in faults:
                count, first = len(self._found[kind]), tuple(self._found[kind][:CELLS_NAMED])
                yield Finding(
                    kind,
                    DIFFERENT,
                    stage,
                    self.name,
                    compared,
                    compared - count,
                    count,
                    None,
                    first,
                )
            if compared and not faults:
                is_exact = stage != "results" or self._stored == fresh
                verdict = IDENTICAL if is_exact else WITHIN_TOLERANCE
                yield Finding(stage, verdict, stage, self.name, compared, compared * is_exact)

    def _note(self, kind: str, cell: int, found: Any, right: Any) -> None:
        shown = [BLANK if each in _NOTHING else each for each in (found, right)]
        left, right = (each if type(each) is float else str(each) for each in shown)
        self._found[kind].append(
            Difference(address(self.name, *divmod(cell, _COLUMNS)), left, right)
        )


def _same(left: Any, right: Any, tolerance: float, size: float) -> bool:
    if type(left) is float and type(right) is float:
        return isclose(left, right, rel_tol=tolerance, abs_tol=tolerance * size)
    return bool(left == right or (left in _NOTHING and right in _NOTHING))


def _column_sizes(cells: Any, values: list[Any]) -> list[float]:
    sizes = np.zeros(_COLUMNS)
    numbers = [abs(value) if type(value) is float else 0.0 for value in values]
    np.maximum.at(sizes, np.array(cells, dtype=np.int64) % _COLUMNS, numbers)
    return list(sizes.tolist())


def _cells_of(book: Any) -> dict[int, IntArray]:
    """By sheet: each cell as one number."""
    sheet, row, column = np.array(book.get_all_cells(), dtype=np.int64).T
    cells = row * _COLUMNS + column
    return {index: cells[sheet == index] for index in _sheets_of(book).values()}


def _missing_sheets(missing: list[str], count: int) -> Finding:
    gone = tuple(Difference(name, "deleted or renamed", "a sheet") for name in missing)
    verdict = DIFFERENT if missing else IDENTICAL
    return Finding("sheets", verdict, "sheets", "", count, count - len(gone), len(gone), None, gone)


def _sheets_of(book: Any) -> dict[str, int]:
    return {each["name"]: index for index, each in enumerate(book.get_worksheets_properties())}


def _original(book: Any, sheets: dict[str, int], path: Path) -> Any:
    packed = seal.read_seal(book, sheets[seal.NAME]) if seal.NAME in sheets else None
    if packed is None:
        return None
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "original.xlsx"
        copy.write_bytes(packed)
        return _loaded(copy, f"the seal of {path}")


def _loaded(path: Path, name: object) -> Any:
    try:
        with ZipFile(path) as package:
            unpacked = sum(member.file_size for member in package.infolist())
        within_limit(
            f"The unpacked bytes of {name}", unpacked, MAX_UNPACKED_XLSX_BYTES, "Export less."
        )
        with _silence():
            return ironcalc.load_from_xlsx(str(path))
    except (OSError, BadZipFile, ironcalc.WorkbookError) as error:
        raise InputError(
            f"Cannot read {name}: {error}. Give an .xlsx workbook, whole and with no password."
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
