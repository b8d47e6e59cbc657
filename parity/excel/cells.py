"""A sheet in memory: columns of values, and formulas that are written once for many rows.

In a formula, `[r]` after a column's letter stands for the cell's own row, and any other `[name]`
for a row that is given by name. Every other reference in a formula of many rows needs its `$`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
from openpyxl.utils import coordinate_to_tuple, get_column_letter

from parity.arrays import BoolArray, FloatArray, IntArray

HEADER_ROW = 4
FIRST_ROW = HEADER_ROW + 1
LAST_ROW = 1_048_576
LINE_HEIGHT, TALLEST_ROW = 13, 409
_KEYWORDS = ("TRUE", "FALSE")
LONGEST_LITERAL = 120  # Excel takes 255 units of UTF-16 between two quotes


class Block(NamedTuple):
    """Cells of one column, in ascending rows. A style is a role and a format: "input number"."""

    column: int
    rows: IntArray
    style: str
    values: Sequence[Any] = ()  # None and NaN are blank
    formula: str = ""
    references: Mapping[str, IntArray] = {}


class Expectation(NamedTuple):
    """What Python says that some formulas must give. NaN stands for the empty text."""

    column: int
    rows: IntArray
    values: Sequence[float | str]
    allowed: FloatArray


class Highlight(NamedTuple):
    """A role that is laid over `cells` while `condition`, written for the first of them, holds."""

    cells: str
    condition: str
    role: str


@dataclass(eq=False)
class Sheet:
    name: str
    blocks: list[Block] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    widths: dict[str, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    merged: list[str] = field(default_factory=list)
    charts: list[Any] = field(default_factory=list)
    frozen_at: str | None = None
    filtered: str | None = None
    hidden: bool = False
    one_page: bool = False

    @property
    def prefix(self) -> str:
        """What stands before a reference to this sheet."""
        is_plain = re.fullmatch("[A-Za-z]{4,}", self.name) and self.name.upper() not in _KEYWORDS
        return f"{self.name}!" if is_plain else f"'{self.name}'!"

    def put(self, cell: str, value: Any, style: str = "label text", until: str = "") -> None:
        """A value, which stays a value even if it looks like a formula."""
        self._single(cell, until, style, values=[value])

    def compute(self, cell: str, formula: str, style: str, until: str = "") -> None:
        self._single(cell, until, style, formula=formula)

    def _single(self, cell: str, until: str, style: str, **content: Any) -> None:
        row, column = coordinate_to_tuple(cell)
        rows = np.array([row])
        self.blocks.append(Block(column, rows, style, **content))
        if until and until != cell.rstrip("0123456789"):
            self.merged.append(f"{cell}:{until}{row}")
            rest = range(column + 1, _number(until) + 1)
            self.blocks += [Block(other, rows, style, [None]) for other in rest]

    def heading(self, title: str, note: str = "") -> None:
        self.put("A1", title, "title text")
        self.put("A2", note, "note text")
        self.heights |= {1: 30, 3: 8}

    def expect(self, letter: str, rows: Any, values: Any, allowed: Any = 0.0) -> None:
        rows = np.atleast_1d(rows)
        limits = np.broadcast_to(allowed, rows.shape)
        self.expectations.append(Expectation(_number(letter), rows, values, limits))

    def signal(self, cells: str, **phrases: Iterable[str]) -> None:
        """Lay a role over each of the cells whose text starts with one of its phrases."""
        first = cells.split(":")[0]
        for role, starts in phrases.items():
            tests = ",".join(f"LEFT({first},{len(start)})={literal(start)}" for start in starts)
            self.highlights.append(Highlight(cells, f"OR({tests})", role))


Results = Mapping[Sheet, Sequence[Any]]  # by sheet and block: what its formulas give, or None


class Table:
    """A header with rows beneath it. It grows a column at a time."""

    def __init__(self, sheet: Sheet, length: int, header_row: int = HEADER_ROW, left: int = 1):
        self.sheet = sheet
        self.header_row = header_row
        self.rows = np.arange(length) + header_row + 1
        self.first, self.last = header_row + 1, header_row + length
        self._next = left
        self._styles: dict[str, str] = {}

    @staticmethod
    def new_sheet(name: str, captions: Mapping[str, str] | None = None) -> Sheet:
        """A sheet that is laid out for one table."""
        sheet = Sheet(name, frozen_at=f"B{FIRST_ROW}")
        if captions:
            sheet.heading(captions["title"], captions["note"])
        sheet.heights[HEADER_ROW] = 42
        return sheet

    @property
    def last_letter(self) -> str:
        return get_column_letter(self._next - 1)

    def column(self, header: str, style: str = "formula number", width: float = 13) -> str:
        """Open a column, and return its letter."""
        self._next += 1
        letter = self.last_letter
        kind = "text" if style.endswith(" text") else "number"
        self.sheet.put(f"{letter}{self.header_row}", header, f"header {kind}")
        self.sheet.widths[letter] = max(self.sheet.widths.get(letter, 0), width)
        self._styles[letter] = style
        return letter

    def values(self, header: str, values: Any, style: str, width: float = 13) -> str:
        letter = self.column(header, style, width)
        self.paste(letter, values)
        return letter

    def labels(self, header: str, labels: Any, style: str = "label text") -> str:
        longest = max(map(len, [header, *labels]))
        return self.values(header, labels, style, min(max(longest + 3, 10), 40))

    def formulas(
        self, header: str, formula: str, style: str = "formula number", **references: IntArray
    ) -> str:
        letter = self.column(header, style)
        self.fill(letter, formula, None, **references)
        return letter

    def paste(
        self, letter: str, values: Any, where: BoolArray | None = None, style: str = ""
    ) -> None:
        rows, values = (self.rows, values) if where is None else (self.rows[where], values[where])
        self.sheet.blocks.append(
            Block(_number(letter), rows, style or self._styles[letter], values)
        )

    def fill(
        self, letter: str, formula: str, where: BoolArray | None = None, **references: IntArray
    ) -> None:
        """Write a formula down a column, or on some of its rows. `[above]` is the row above."""
        named = {"r": self.rows, "above": self.rows - 1} | references
        chosen = slice(None) if where is None else where
        used = {name: rows[chosen] for name, rows in named.items() if f"[{name}]" in formula}
        if len(rows := self.rows[chosen]):
            block = Block(_number(letter), rows, self._styles[letter], (), formula, used)
            self.sheet.blocks.append(block)

    def restyle(self, letter: str, style: str) -> None:
        """Give this style to what is written in a column from now on."""
        self._styles[letter] = style

    def compute(self, letter: str, index: int, formula: str) -> None:
        self.sheet.compute(f"{letter}{self.first + index}", formula, self._styles[letter])

    def make_room(self, letter: str, contents: Sequence[Any]) -> None:
        """Heighten rows whose text will wrap, which a spreadsheet does not do for a result."""
        heights, width = self.sheet.heights, self.sheet.widths[letter]
        for row, text in zip(self.rows.tolist(), contents, strict=True):
            if isinstance(text, str) and len(text) > width - 2:
                heights[row] = max(heights.get(row, 0), height_of(text, width))

    def own(self, letter: str) -> str:
        """A column's cells, for a formula on the same sheet."""
        return f"${letter}${self.first}:${letter}${self.last}"

    def whole(self, letter: str) -> str:
        return self.sheet.prefix + self.own(letter)

    def at(self, letter: str, row: str = "r") -> str:
        """A cell in the row of that name, for a formula on another sheet."""
        return f"{self.sheet.prefix}{letter}[{row}]"

    def between(self, letter: str, first: str = "first", last: str = "last") -> str:
        return f"{self.at(letter, first)}:{letter}[{last}]"

    def cell(self, letter: str, index: int) -> str:
        return f"{self.sheet.prefix}${letter}${self.first + index}"

    def area(self, letter: str) -> str:
        """A column's cells, as a highlight takes them."""
        return f"{letter}{self.first}:{letter}{self.last}"

    def allow_filtering(self) -> None:
        self.sheet.filtered = f"A{self.header_row}:{self.last_letter}{self.last}"


def height_of(text: str, width: float) -> float:
    """The height, in points, of a cell that wraps this text."""
    return min(TALLEST_ROW, 4 + LINE_HEIGHT * max(1, len(wrap(text, max(1, int(width) - 1)))))


def _number(letter: str) -> int:
    return coordinate_to_tuple(f"{letter}1")[1]


def literal(text: str) -> str:
    """Text as it is written inside a formula."""
    pieces = [text[at : at + LONGEST_LITERAL] for at in range(0, len(text) or 1, LONGEST_LITERAL)]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def phrase(wording: str, **parts: str) -> str:
    """A formula for `wording` with each {name} replaced by the result of that part's formula."""
    pieces = re.split(r"\{(\w+)\}", wording)
    return "&".join(
        parts[piece] if index % 2 else literal(piece) for index, piece in enumerate(pieces) if piece
    )


def first_that_holds(cases: Iterable[tuple[str, str]], otherwise: str) -> str:
    """Nested IFs, from pairs of a condition and a result."""
    for condition, result in reversed(list(cases)):
        otherwise = f"IF({condition},{result},{otherwise})"
    return otherwise


def if_numbers(cells: Sequence[str], formula: str) -> str:
    """A blank counts as 0 in arithmetic, so each row first asks whether its inputs are there."""
    if not cells:
        return formula
    test = f"COUNT({','.join(cells)})={len(cells)}" if len(cells) > 1 else f"ISNUMBER({cells[0]})"
    return f'IF({test},{formula},"")'


class SheetNames:
    """Hands out names that Excel accepts, no two of which differ only in case."""

    LONGEST = 31

    def __init__(self, reserved: Iterable[str]) -> None:
        self._taken = {name.upper().casefold() for name in (*reserved, "History")}

    def claim(self, wish: str, suffix: str = "") -> str:
        stem = re.sub(r"[^\w .,+()-]|[^\x00-\uffff]|_x(?=[0-9A-Fa-f]{4})", "_", wish).strip()
        name, copy = "", 1
        while not name or name.upper().casefold() in self._taken:
            ending = suffix + (f" ({copy})" if copy > 1 else "")
            name, copy = (stem or "Model")[: self.LONGEST - len(ending)].strip() + ending, copy + 1
        self._taken.add(name.upper().casefold())
        return name
