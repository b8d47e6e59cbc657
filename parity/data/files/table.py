"""`read_table`: any file as a DataFrame, with its numbers and dates parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.arrays import IntArray
from parity.data.dates import Place, parse_dates
from parity.data.files import numbers
from parity.data.files.body import Body, find_body
from parity.data.files.delimited import delimited_grid
from parity.data.files.grid import Grid
from parity.data.files.kinds import Kind
from parity.data.files.options import FileOptions
from parity.data.files.source import Source, as_text, read_bytes, source_name
from parity.data.layout import ID_NAMES, plain
from parity.data.limits import MAX_ROWS, within_limit
from parity.errors import InputError

_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b\x08": "compressed with gzip",
    b"%PDF-": "a PDF",
}
_UNNAMED = re.compile(
    r"|X|Unnamed: 0|\.\.\.1|rownames"
)  # as R and pandas head a column of row names


class Table(NamedTuple):
    frame: pd.DataFrame
    lines: IntArray | None  # each row's number in the file
    faults: dict[str, InputError]  # the columns left as text, because a cell could not be read


def read_table(
    path: Source,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Read CSV, TSV, xlsx or Parquet from a path, an open file, or "-" for standard input.

    Titles, footnotes, empty rows and columns, and row numbers are left out. The options are
    needed only where the file is ambiguous, and then the error names the one to give.
    """
    options = FileOptions(sep, decimal, dayfirst, timezone, encoding, sheet, na)
    with naming(path):
        table = load_table(path, options)
        for fault in table.faults.values():
            raise fault
    return table.frame


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Start the message of any InputError with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(source)}: {error}") from error.__cause__


def load_table(source: Source, options: FileOptions, id: str | None = None) -> Table:
    data = read_bytes(source)
    if data.startswith(_PARQUET):
        from parity.data.files.parquet import parquet_frame

        table = Table(parquet_frame(data, options), None, {})
    else:
        grid = _grid(data, options)
        del data
        within_limit("The number of rows", len(grid), MAX_ROWS)
        table = _typed(find_body(grid, options.missing), options, id)
    if options.timezone is not None:
        _set_zone(table.frame, options.timezone)
    return table


def _grid(data: bytes, options: FileOptions) -> Grid:
    if data.startswith(_ZIP):
        from parity.data.files.workbook import workbook_grid

        return workbook_grid(data, options.sheet)
    for start, description in _UNREAD_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"It is {description}. Save it as CSV, xlsx or Parquet.")
    return delimited_grid(as_text(data, options.encoding), options.sep)


def _typed(body: Body, options: FileOptions, id: str | None) -> Table:
    grid, names = body.grid, _distinct(body.names)
    columns: dict[str, Any] = dict.fromkeys(names)
    numeric, faults = {}, {}
    # Where semicolons separate, 1.234 is as likely to be a thousand.
    doubt = options.decimal is None and grid.sep in (";", None)
    for number, (name, kind, cells) in enumerate(zip(names, body.kinds, grid.columns, strict=True)):
        place = _place(grid, name)
        try:
            if plain(name) in (ID_NAMES if id is None else [plain(id)]) and len(names) > 2:
                columns[name] = _names(cells) if kind != Kind.NUMBER or _are_names(cells) else None
            if columns[name] is not None:
                continue
            if kind == Kind.NUMBER:
                stored = None if grid.stored_numbers is None else grid.stored_numbers[number]
                present = _without(cells, options.missing)
                numeric[name] = numbers.number_column(
                    present, place, stored, doubt or stored is not None
                )
            elif kind == Kind.DATE:
                columns[name] = dates_of(_without(cells, options.missing), place, options.dayfirst)
        except InputError as fault:
            faults[name] = fault
        if columns[name] is None and name not in numeric:
            columns[name] = _names(cells)
    decimal = options.decimal or numbers.decimal_mark(numeric)
    columns |= {name: numbers.values_of(column, decimal) for name, column in numeric.items()}
    if len(names) > 1 and _UNNAMED.fullmatch(body.names[0]) and _are_row_numbers(columns[names[0]]):
        del columns[names[0]]
    return Table(pd.DataFrame(columns, copy=False), grid.lines, faults)


def _place(grid: Grid, name: str) -> Place:
    return lambda row: f'{grid.place(row).capitalize()} of column "{name}"'


def _distinct(headers: list[str]) -> list[str]:
    names = [header or f"column {number}" for number, header in enumerate(headers, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f'Two columns are called "{name}". Rename one of them.')
    return names


def _without(cells: Any, missing: list[str]) -> Any:
    """The cells, null where they mark a missing value."""
    marked = pc.is_in(pc.ascii_lower(cells), pa.array(missing))
    return pc.if_else(marked, None, cells) if pc.any(marked).as_py() else cells


def _are_names(cells: Any) -> bool:
    """Whether numbers that name series would change as integers: 007, 1.10, or twenty digits."""
    distinct = pc.unique(cells)
    return not pc.all(pc.match_substring_regex(distinct, r"^(0|-?[1-9]\d{0,14})$")).as_py()


def _names(cells: Any) -> Any:
    return _without(cells, [""]).to_pandas()


def dates_of(cells: Any, place: Place, dayfirst: bool | None) -> Any:
    """Text as periods or timestamps, each distinct text read once. None if it holds no dates."""
    distinct = pc.unique(cells).drop_null()

    def first_place(number: int) -> str:
        return place(pc.index(cells, distinct[number]).as_py())

    labels = parse_dates(distinct, first_place, dayfirst)
    if labels is None:
        return None
    codes = np.asarray(pc.index_in(cells, distinct).fill_null(-1))
    return labels.array.take(codes, allow_fill=True)


def _are_row_numbers(column: Any) -> bool:
    """Distinct integers from near 1, which rules out years; rows may have been cut or sorted."""
    if column.dtype.kind != "i" or not 0 <= column.min() < 1000:
        return False
    strides = np.diff(np.sort(column))
    return bool((strides > 0).all() and 2 * (strides == 1).sum() >= len(strides))


def _set_zone(frame: pd.DataFrame, zone: str) -> None:
    try:
        pd.Timestamp(0, tz=zone)
    except (KeyError, ValueError, TypeError, OSError):
        raise InputError(
            f"There is no time zone {zone!r}. Give one such as Europe/Paris."
        ) from None
    for name in [name for name, dtype in frame.dtypes.items() if dtype.kind == "M"]:
        times = frame[name].dt
        try:
            frame[name] = (
                times.tz_convert(zone) if times.tz else times.tz_localize(zone, ambiguous="infer")
            )
        except Exception as error:  # pandas 2 raises pytz's own errors
            raise InputError(
                f'Column "{name}" does not follow the clocks of {zone}: '
                f"{str(error).partition('. ')[0]}. Write each time with its offset, as in +01:00."
            ) from error
