"""Number formats, widths and header heights that suit what a sheet's cells turn out to hold."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from parity.excel.cells import Block, Sheet, height_of

# The format of a column of numbers whose largest is below each bound.
SIZES = {1e-3: "scientific", 1e3: "number", 1e7: "thousands", 1e13: "millions"}
UNKNOWN_SIZE = "precise"  # it fits whatever is typed or pasted later
WIDEST = 40
# A character's width, in bold and in the wider font that stands in for a missing one.
_DIGIT, _LETTER = 1.15, 1.2


def fit(sheet: Sheet, results: Sequence[Any], formats: Mapping[str, str]) -> list[str]:
    """Make room on the sheet, and return each block's style. `results` has an entry for each."""
    headers = [block for block in sheet.blocks if block.style.startswith("header ")]
    styles = []
    for block, largest in zip(sheet.blocks, _largest(sheet, results, headers), strict=True):
        role, kind = block.style.split()
        if kind == "number":
            fitting = (name for bound, name in SIZES.items() if largest < bound)
            kind = next(fitting, "scientific") if largest else UNKNOWN_SIZE
        if largest:
            _widen(sheet, block, _DIGIT * _characters(largest, formats[kind]))
        styles.append(f"{role} {kind}")
    for block in headers:
        _make_room_for_header(sheet, block)
    return styles


def _largest(sheet: Sheet, results: Sequence[Any], headers: Sequence[Block]) -> list[float]:
    """By block: the largest number beneath its header. Tables that are stacked do not share it."""
    tops = defaultdict(list)
    for row, column in sorted((block.rows[0], block.column) for block in headers):
        tops[column].append(row)
    keys = []
    largest: dict[Any, float] = defaultdict(float)
    for block, own in zip(sheet.blocks, results, strict=True):
        kind, top = block.style.split()[1], block.rows[0] if len(block.rows) else 0
        keys.append(key := (block.column, bisect(tops[block.column], top), kind))
        if kind != "text":
            largest[key] = max(largest[key], _size(own or block.values))
    return [largest[key] for key in keys]


def _size(values: Any) -> float:
    if isinstance(values, list | tuple) or getattr(values, "dtype", None) == np.dtype(object):
        values = [each for each in values if isinstance(each, float | int)]
    sizes = np.abs(np.asarray(values, dtype=float))
    return float(sizes.max(initial=0, where=np.isfinite(sizes)))


def _characters(size: float, code: str) -> int:
    """The most that a number takes in a format, with its sign. General shortens itself."""
    if code == "General" or "E+" in code:
        return len(code) + 1
    whole = f"{size:,.0f}" + "00" * code.endswith("%")
    return len(re.sub("[#,0]+", whole, code.split(";")[0], count=1).replace('"', "")) + 1


def _widen(sheet: Sheet, block: Block, width: float) -> float:
    letter = get_column_letter(block.column)
    sheet.widths[letter] = max(sheet.widths.get(letter, 0), min(ceil(width), WIDEST))
    return sheet.widths[letter]


def _make_room_for_header(sheet: Sheet, block: Block) -> None:
    text, row = block.values[0], int(block.rows[0])
    if text:
        width = _widen(sheet, block, _LETTER * (max(map(len, text.split()), default=0) + 1))
        sheet.heights[row] = max(sheet.heights.get(row, 0), height_of(text, width / _LETTER + 1))
