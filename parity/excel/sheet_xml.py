"""A sheet's rows as SpreadsheetML (ECMA-376), streamed, with a result beside each formula.

openpyxl stores no results, rounds numbers to 16 digits, and takes ten times as long for each cell.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from math import isfinite
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from parity.excel.cells import Block, Sheet

ROWS_AT_ONCE = 4096
LONGEST_TEXT = 32_767
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def writable(text: str) -> str:
    """Characters that XML cannot hold are spelled out, as Python would."""
    return _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], text)[:LONGEST_TEXT]


@lru_cache(maxsize=ROWS_AT_ONCE)  # labels repeat, down a column and across
def _text(text: str) -> str:
    return _LOOKS_ESCAPED.sub("_x005F_", escape(writable(text), quote=False))


def _value(value: Any) -> str:
    """What follows a cell's address and style."""
    if isinstance(value, str):
        return f' t="inlineStr"><is><t xml:space="preserve">{_text(value)}</t></is></c>'
    if value is None or value != value:
        return "/>"
    return f"><v>{float(value)!r}</v></c>" if isfinite(value) else _value(str(value))


class _Formulas:
    """A block's formulas. Each run that filling down would give is written once, and shared."""

    def __init__(self, block: Block, first_share: int) -> None:
        self._block = block
        pattern = escape(writable(block.formula), quote=False).replace("{", "{{").replace("}", "}}")
        self._leads = np.append(True, np.diff(block.rows) != 1)
        for index, (name, rows) in enumerate(block.references.items()):
            moves = np.diff(rows)
            # A reference that mostly stays put, as to a fold from its steps, shares more with a $.
            stays = len(moves) > 0 and np.count_nonzero(moves == 0) > np.count_nonzero(moves == 1)
            pattern = re.sub(rf"(?<=[A-Z])\[{name}\]", f"{'$' * int(stays)}{{{index}}}", pattern)
            self._leads[1:] |= moves != int(not stays)
        self._pattern = pattern
        self._runs = np.cumsum(self._leads) - 1
        self._last_rows = block.rows[np.append(self._leads[1:], True)]
        self._first_share = first_share
        self.next_share = first_share + len(self._last_rows)

    def tags(self, part: slice, letter: str) -> list[str]:
        runs = self._runs[part]
        shares = (runs + self._first_share).tolist()
        tags = [f'<f t="shared" si="{share}"/>' for share in shares]
        leads = np.flatnonzero(self._leads[part])
        columns = [leads, self._block.rows[part][leads], self._last_rows[runs[leads]]]
        columns += [rows[part][leads] for rows in self._block.references.values()]
        for lead, row, last, *references in zip(*(each.tolist() for each in columns), strict=True):
            shared = f' t="shared" ref="{letter}{row}:{letter}{last}" si="{shares[lead]}"'
            tags[lead] = f"<f{shared * (last > row)}>{self._pattern.format(*references)}</f>"
        return tags


def _cells(
    block: Block, part: slice, style: int, formulas: _Formulas | None, results: Any
) -> list[str]:
    letter, rows = get_column_letter(block.column), block.rows[part].tolist()
    if formulas is None:
        values = block.values[part]
        pairs = zip(rows, values.tolist() if hasattr(values, "tolist") else values, strict=True)
        return [f'<c r="{letter}{row}" s="{style}"{_value(value)}' for row, value in pairs]
    stored = [0] * len(rows) if results is None else results[part]
    return [
        f'<c r="{letter}{row}" s="{style}" t="str">{tag}<v>{result and _text(result)}</v></c>'
        if isinstance(result, str)
        else f'<c r="{letter}{row}" s="{style}">{tag}<v>{result!r}</v></c>'
        for row, tag, result in zip(rows, formulas.tags(part, letter), stored, strict=True)
    ]


def extent(sheet: Sheet) -> tuple[int, int]:
    """The last row and the last column."""
    blocks = [block for block in sheet.blocks if len(block.rows)]
    return max(int(block.rows[-1]) for block in blocks), max(block.column for block in blocks)


def sheet_data(sheet: Sheet, styles: Sequence[int], results: Sequence[Any]) -> Iterator[bytes]:
    """`styles` and `results` have an entry for each block. A result of None is stored as 0."""
    formulas: list[_Formulas | None] = []
    share = 0
    for block in sheet.blocks:
        formulas.append(own := _Formulas(block, share) if block.formula else None)
        share = own.next_share if own else share
    last_row, last_column = extent(sheet)
    heights = {row: f' ht="{height}" customHeight="1"' for row, height in sheet.heights.items()}
    yield b"<sheetData>"
    for top in range(1, last_row + 1, ROWS_AT_ONCE):
        bottom = min(top + ROWS_AT_ONCE, last_row + 1)
        grid = np.full((bottom - top, last_column), "", dtype=object)
        for block, style, own, stored in zip(sheet.blocks, styles, formulas, results, strict=True):
            part = slice(*block.rows.searchsorted((top, bottom)))
            if part.start < part.stop:
                grid[block.rows[part] - top, block.column - 1] = _cells(
                    block, part, style, own, stored
                )
        yield "".join(
            f'<row r="{row}"{heights.get(row, "")}>{"".join(cells)}</row>'
            for row, cells in enumerate(grid.tolist(), top)
        ).encode()
    yield b"</sheetData>"
