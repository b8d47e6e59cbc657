"""A Report as a sheet: its outcome, a row for each quantity, and what differs."""

from collections.abc import Iterable

import pandas as pd

from parity.check.findings import DIFFERENT, IDENTICAL, NOT_CHECKED, WITHIN_TOLERANCE
from parity.check.report import Report
from parity.excel.cells import Sheet, Table, height_of

HEADLINE_SIGNALS = {
    "good": ["Identical", "Within tolerance"],
    "doubt": ["Not checked"],
    "bad": ["Different"],
}
_VERDICT_SIGNALS = {
    "good": [IDENTICAL, WITHIN_TOLERANCE],
    "doubt": [NOT_CHECKED],
    "bad": [DIFFERENT],
}
_FORMATS = {
    **dict.fromkeys(["compared", "identical", "different"], "count"),
    **dict.fromkeys(["tolerance", "gap", "absolute", "r_spread"], "gap"),
    **dict.fromkeys(["left", "right", "ulps"], "precise"),
}


def report_sheet(name: str, report: Report, title: str) -> Sheet:
    sheet = Sheet(name)
    sheet.heading(title, report.title)
    findings = _tabled(sheet, 6, report, report.table)
    row, edge = findings.last + 2, max(["F", *sheet.widths])
    sheet.put("A4", report.headline, "verdict text", until=edge)
    sheet.heights[4] = 42
    sheet.signal("A4", **HEADLINE_SIGNALS)
    if len(differences := report.differences):
        sheet.put(f"A{row}", "What differs", "section text")
        row = _tabled(sheet, row + 1, report, differences, findings).last + 2
    else:
        sheet.frozen_at = f"A{findings.first}"  # it would mislabel a second table
    facts = [
        f"{key.replace('_', ' ')}: {', '.join(map(str, it)) if isinstance(it, list) else it}"
        for key, it in report.about.items()
    ]
    out_of_scope = [f"Out of scope: {each}" for each in report.out_of_scope]
    paragraphs(sheet, row, [*out_of_scope, *report.notes, *facts], edge)
    return sheet


def _tabled(
    sheet: Sheet, row: int, report: Report, frame: pd.DataFrame, above: Table | None = None
) -> Table:
    table = Table(sheet, len(frame), row)
    sheet.heights[row] = 30
    headers = {"left": report.sides[0], "right": report.sides[1], "ulps": "Units in the last place"}
    headers |= {"r_spread": "R against itself", "where": "Where" if above else "Worst at"}
    for key in frame.columns:
        values = frame[key].astype(object).where(frame[key].notna(), None).tolist()
        if all(each in (None, "") for each in values):
            continue
        header = headers.get(key, key.capitalize())
        if key in _FORMATS:
            table.values(header, values, f"label {_FORMATS[key]}", 19 if key in headers else 11)
        else:
            letter = table.labels(header, [str(each or "") for each in values])
            table.make_room(letter, values)
            if key == "verdict":
                sheet.signal(table.area(letter), **_VERDICT_SIGNALS)
    return table


def paragraphs(sheet: Sheet, row: int, texts: Iterable[str], until: str, start: str = "A") -> int:
    """Wrapped lines across several columns. Returns the row after them."""
    letters = [chr(code) for code in range(ord(start), ord(until) + 1)]
    characters = sum(sheet.widths.get(letter, 9) for letter in letters)
    for text in texts:
        sheet.put(f"{start}{row}", text, "paragraph text", until)
        sheet.heights[row] = height_of(text, characters)
        row += 1
    return row
