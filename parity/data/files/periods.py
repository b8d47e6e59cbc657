"""Periods that look like months or numbers, until their header or their neighbours explain them."""

from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from parity.data.files.body import Body
from parity.data.files.kinds import Kind
from parity.data.layout import PART_NAMES, plain

_YEAR = r"^([12]\d{3})"
_NUMBERED = {  # by the header's meaning: the form written, and the form that needs no header
    "week": (rf"{_YEAR}[-/._ ]?(\d\d?)$", r"\1-W\2"),
    "quarter": (rf"{_YEAR}[-/._ ]?0?([1-4])$", r"\1-Q\2"),
}
_TWO_YEARS = rf"{_YEAR}[-/](?:[12]\d)?\d\d$"
_FIRST_COLUMNS = 50  # a wide table's dates stand before its series


def with_plain_periods(body: Body) -> Body:
    """Under Week, 2021-05 becomes 2021-W05. Among 2002/03 and 2003/04, 2001/02 becomes 2001."""
    columns, kinds = list(body.grid.columns), list(body.kinds)
    for number, name in enumerate(body.names[:_FIRST_COLUMNS]):
        if (form := _form(plain(name), columns[number])) is not None:
            columns[number] = pc.replace_substring_regex(columns[number], *form)
            kinds[number] = Kind.DATE
    return Body(body.names, kinds, replace(body.grid, columns=columns))


def _form(header: str, cells: Any) -> tuple[str, str] | None:
    for part, form in _NUMBERED.items():
        if header in PART_NAMES[part] and _all_match(cells, form[0]):
            return form
    return (_TWO_YEARS, r"\1") if _all_match(cells, _TWO_YEARS) and _span_years(cells) else None


def _all_match(cells: Any, pattern: str) -> bool:
    """The first cell alone is tried first, as that rules out nearly every column."""
    matches = (pc.match_substring_regex(part, pattern) for part in (cells[:1], cells))
    return all(pc.all(each).as_py() for each in matches)


def _span_years(cells: Any) -> bool:
    texts = pc.unique(cells).drop_null().to_pylist()
    return len(texts) > 1 and all((int(text[:4]) + 1) % 100 == int(text[-2:]) for text in texts)
