"""Time labels: from what users pass to an index, from one type to another, and into text."""

import datetime
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from parity.data.axis import Labels, counts_of
from parity.data.scales import COUNTS, MonthScale, Scale
from parity.errors import InputError

_FORMS = "Use dates, periods or whole numbers, or pass the values alone."


def as_labels(given: Any, what: str) -> Labels:
    """A period, datetime, timedelta or integer index with nothing missing."""
    labels = given if isinstance(given, pd.Index) else pd.Index(given)
    if isinstance(labels, pd.MultiIndex):
        raise InputError(f"{what} has {labels.nlevels} levels. {_FORMS}")
    if labels.hasnans:
        row = int(np.argmax(labels.isna())) + 1
        raise InputError(f"{what} has no label in row {row}. Give that row its date, or drop it.")
    if isinstance(labels, pd.PeriodIndex | pd.DatetimeIndex | pd.TimedeltaIndex):
        return labels
    if labels.dtype.kind in "iu":
        return labels if labels.dtype == np.int64 else labels.astype(np.int64)
    codes, distinct = pd.factorize(labels)
    return _converted(pd.Index(distinct.tolist()), what)[codes].rename(labels.name)


def _converted(distinct: Labels, what: str) -> Labels:
    from parity.data.dates import decimal_years, frequency_of_years, parse_dates

    kind = distinct.inferred_type
    if isinstance(distinct, pd.PeriodIndex | pd.DatetimeIndex) or kind == "integer":
        return distinct
    if all(isinstance(label, pd.Period) for label in distinct):  # series of different frequencies
        return pd.DatetimeIndex([period.start_time for period in distinct])
    if kind in ("date", "datetime"):
        zoned = any(getattr(moment, "tzinfo", None) for moment in distinct)
        return pd.DatetimeIndex(pd.to_datetime(distinct, utc=zoned))
    found = None
    if kind == "floating":
        numbers = distinct.to_numpy(dtype=np.float64)
        whole = (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all()
        found = distinct.astype(np.int64) if whole else decimal_years(numbers)
        if found is None and (frequency := frequency_of_years(numbers)):
            raise InputError(
                f"{what} looks like R's time(x) at frequency {frequency}, but only quarters and "
                f"months can be told from that. Use dates, or pass the values alone with "
                f"period={frequency} (--period)."
            )
    elif kind == "string":
        found = parse_dates(distinct.tolist(), lambda _: what)
    if found is None:
        raise InputError(f"{what} holds {distinct.tolist()[0]!r}, which is not a date. {_FORMS}")
    return found


def is_dated(labels: Labels) -> bool:
    return isinstance(labels, pd.PeriodIndex | pd.DatetimeIndex)


def conformed(labels: Labels, like: Labels) -> Labels:
    """Dates in the type of `like`, so that the two can be matched. Other labels are kept."""
    if isinstance(like, pd.PeriodIndex):
        frequency: Any = like.freq
        if isinstance(labels, pd.DatetimeIndex):
            return labels.tz_localize(None).to_period(frequency)
        if isinstance(labels, pd.PeriodIndex):
            return labels.asfreq(frequency)
        if labels.dtype.kind == "i" and like.freqstr.startswith("Y") and (labels >= 1000).all():
            return pd.PeriodIndex.from_ordinals(counts_of(labels) - 1970, freq=frequency)
    if isinstance(like, pd.DatetimeIndex) and isinstance(labels, pd.DatetimeIndex):
        if labels.tz is None or like.tz is None:
            return labels.tz_localize(like.tz, ambiguous="NaT", nonexistent="NaT").as_unit(
                like.unit
            )
        return labels.tz_convert(like.tz).as_unit(like.unit)
    return labels


def last_count_in(label: Any, like: Labels) -> int:
    """The count, among labels such as `like`, of the last moment of a label that a user gave."""
    try:
        if isinstance(like, pd.TimedeltaIndex):
            return int(counts_of(pd.TimedeltaIndex([label]).as_unit(like.unit))[0])
        if not is_dated(like):
            return _whole(label)
        end = pd.DatetimeIndex([_last_moment(label)])
        if isinstance(like, pd.DatetimeIndex) and like.tz is not None and end.tz is None:
            end = end.tz_localize(
                like.tz, ambiguous=np.array([False]), nonexistent="shift_backward"
            )
        return int(counts_of(conformed(end, like))[0])
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(
            f"{label!r} is not a label of this series. Give one such as {label_text(like[-1])}."
        ) from error


def _whole(label: Any) -> int:
    if isinstance(label, bool) or not float(label).is_integer():
        raise ValueError(label)
    return int(np.int64(label if isinstance(label, Real) else float(label)))  # type: ignore[arg-type]


def _last_moment(label: Any) -> Any:
    from parity.data.dates import parse_dates

    whole_day = not isinstance(label, datetime.datetime | np.datetime64) and ":" not in str(label)
    if isinstance(label, str | Real):
        text = str(label).strip()
        if len(text) == 4 and text.isdecimal():
            label = pd.Period(year=int(text), freq="Y")
        elif (parsed := parse_dates([text], lambda _: "The label")) is not None:
            label = parsed[0]
        else:
            raise ValueError(label)
    if not isinstance(label, pd.Period):
        if pd.isna(moment := pd.Timestamp(label)):
            raise ValueError(label)
        if not whole_day:
            return moment
        label = moment.to_period("D")
    return label.end_time


def label_text(label: Any, scale: Scale = COUNTS) -> str:
    """A label as people write it: 2021-04, 2021-04-05, or 2021-04-05 13:00."""
    if not isinstance(label, pd.Timestamp):
        return str(label)
    day = f"{label.year:04}-{label.month:02}-{label.day:02}"
    if isinstance(scale, MonthScale):
        return day[:-3]
    if label.time() == datetime.time():
        return day
    return label.isoformat(" ", "auto" if label.second or label.microsecond else "minutes")
