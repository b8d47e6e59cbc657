"""Numbers as people write them, read to the last bit."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parity.arrays import BoolArray, FloatArray
from parity.data.dates import Place
from parity.data.files.grid import blanked
from parity.errors import InputError

_GAP = r"[ \x{a0}\x{2009}\x{202f}]"
_SPACE = rf"(?:{_GAP}|['\x{{2019}}_])"
_UNIT = r"(?:[%$£¥\x{20a0}-\x{20c0}]|\b(?:usd|eur|gbp|chf|jpy)\b)"


def _digits(decimal: str, thousands: str) -> str:
    grouped = (
        rf"[1-9]\d{{0,2}}(?:{thousands}\d\d)*(?:{thousands}\d{{3}})+|\d{{1,3}}(?:{_SPACE}\d{{3}})+"
    )
    return rf"(?:(?:\d+|{grouped})(?:{decimal}\d*)?|{decimal}\d+)(?:e[-+]?\d+)?"


_DIGITS = {".": _digits(r"\.", ","), ",": _digits(",", r"\.")}
_SIGN = r"[-+\x{2212}\x{2013}]"
_ANY_DIGITS = rf"(?:{_DIGITS['.']}|{_DIGITS[',']}|inf|infinity)"
_AMOUNT = rf"(?:{_UNIT}{_GAP}*)?{_SIGN}?{_ANY_DIGITS}(?:{_GAP}*{_UNIT})?"
NUMBER_PATTERN = rf"{_SIGN}?{_AMOUNT}-?|(?:{_UNIT}{_GAP}*)?\({_AMOUNT}\)"


class NumberColumn(NamedTuple):
    """A column of numbers whose decimal mark may be still unknown."""

    written: Any  # Arrow text, null where a value is missing
    place: Place
    stored: BoolArray | None  # the cells that a worksheet held as numbers
    plain: FloatArray | None  # the values, if every cell is written as a program would write it
    bare: Any  # otherwise the cells typed as text, with a plain sign and no unit

    def quote(self, row: int) -> str:
        return f'{self.place(row)} holds "{self.written[row]}"'


def number_column(
    written: Any, place: Place, stored: BoolArray | None, doubt: bool
) -> NumberColumn:
    """Check that every cell is a number. With `doubt`, even a point may separate thousands."""
    plain = _as_floats(written)
    if plain is not None and not doubt:
        return NumberColumn(written, place, stored, plain, None)
    typed = _typed(written, stored)
    column = NumberColumn(written, place, stored, plain, typed)
    if plain is not None:
        return column
    typed = pc.utf8_lower(typed)
    if (row := _first(pc.invert(_matches(typed, NUMBER_PATTERN)))) is not None:
        raise InputError(
            f"{column.quote(row)}, which is not a number. Correct it or, if it marks a missing "
            "value, pass it as na= (--na)."
        )
    units = pc.extract_regex(typed, f"(?P<unit>{_UNIT})")
    if units.null_count < len(units):
        _require_one_unit(column, pc.struct_field(units, "unit"))
        typed = pc.replace_substring_regex(typed, rf"{_GAP}*{_UNIT}{_GAP}*", "")
    if _first(pc.match_substring_regex(typed, r"[(\x{2212}\x{2013}]|-$")) is not None:
        typed = pc.replace_substring_regex(typed, r"[\x{2212}\x{2013}]", "-")
        typed = pc.replace_substring_regex(typed, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
    return column._replace(bare=typed)


def _typed(written: Any, stored: BoolArray | None) -> Any:
    return written if stored is None else blanked(written, stored)


def _require_one_unit(column: NumberColumn, units: Any) -> None:
    kinds = pc.unique(units.drop_null()).to_pylist()
    others = pc.not_equal(units, kinds[0])
    if kinds[0] == "%":  # beside 5%, is 0.05 the same or a hundredth of it?
        others = pc.and_(others.fill_null(True), column.written.is_valid())
    if (row := _first(others)) is not None:
        raise InputError(f"{column.quote(row)}, but others are in {kinds[0]}. Use one unit.")


def decimal_mark(columns: Collection[NumberColumn]) -> str:
    """The file's decimal mark, told by any number that only one of the two marks can explain."""
    typed = [column for column in columns if column.bare is not None]
    if not typed:
        return "."
    only = dict.fromkeys(".,", 0)
    for column in columns:
        cells = _typed(column.written, column.stored) if column.bare is None else column.bare
        point, comma = (_matches(cells, rf"[-+]?{_DIGITS[mark]}") for mark in ".,")
        only["."] += pc.sum(pc.and_not(point, comma)).as_py() or 0
        only[","] += pc.sum(pc.and_not(comma, point)).as_py() or 0
    if any(only.values()):
        return max(only, key=only.__getitem__)
    for column in typed:
        if (row := _first(pc.match_substring_regex(column.bare, "[.,]"))) is not None:
            return _mark_of_groups(column, row)
    return "."


def _mark_of_groups(column: NumberColumn, row: int) -> str:
    """Every mark is followed by three digits. Only 980 beside 1,230 shows what that means."""
    text = column.bare[row].as_py()
    mark, other = ",." if "," in text else ".,"
    # Whatever pads 1,23 to 1,230 would have written 980,000.
    signs = (r"-?[1-9]\d\d", rf".*[{mark}]\d\d0")
    if all(_first(_matches(column.bare, sign)) is not None for sign in signs):
        return other
    raise InputError(
        f"{column.quote(row)}, which is ambiguous: {text.replace(mark, '')} or "
        f'{text.replace(mark, ".")}. Name the decimal mark with decimal="." or decimal="," '
        "(--decimal)."
    )


def values_of(column: NumberColumn, decimal: str) -> Any:
    """The column as int64 if all of it is written as whole numbers, and otherwise as floats."""
    values, cells = column.plain, column.written
    if values is None or decimal == ",":
        bare = _typed(column.written, column.stored) if column.bare is None else column.bare
        valid = _matches(bare, rf"[-+]?(?:{_DIGITS[decimal]}|inf|infinity)")
        if (row := _first(pc.invert(valid))) is not None:
            raise InputError(
                f'{column.quote(row)}, which is no number where the decimal mark is "{decimal}". '
                "Write all numbers alike."
            )
        thousands = rf"[{',' if decimal == '.' else '.'}]|{_SPACE}"
        cells = pc.replace_substring(pc.replace_substring_regex(bare, thousands, ""), ",", ".")
        cells = pc.coalesce(cells, column.written)
        values = np.asarray(cells.cast(pa.float64()))
    whole = np.abs(values) < 2**53  # so neither missing nor infinite
    if whole.all() and not (values[:100] % 1).any() and _are_digits(cells):
        return values.astype(np.int64)
    return values


def _are_digits(cells: Any) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(cells, "+-"))).as_py())


def _as_floats(written: Any) -> FloatArray | None:
    try:
        return np.asarray(written.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _matches(cells: Any, pattern: str) -> Any:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$", ignore_case=True)


def _first(flags: Any) -> int | None:
    row: int = pc.index(flags, True).as_py()
    return None if row < 0 else row
