"""Dates as people and programs write them."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.axis import Labels, axis_of, counts_of
from parity.data.scales import LAST_DAY
from parity.data.spacing import find_spacing
from parity.errors import InputError

Place = Callable[[int], str]

_MONTH_NAMES = [
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "jän feb mär apr mai jun jul aug sept okt nov dez",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "janv févr mars avr mai juin juil août sept oct nov déc",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "ene feb mar abr may jun jul ago sep oct nov dic",
]
MONTH_NUMBERS = {"mrz": 3} | {
    name: number for names in _MONTH_NAMES for number, name in enumerate(names.split(), 1)
}

_YEAR, _ANY_YEAR = r"(?P<year>[12]\d{3})", r"'?(?P<year>[12]\d{3}|\d\d)"
_MONTH, _DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = rf"(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_GAP, _MARK = r"[-/.,:_ ]*", r"[-/.] ?"
_QUARTER = r"(?:q|qtr|quarter) ?0?(?P<quarter>\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)
# Each form, with the frequency of the periods that it names; D for a day or a moment.
_FORMS = [
    ("D", rf"{_WEEKDAY}{_YEAR}{_MARK}{_MONTH}{_MARK}{_DAY}{_TIME}"),
    ("M", rf"{_YEAR}(?:[-/.:_ ]|{_GAP}m){_MONTH}"),
    ("Q", rf"{_YEAR}{_GAP}{_QUARTER}"),
    ("D", rf"{_WEEKDAY}(?P<left>\d\d?){_MARK}(?P<right>\d\d?){_MARK}{_ANY_YEAR}{_TIME}"),
    ("M", rf"{_NAME}{_GAP}{_ANY_YEAR}"),
    ("M", rf"{_YEAR}{_GAP}{_NAME}"),
    ("M", rf"m?{_MONTH}[-/. ]{_YEAR}"),
    ("Q", rf"{_QUARTER}{_GAP}{_ANY_YEAR}"),
    ("Q", rf"(?P<quarter>\d)q{_GAP}{_ANY_YEAR}"),
    ("M", rf"{_YEAR}{_GAP}[hs](?P<semester>\d)"),
    ("W", rf"{_YEAR}{_GAP}w(?P<week>\d\d?)"),
    ("W", rf"\d{{4}}-\d\d-\d\d/{_YEAR}-{_MONTH}-{_DAY}"),
    ("D", rf"{_WEEKDAY}{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}{_TIME}"),
    ("D", rf"{_WEEKDAY}{_NAME}{_GAP}{_DAY}[-/., ]+{_ANY_YEAR}{_TIME}"),
    ("D", rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}{_TIME}"),
    ("D", rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d){_TIME}"),
    ("M", rf"{_YEAR}(?P<month>\d\d)"),
    ("Y", rf"(?:[fc]y ?)?{_YEAR}"),
]
DATE_PATTERN = re.sub(r"P<\w+>", ":", "|".join(pattern for _, pattern in _FORMS))
_MICROSECONDS = {"hour": 3_600_000_000, "minute": 60_000_000, "second": 1_000_000}
YEARS = (1500, 2200)  # whole numbers in this range may be years
_MANY_DATES = 10_000
_LAST_SHORT_YEAR = 49  # a series that ends in '49 ends in 2049, and one that ends in '50 in 1950


class _Fields(NamedTuple):
    """The parts of each text, by the names of the patterns' groups. A part not written is -1."""

    parts: dict[str, IntArray]
    frequencies: set[str]
    matched: BoolArray

    def get(self, name: str, default: Any = 0) -> IntArray:
        part = self.parts.get(name, np.full(len(self.matched), -1))
        return np.where(part < 0, default, part)


def parse_dates(texts: Any, place: Place, dayfirst: bool | None = None) -> Labels | None:
    """Periods or timestamps for distinct texts; None if most of them are no dates at all."""
    texts = pa.array(texts, pa.string())
    if len(texts) > _MANY_DATES:
        with suppress(pa.ArrowInvalid):  # a long hourly series is mostly in ISO's form
            return pd.DatetimeIndex(np.asarray(texts.cast(pa.timestamp("us"))))
    fields = _split(normalised(texts))
    if 2 * fields.matched.sum() <= len(texts):
        return None

    def quote(row: Any) -> str:
        return f'{place(int(row))} holds "{texts[int(row)]}"'

    if not fields.matched.all():
        raise InputError(f"{quote(fields.matched.argmin())}, which is not a date. Correct it.")
    if "left" in fields.parts and dayfirst is None:
        dayfirst = _day_comes_first(fields, quote)
        _require_year_last(fields, quote)
    _require_no_days_as_years(fields, quote)
    moments, real = _moments(fields, bool(dayfirst))
    if not real.all():
        raise InputError(f"{quote(real.argmin())}, but there is no such date. Correct it.")
    return _labels(moments, fields)


def normalised(texts: Any) -> Any:
    """Arrow text as the patterns expect it: in lower case, with single plain spaces."""
    spaced = pc.replace_substring_regex(texts, r"[\s\x{a0}\x{202f}]+", " ")
    return pc.utf8_lower(pc.utf8_trim_whitespace(spaced))


def _split(texts: Any) -> _Fields:
    fields = _Fields({}, set(), np.zeros(len(texts), dtype=bool))
    for frequency, pattern in _FORMS:
        rows = np.flatnonzero(~fields.matched)
        if len(rows) == 0:
            break
        groups = pc.extract_regex(texts.take(rows), f"^{pattern}$")
        rows, groups = rows[np.asarray(groups.is_valid())], groups.drop_null()
        if len(rows):
            fields.matched[rows] = True
            fields.frequencies.add(frequency)
            for group in groups.type:
                part = fields.parts.setdefault(group.name, np.full(len(texts), -1))
                written = groups.field(group.name).dictionary_encode()
                numbers = [_number(group.name, text) for text in written.dictionary.to_pylist()]
                part[rows] = np.array(numbers)[np.asarray(written.indices)]
    return fields


def _number(part: str, text: str) -> int:
    if not text:
        return -1
    if part == "name":
        return MONTH_NUMBERS[text]
    if part == "half":
        return 12 * (text == "pm")
    if part == "fraction":
        return int(text[1:7].ljust(6, "0"))
    if part == "zone":  # minutes east of a zone a whole day behind, so that it is never negative
        digits = text[1:].replace(":", "").ljust(4, "0") if text[0] in "+-" else "0000"
        return max(0, 1440 + (60 * int(digits[:2]) + int(digits[2:])) * (-1 if "-" in text else 1))
    return int(text)


def _moments(fields: _Fields, dayfirst: bool) -> tuple[IntArray, BoolArray]:
    """Local microseconds since 1970, and whether each date exists."""
    year = _full_years(fields.get("year"))
    month = fields.get("name", 3 * fields.get("quarter", 1) - 2 + 6 * fields.get("semester", 1) - 6)
    month = fields.get("month", fields.get("right" if dayfirst else "left", month))
    day = fields.get("day", fields.get("left" if dayfirst else "right", 1))
    months = (12 * (year - 1970) + month - 1).view("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    if "week" in fields.parts:  # ISO 8601: week 1 holds the year's first Thursday
        weekly, week = fields.parts["week"] >= 0, fields.get("week", 1)
        thursdays = np.busday_offset(days, week - 1, roll="forward", weekmask="Thu")
        real &= ~weekly | (thursdays.astype("M8[Y]") == days.astype("M8[Y]"))
        days = np.where(weekly, thursdays - 3, days)
    hour, half = fields.get("hour"), fields.get("half", -1)
    clock = {name: fields.get(name) for name in _MICROSECONDS}
    clock["hour"] = np.where(half < 0, hour, hour % 12 + half)
    real &= (hour <= 24) & (clock["minute"] < 60) & (clock["second"] < 60)
    time = sum(clock[name] * size for name, size in _MICROSECONDS.items()) + fields.get("fraction")
    return days.astype("M8[us]").view(np.int64) + time, real


def _full_years(years: IntArray) -> IntArray:
    """Two-digit years get the centuries that keep them together: 53 to 99 to 04 is 1953 to 2004."""
    short = np.unique(years[years < 100])
    if len(short) == 0:
        return years
    last = short[np.diff(short, append=short[0] + 100).argmax()]
    end = last + (2000 if last <= _LAST_SHORT_YEAR else 1900)
    return np.where(years < 100, end - (last - years) % 100, years)


def _day_comes_first(fields: _Fields, quote: Place) -> bool:
    """Told by a number above 12, or by only one reading giving a calendar with no gaps."""
    left, right = fields.parts["left"], fields.parts["right"]
    if (left > 12).any() or (right > 12).any() or (left == right).all():
        return bool((left > 12).sum() > (right > 12).sum())
    steady = [_is_steady(_moments(fields, dayfirst)[0]) for dayfirst in (False, True)]
    if steady[0] != steady[1]:
        return steady[1]
    row = int(np.argmax(left != right))
    first, second = int(left[row]), int(right[row])
    raise InputError(
        f"{quote(row)}, which is ambiguous: {first} {calendar.month_name[second]} or "
        f"{calendar.month_name[first]} {second}. Say which with dayfirst=True (--dayfirst) or "
        "dayfirst=False (--monthfirst) when the file is read, or write it as year-month-day."
    )


def _require_year_last(fields: _Fields, quote: Place) -> None:
    """20-01-13 is refused where it would also make a steady calendar as 13 January 2020."""
    left, year = fields.parts["left"], fields.parts["year"]
    if len(year) > 1 and (left >= 0).all() and (year < 100).all():
        moments, real = _moments(
            fields._replace(parts=fields.parts | {"year": left, "left": year}), True
        )
        if real.all() and _is_steady(moments):
            raise InputError(
                f"{quote(0)}, which is ambiguous: the year may come first or last. If last, pass "
                "dayfirst=True (--dayfirst) or False (--monthfirst). If first, give it four digits."
            )


def _require_no_days_as_years(fields: _Fields, quote: Place) -> None:
    if fields.frequencies == {"M"} and len(fields.matched) > 1:
        years, months = fields.parts["year"], fields.get("name")
        if years.max() <= LAST_DAY and (months == months[0]).all():
            raise InputError(
                f"{quote(0)}, which may be a day or a year. Give the year four digits."
            )


def _is_steady(moments: IntArray) -> bool:
    counts = np.unique(moments)
    spacing = find_spacing(axis_of(np.dtype("M8[us]")), counts, np.array([0, len(counts)]))
    return not spacing.missing.any()


def _labels(moments: IntArray, fields: _Fields) -> Labels:
    local = pd.DatetimeIndex(moments.view("M8[us]"))
    zones = fields.get("zone", -1)
    if (zones >= 0).any() and (local != local.normalize()).any():
        east = (fields.get("zone", 1440) - 1440) * _MICROSECONDS["minute"]
        return pd.DatetimeIndex((counts_of(local) - east).view("M8[us]"), tz="UTC")
    (frequency, *others) = fields.frequencies
    return local if others or frequency == "D" else local.to_period(frequency)


def decimal_years(numbers: FloatArray) -> Labels | None:
    """R's `time(x)`, where 2020.25 is the second quarter. None if the numbers are not that."""
    if _may_be_years(numbers):
        for frequency, per_year in (("Q", 4), ("M", 12)):
            ordinals = (numbers - 1970) * per_year
            if (np.abs(ordinals - np.rint(ordinals)) < 0.05).all():
                return pd.PeriodIndex.from_ordinals(np.rint(ordinals).astype(int), freq=frequency)
    return None


def frequency_of_years(numbers: FloatArray) -> int:
    """How many of these distinct, evenly spaced numbers lie in a year; 0 if they are not such."""
    if len(numbers) < 2 or not _may_be_years(numbers):
        return 0
    strides = np.diff(np.sort(numbers))
    return round(1 / strides.mean()) if np.ptp(strides) < 0.1 * strides.mean() else 0


def _may_be_years(numbers: FloatArray) -> bool:
    return bool(len(numbers) and numbers.min() >= 1000 and numbers.max() < 3000)
