"""The ways of numbering dates on which a series can be evenly spaced: months, weekdays, and so on.

A label's number on a scale is its *tick*. A calendar is a scale and a step in ticks.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from parity.arrays import BoolArray, IntArray
from parity.data.axis import SECONDS_A_DAY, Axis

LAST_DAY = 31
SHORTEST_MONTH = 21  # days between two labels of a monthly series, holidays allowed for
_DAY, _MONTH = np.dtype("M8[D]"), np.dtype("M8[M]")
_EPOCH_WEEKDAY = 3  # 1 January 1970 was a Thursday
_HOLIDAY_SLACK = 2  # business days by which holidays may move a month's first or last


@dataclass(frozen=True)
class Scale:
    """The labels' own counts: integers, periods, or time elapsed."""

    def ticks(self, axis: Axis, counts: IntArray) -> IntArray:
        """The tick in which each label falls."""
        return counts

    def counts(self, axis: Axis, ticks: IntArray, like: IntArray) -> IntArray:
        """The label of each tick, at the time of day of `like`."""
        return ticks

    def holds(self, axis: Axis, counts: IntArray, ticks: IntArray, like: IntArray) -> BoolArray:
        """Whether each label is that of its tick."""
        return np.equal(self.counts(axis, ticks, like), counts)

    def spacing(self, axis: Axis, step: int) -> tuple[str, float]:
        """A step as a unit and a number of them."""
        if not axis.per_day:
            return axis.span[0], axis.span[1] * step
        if step % axis.per_day == 0:
            return "day", step // axis.per_day
        return "second", step * SECONDS_A_DAY / axis.per_day


@dataclass(frozen=True)
class LocalClock(Scale):
    """Time as the local clock shows it, as for readings at 6:00 and 18:00 all year."""

    def ticks(self, axis: Axis, counts: IntArray) -> IntArray:
        return axis.local(counts)

    def counts(self, axis: Axis, ticks: IntArray, like: IntArray) -> IntArray:
        return axis.universal(ticks)


class DayScale(Scale, ABC):
    """A scale of local days, each at one time of day."""

    unit = "day"

    @abstractmethod
    def tick_of(self, days: IntArray) -> IntArray: ...

    @abstractmethod
    def day_of(self, ticks: IntArray) -> IntArray: ...

    def ticks(self, axis: Axis, counts: IntArray) -> IntArray:
        return _tabulated(self.tick_of, axis.local(counts) // axis.per_day)

    def counts(self, axis: Axis, ticks: IntArray, like: IntArray) -> IntArray:
        midnights = _tabulated(self.day_of, ticks) * axis.per_day
        return axis.universal(midnights + axis.local(like) % axis.per_day)

    def spacing(self, axis: Axis, step: int) -> tuple[str, float]:
        return self.unit, step


@dataclass(frozen=True)
class Days(DayScale):
    def tick_of(self, days: IntArray) -> IntArray:
        return days

    def day_of(self, ticks: IntArray) -> IntArray:
        return ticks


@dataclass(frozen=True)
class BusinessDays(DayScale):
    """Monday to Friday. A weekend falls in its Friday's tick."""

    unit = "business day"

    def tick_of(self, days: IntArray) -> IntArray:
        from_monday = days + _EPOCH_WEEKDAY
        return from_monday // 7 * 5 + np.minimum(from_monday % 7, 4)

    def day_of(self, ticks: IntArray) -> IntArray:
        return ticks // 5 * 7 + ticks % 5 - _EPOCH_WEEKDAY


class MonthScale(DayScale):
    unit = "month"

    def tick_of(self, days: IntArray) -> IntArray:
        return days.view(_DAY).astype(_MONTH).view(np.int64)


@dataclass(frozen=True)
class Months(MonthScale):
    """One day of each month, or the last day of a month that is shorter."""

    day: int

    def day_of(self, ticks: IntArray) -> IntArray:
        if self.day == 1:
            return _first_days(ticks)
        if self.day == LAST_DAY:
            return _first_days(ticks + 1) - 1
        return np.minimum(_first_days(ticks) + self.day, _first_days(ticks + 1)) - 1


@dataclass(frozen=True)
class BusinessMonths(MonthScale):
    """The first or last business day of each month, give or take a holiday."""

    end: bool

    def day_of(self, ticks: IntArray) -> IntArray:
        if self.end:
            return BUSINESS_DAYS.day_of(BUSINESS_DAYS.tick_of(_first_days(ticks + 1) - 1))
        return BUSINESS_DAYS.day_of(BUSINESS_DAYS.tick_of(_first_days(ticks) - 1) + 1)

    def holds(self, axis: Axis, counts: IntArray, ticks: IntArray, like: IntArray) -> BoolArray:
        actual = BUSINESS_DAYS.ticks(axis, counts)
        near: BoolArray = (
            np.abs(actual - BUSINESS_DAYS.tick_of(self.day_of(ticks))) <= _HOLIDAY_SLACK
        )
        return near & BUSINESS_DAYS.holds(axis, counts, actual, like)


COUNTS, DAYS, BUSINESS_DAYS = Scale(), Days(), BusinessDays()


def candidate_scales(axis: Axis, counts: IntArray) -> list[Scale]:
    """The scales that such labels may lie on. Of two that fit alike, the first is meant."""
    if not axis.holds_dates:
        return [COUNTS]
    days = DAYS.ticks(axis, counts)
    days_of_month = np.unique(days - _first_days(Months(1).tick_of(days)) + 1)
    return [
        Months(LAST_DAY),
        *(Months(day) for day in days_of_month.tolist() if day != LAST_DAY),
        DAYS,
        BUSINESS_DAYS,
        BusinessMonths(end=True),
        BusinessMonths(end=False),
        COUNTS,
        *([LocalClock()] if axis.zone is not None else []),
    ]


_NAMED = {
    ("step", 1): ("numbered", 1),
    ("month", 12): ("yearly", 1),
    ("month", 6): ("half-yearly", 2),
    ("month", 3): ("quarterly", 4),
    ("month", 1): ("monthly", 12),
    ("day", 28): ("four-weekly", 13),
    ("day", 14): ("fortnightly", 26),
    ("day", 7): ("weekly", 52),
    ("day", 1): ("daily", 7),
    ("business day", 1): ("business days", 5),
    ("second", 3600): ("hourly", 24),
    ("second", 1800): ("half-hourly", 48),
    ("second", 60): ("every minute", 60),
    ("second", 1): ("every second", 60),
}


@lru_cache(maxsize=1024)
def name_and_period(unit: str, number: float) -> tuple[str, int]:
    """What a spacing is called, and how many steps make its year, week, day or minute."""
    if (unit, number) in _NAMED:
        return _NAMED[unit, int(number)]
    cycle = {"month": 12, "second": SECONDS_A_DAY if number > 60 else 60}.get(unit, number)
    period = int(cycle // number) if number >= 1 and cycle % number == 0 else 1
    if unit == "second" and number % 60 == 0:
        unit, number = ("hour", number / 3600) if number % 3600 == 0 else ("minute", number / 60)
    return f"every {number:g} {unit}s", period


def _first_days(months: IntArray) -> IntArray:
    return months.view(_MONTH).astype(_DAY).view(np.int64)


def _tabulated(function: Callable[[IntArray], IntArray], numbers: IntArray) -> IntArray:
    """`function(numbers)`. Many series share their dates, so each is worked out only once."""
    if len(numbers) > 10_000:
        low, high = int(numbers.min()), int(numbers.max())
        if high - low < len(numbers) // 2:
            return function(np.arange(low, high + 1))[numbers - low]
    return function(numbers)
