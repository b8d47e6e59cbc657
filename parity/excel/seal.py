"""The hidden sheet that remembers a workbook as it was exported.

It holds the whole file, without results, as Base64 text. Cells survive being saved by any
spreadsheet program, which other places in the package do not.
"""

from base64 import b64decode, b64encode
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from parity.errors import InputError
from parity.excel.cells import Block, Sheet
from parity.excel.engine import loaded, sheets_of

FORMAT = 1
NAME = "Seal"
_MARK = "parity workbook, format"
_CHARACTERS_A_CELL = 32_000


def empty_seal() -> Sheet:
    sheet = Sheet(NAME, hidden=True)
    sheet.put("A1", _MARK, "note text")
    sheet.put("B1", FORMAT, "note count")
    return sheet


def fill_seal(sheet: Sheet, original: bytes) -> None:
    text = b64encode(original).decode()
    pieces = [text[at : at + _CHARACTERS_A_CELL] for at in range(0, len(text), _CHARACTERS_A_CELL)]
    sheet.blocks.append(Block(1, np.arange(len(pieces)) + 2, "note text", pieces))


def original_of(book: Any, path: Path) -> Any:
    """The workbook under the seal of one that ironcalc has open; None if it has no seal."""
    sheet = sheets_of(book).get(NAME)
    if sheet is None or book.get_cell_value(sheet, 1, 1) != _MARK:
        return None
    if (found := book.get_cell_value(sheet, 1, 2)) != FORMAT:
        raise InputError(
            f"{path} has workbook format {found}, and this release reads format {FORMAT}. "
            "Upgrade forecast-parity."
        )
    pieces = takewhile(bool, (book.get_cell_value(sheet, row, 1) for row in count(2)))
    try:
        packed = b64decode("".join(map(str, pieces)))
    except ValueError as error:
        raise InputError(f"The seal of {path} is damaged. Export the workbook again.") from error
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "original.xlsx"
        copy.write_bytes(packed)
        return loaded(copy, f"the seal of {path}")
