"""`read_table`: any file as a DataFrame, with its numbers and dates parsed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from parity.data.files.body import find_body
from parity.data.files.columns import Table, typed_table
from parity.data.files.delimited import delimited_grid
from parity.data.files.grid import Grid
from parity.data.files.options import FileOptions
from parity.data.files.periods import with_plain_periods
from parity.data.files.source import Source, as_text, read_bytes, source_name
from parity.data.limits import MAX_ROWS, within_limit
from parity.errors import InputError

_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b\x08": "compressed with gzip",
    b"%PDF-": "a PDF",
}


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
        table = typed_table(with_plain_periods(find_body(grid, options.missing)), options, id)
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
