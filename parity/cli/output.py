"""Standard output: a table for people, or CSV or JSON for programs."""

import csv
import json
import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parity.cli.notes import note

if TYPE_CHECKING:
    import pandas as pd

    from parity.check.report import Report

MAX_TABLE_ROWS = 2000
_ROWS_AT_A_TIME = 100_000
_DIGITS = 6


def say(text: object, format: str) -> None:
    """Words that go with a table. They stay out of the way of CSV and JSON."""
    (print if format == "table" else note)(text)


def show(table: "pd.DataFrame", format: str) -> None:
    """Write a table, with its index if that has a name, and then its notes."""
    notes = table.attrs.get("notes", ())
    flat = table.reset_index(drop=not any(table.index.names))
    {"table": _write_table, "csv": _write_csv, "json": _write_json}[format](flat)
    for line in notes:
        say(line, format)


def show_report(report: "Report", arguments: Namespace) -> int:
    """Save and print a report, and give its exit code."""
    if (path := vars(arguments).get("report")) is not None:
        (report.to_json if Path(path).suffix.lower() == ".json" else report.to_excel)(path)
        note(f"Wrote {path}")
    if arguments.format == "csv":
        show(report.table, "csv")
        for line in [report.headline, *report.out_of_scope, *report.notes]:
            note(line)
    else:
        print(report.to_json() if arguments.format == "json" else report)
    return report.exit_code


def _write_table(table: "pd.DataFrame") -> None:
    columns = []
    for name, column in table.head(MAX_TABLE_ROWS).items():
        if column.dtype == object:
            column = column.map(_brief)
        cells = _rounded(column.tolist()) if column.dtype.kind == "f" else _texts(column)
        cells = [_printable(cell or "") for cell in [str(name), *cells]]
        width = max(map(len, cells))
        align = str.rjust if column.dtype.kind in "fiu" else str.ljust
        columns.append([align(cell, width) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
    if (more := len(table) - MAX_TABLE_ROWS) > 0:
        print(f"... and {more:,} more rows. --format csv gives them all.")


def _rounded(values: Sequence[Any]) -> list[str]:
    """One number of decimals for the column, enough to show six digits of its typical value."""
    numbers = [value if isinstance(value, float) else math.nan for value in values]
    sizes = sorted(abs(number) for number in numbers if math.isfinite(number) and number)
    typical = sizes[len(sizes) // 2] if sizes else 1
    decimals = min(max(_DIGITS - 1 - math.floor(math.log10(typical)), 0), _DIGITS)
    if all(size.is_integer() for size in sizes):
        decimals = 0

    def text(number: float) -> str:
        if math.isnan(number):
            return "NA"
        legible = number == 0 or min(1, 10 ** (2 - decimals)) <= abs(number) < 1e15
        return f"{number:.{decimals}f}" if legible else f"{number:.4g}"

    return [text(number) for number in numbers]


def _brief(cell: Any) -> Any:
    if isinstance(cell, dict):  # a fit's parameters
        return " ".join(f"{name}={value:.4g}" for name, value in cell.items())
    return cell


def _printable(text: str) -> str:
    """A series' name must not break a row, nor send the terminal an instruction."""
    return text if text.isprintable() else repr(text)[1:-1]


def _texts(column: "pd.Series[Any]") -> list[str | None]:
    texts: list[str | None] = _as_text(column).to_pylist()
    return texts


def _as_text(column: "pd.Series[Any]") -> Any:
    """An Arrow array of each cell's text. Dates lose a time of day that all of them lack."""
    import pandas as pd
    import pyarrow as pa

    if column.dtype == object:
        column = column.map(lambda cell: json.dumps(cell) if isinstance(cell, dict) else cell)
    codes, distinct = pd.factorize(column)
    texts = pa.array([str(text) for text in pd.Index(distinct).astype(str)], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))


def _write_csv(table: "pd.DataFrame") -> None:
    import pyarrow as pa
    import pyarrow.compute as pc

    def cells(column: "pd.Series[Any]") -> Any:
        if column.dtype.kind in "fiu":  # Arrow writes the fewest digits that give the same number
            return pa.array(column).cast(pa.string())
        texts = _as_text(column)
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(texts, '[",\r\n]'), quoted, texts)

    csv.writer(sys.stdout, lineterminator="\n").writerow(table.columns)
    columns = [cells(column).fill_null("") for _, column in table.items()]
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        part = [column[start : start + _ROWS_AT_A_TIME] for column in columns]
        print("\n".join(pc.binary_join_element_wise(*part, ",").to_pylist()))


def _write_json(table: "pd.DataFrame") -> None:
    """A list of objects, one a line."""
    names = [str(name) for name in table.columns]
    rows = zip(*(_json_values(column) for _, column in table.items()), strict=True)
    print("[", end="")
    for number, row in enumerate(rows):
        print("," * bool(number), json.dumps(dict(zip(names, row, strict=True))), sep="\n", end="")
    print("\n]")


def _json_values(column: "pd.Series[Any]") -> list[Any]:
    if column.dtype.kind == "M" or str(column.dtype).startswith("period"):
        return _texts(column)
    if column.dtype.kind != "f":
        column = column.astype(object).where(column.notna(), None)
    return [_json_value(value) for value in column.tolist()]


def _json_value(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {name: _json_value(item) for name, item in value.items()}
    if value is None or isinstance(value, int | str):
        return value
    return str(value)
