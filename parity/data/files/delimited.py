"""CSV, TSV and their relatives, as a grid."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from parity.data.dates import YEARS
from parity.data.files.grid import Grid
from parity.data.limits import MAX_COLUMNS, within_limit
from parity.errors import InputError

_SEPARATORS = "\t;|,"  # of two that fit alike, the first: commas also stand inside numbers
_SAMPLE_LINES = 100
_BLOCK_BYTES = 2**24
_DECLARED = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)  # Excel's way to name a separator
_NUMBER_WITH_COMMAS = re.compile(
    r"\s*[-+]?[\d. \xa0\u202f]+(,\d+|(,\d{3})+(\.\d+)?)([eE][-+]?\d+)?\s*"
)
_NUMBER_WITH_SPACES = re.compile(r"\s*[-+]?\d{1,3}(\s\d{3})+(\.\d*)?\s*")
_NUMBER_AFTER_SPACE = re.compile(r'[\d"][ \t]+([-+]?[\d.]+([eE][-+]?\d+)?|NA)\s*$')


def delimited_grid(text: str, sep: str | None) -> Grid:
    if declared := _DECLARED.match(text):
        sep, text = (
            sep or (declared[1] if declared[1] in _SEPARATORS else None),
            text[declared.end() :],
        )
    sample = _sample(text)
    sep = sep or _separator(sample)
    if sep == " ":
        text = re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)|(?<= ) +", "", text.replace("\t", " "))
        sample = _sample(text)
    width = _usual_width(sample, sep)[0]
    within_limit("The number of columns", width, MAX_COLUMNS, "Give the series as a long table.")
    try:
        return _parsed(text, sep, width)
    except (pa.ArrowException, csv.Error, UnicodeError) as error:
        raise InputError(f"It is not a table: {error}. Look for an unclosed quote.") from error


def _sample(text: str) -> list[str]:
    """The first lines that hold anything."""
    lines = (line[0] for line in re.finditer(r"[^\r\n]+", text[:_BLOCK_BYTES]))
    return list(islice(filter(str.strip, lines), _SAMPLE_LINES))


def _cells(line: str, sep: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=sep, skipinitialspace=sep == " "), [])
    except csv.Error as error:
        raise InputError(f"It is not a table: {error}. Save it as CSV, xlsx or Parquet.") from error


def _usual_width(lines: list[str], sep: str) -> tuple[int, int]:
    """The commonest number of cells, and how many lines have it. Titles and notes have one."""
    widths = Counter(len(_cells(line, sep)) for line in lines if not line.startswith("#"))
    several = [(count, width) for width, count in widths.items() if width > 1]
    count, width = max(several, default=(0, 1))
    return width, count


def _separator(lines: list[str]) -> str:
    fits = {sep: _usual_width(lines, sep)[1] for sep in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    plain_numbers = sum(re.fullmatch(r'\s*"?[-+.\deE]*"?\s*', line) is not None for line in lines)
    if best == "," and _is_one_column(lines, plain_numbers):
        return "\t"
    if fits[best] > 1 or (fits[best] and not plain_numbers):
        return best
    return " " if _is_spaced(lines) else "\t"


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces part the columns, and not the thousands of a lone column, as in 1 234."""
    spaced = [line for line in lines if _NUMBER_AFTER_SPACE.search(line)]
    if 2 * len(spaced) <= len(lines):
        return False
    grouped = sum(_NUMBER_WITH_SPACES.fullmatch(line) is not None for line in spaced)
    return 2 * grouped <= len(spaced) or _parts_two_columns(" ", spaced, lines[0])


def _is_one_column(lines: list[str], plain_numbers: int) -> bool:
    """Whether the commas stand inside the numbers of a lone column, as in 1,5."""
    numbers = [row for row, line in enumerate(lines) if _NUMBER_WITH_COMMAS.fullmatch(line)]
    others = [line for line in lines if "," in line and not _NUMBER_WITH_COMMAS.fullmatch(line)]
    if not numbers:
        return plain_numbers > len(others)
    if others and (len(others) > len(numbers) or "," in lines[max(numbers[0] - 1, 0)]):
        return False
    return not _parts_two_columns(",", [lines[row] for row in numbers], lines[0])


def _parts_two_columns(mark: str, rows: list[str], top: str) -> bool:
    """Whether rows that could each be one number are a row number or year, and then a value."""
    starts = [row.strip().partition(mark)[0] for row in rows]
    if not _count_rows(starts):
        return False
    first = min(map(int, starts))
    if mark in top.strip() and (first <= 1 or YEARS[0] < first < YEARS[1]):
        return True
    raise InputError(
        f'"{rows[0].strip()}" is ambiguous: one number, or two columns. For two, pass '
        f'sep="{mark}" (--sep). For one, pass sep=";".'
    )


def _count_rows(starts: list[str]) -> bool:
    """Whether the lines start with row numbers or years: in order, and mostly one apart."""
    if len(starts) < 3 or not all(start.isdecimal() and len(start) < 16 for start in starts):
        return False
    strides = np.diff([int(start) for start in starts])
    strides *= np.sign(strides[0])
    return bool((strides > 0).all() and 2 * (strides == 1).sum() > len(strides))


def _parsed(text: str, sep: str, width: int) -> Grid:
    odd_lines: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd_lines[row.number] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text.encode() or b"\n"),
        # Only on one thread does Arrow know the number of a line that it cannot split.
        pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=sep,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    lines = np.arange(1, table.num_rows + len(odd_lines) + 1)
    odd_rows = {line: _cells(written, sep) for line, written in odd_lines.items()}
    columns = _with_rows(table.columns, odd_rows) if odd_rows else table.columns
    ragged = {line: _written_width(cells) for line, cells in odd_rows.items()}
    if not text.isascii() or any(space in text for space in " \t".replace(sep, "")):
        columns = [_trimmed(column) for column in columns]
    return Grid(columns, lines, sep, None, ragged)


def _with_rows(columns: list[Any], rows: dict[int, list[str]]) -> list[Any]:
    """The columns with these lines put back in their places, padded or cut to fit."""
    kept = len(columns[0])
    places = np.array(list(rows)) - 1 - np.arange(len(rows))
    order = np.insert(np.arange(kept), places, kept + np.arange(len(rows)))
    whole = []
    for number, column in enumerate(columns):
        cells = [row[number] or None if number < len(row) else None for row in rows.values()]
        whole.append(pa.chunked_array([*column.chunks, pa.array(cells, pa.string())]).take(order))
    return whole


def _written_width(cells: list[str]) -> int:
    return max((number + 1 for number, cell in enumerate(cells) if cell.strip()), default=0)


def _trimmed(column: Any) -> Any:
    """Without the spaces around a cell, nor the quotes that a space before them has kept."""
    column = pc.utf8_trim_whitespace(column)
    if pc.any(pc.starts_with(column, '"')).as_py():
        column = pc.replace_substring_regex(column, r'^"([^"]*)"$', r"\1")
    return column
