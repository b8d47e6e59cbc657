"""The calendar of each series: its name, its period, and the labels that come next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries import offsets

from parity.arrays import IntArray
from parity.data.axis import Axis, axis_of, counts_of
from parity.data.scales import (
    BUSINESS_DAYS,
    COUNTS,
    DAYS,
    LAST_DAY,
    SHORTEST_MONTH,
    BusinessMonths,
    Months,
    Scale,
    name_and_period,
)


@dataclass(frozen=True, eq=False)
class Calendars:
    """Series `i` advances by `steps[i]` ticks of `scales[which[i]]`."""

    axis: Axis
    scales: tuple[Scale, ...]
    which: IntArray
    steps: IntArray

    def take(self, series: IntArray) -> "Calendars":
        return replace(self, which=self.which[series], steps=self.steps[series])

    def scale(self, series: int) -> Scale:
        return self.scales[self.which.item(series)]

    def name(self, series: int) -> str:
        return self._name_and_period(self.scale(series), int(self.steps[series]))[0]

    @cached_property
    def periods(self) -> IntArray:
        periods = np.empty(len(self.steps), dtype=np.int64)
        for scale, series in self.groups():
            which, steps = pd.factorize(self.steps[series])
            known = [self._name_and_period(scale, step)[1] for step in steps.tolist()]
            periods[series] = np.array(known, dtype=np.int64)[which]
        return periods

    def groups(self) -> Iterator[tuple[Scale, IntArray]]:
        """Each scale, with the series that lie on it."""
        for number, scale in enumerate(self.scales):
            yield scale, np.flatnonzero(self.which == number)

    def following(self, last: IntArray, count: int) -> IntArray:
        """The `count` labels after each series' `last`, end to end."""
        if len(last) == 1:
            scale, step = self.scale(0), self.steps.item()
            first = scale.ticks(self.axis, last).item() + step
            return scale.counts(self.axis, np.arange(first, first + count * step, step), last)
        ahead = self.steps[:, None] * np.arange(1, count + 1)
        counts = np.empty_like(ahead)
        for scale, series in self.groups():
            ticks = (scale.ticks(self.axis, last[series])[:, None] + ahead[series]).ravel()
            found = scale.counts(self.axis, ticks, last[series].repeat(count))
            counts[series] = found.reshape(len(series), count)
        return counts.ravel()

    def steps_between(self, last: IntArray, count: int) -> IntArray:
        """The whole steps from each series' `last` label to the label `count`."""
        ticks = np.empty_like(last)
        for scale, series in self.groups():
            target = scale.ticks(self.axis, np.array([count]))
            ticks[series] = target - scale.ticks(self.axis, last[series])
        return ticks // self.steps

    def _name_and_period(self, scale: Scale, step: int) -> tuple[str, int]:
        return name_and_period(*scale.spacing(self.axis, step))


@dataclass(frozen=True, eq=False)
class RuleCalendars(Calendars):
    """One series whose index carries a rule that only pandas knows, such as a list of holidays."""

    rule: Any

    def following(self, last: IntArray, count: int) -> IntArray:
        starts = self.axis.labels(last)
        ranges = [pd.date_range(start, periods=count + 1, freq=self.rule) for start in starts]
        return np.concatenate([counts_of(each.as_unit(starts[0].unit))[1:] for each in ranges])

    def steps_between(self, last: IntArray, count: int) -> IntArray:
        end = self.axis.labels(np.array([count]))[0]
        ranges = [pd.date_range(start, end, freq=self.rule) for start in self.axis.labels(last)]
        return np.array([len(each) - 1 for each in ranges])

    def _name_and_period(self, scale: Scale, step: int) -> tuple[str, int]:
        if isinstance(self.rule, offsets.CustomBusinessDay) and self.rule.n == 1:
            return "business days", int(self.rule.calendar.weekmask.sum())
        return f"every {self.rule.freqstr}", _RULE_PERIODS.get(self.rule.freqstr.split("-")[0], 1)


_RULE_PERIODS = {"SMS": 24, "SME": 24, "WOM": 12, "LWOM": 12, "CBMS": 12, "CBME": 12, "REQ": 4}
_MONTH_STARTS, _MONTH_ENDS = Months(1), Months(LAST_DAY)
_FIRST_BUSINESS_DAYS, _LAST_BUSINESS_DAYS = BusinessMonths(end=False), BusinessMonths(end=True)
_RULES: dict[type, tuple[Scale, int]] = {
    offsets.MonthBegin: (_MONTH_STARTS, 1),
    offsets.QuarterBegin: (_MONTH_STARTS, 3),
    offsets.YearBegin: (_MONTH_STARTS, 12),
    offsets.MonthEnd: (_MONTH_ENDS, 1),
    offsets.QuarterEnd: (_MONTH_ENDS, 3),
    offsets.YearEnd: (_MONTH_ENDS, 12),
    offsets.BusinessMonthBegin: (_FIRST_BUSINESS_DAYS, 1),
    offsets.BQuarterBegin: (_FIRST_BUSINESS_DAYS, 3),
    offsets.BYearBegin: (_FIRST_BUSINESS_DAYS, 12),
    offsets.BusinessMonthEnd: (_LAST_BUSINESS_DAYS, 1),
    offsets.BQuarterEnd: (_LAST_BUSINESS_DAYS, 3),
    offsets.BYearEnd: (_LAST_BUSINESS_DAYS, 12),
    offsets.Week: (DAYS, 7),
    offsets.Day: (DAYS, 1),
    offsets.BusinessDay: (BUSINESS_DAYS, 1),
}


@lru_cache(maxsize=256)
def one_calendar(axis: Axis, scale: Scale, step: int) -> Calendars:
    return Calendars(axis, (scale,), np.zeros(1, dtype=np.int64), np.array([step]))


def evident_calendar(labels: "pd.Index[Any]") -> Calendars | None:
    """The calendar of one series, if its index shows at a glance that it rises with no gap."""
    axis = axis_of(labels.dtype)
    if isinstance(labels, pd.RangeIndex):
        return one_calendar(axis, COUNTS, labels.step) if labels.step > 0 else None
    if not isinstance(labels, pd.DatetimeIndex):
        return one_calendar(axis, COUNTS, 1) if _steady_step(counts_of(labels)) == 1 else None
    rule = labels.freq
    if rule is not None and rule.n > 0:
        if (known := _RULES.get(type(rule))) is not None:
            return one_calendar(axis, known[0], known[1] * rule.n)
        if not isinstance(rule, offsets.Tick) and type(rule) is not offsets.DateOffset:
            return RuleCalendars(axis, (COUNTS,), np.zeros(1, np.int64), np.ones(1, np.int64), rule)
    return _common_calendar(axis, labels) if len(labels) > 1 else None


def _common_calendar(axis: Axis, labels: pd.DatetimeIndex) -> Calendars | None:
    """Hours, days, weeks, and months by their first or last day. `find_spacing` knows the rest."""
    counts = counts_of(labels)
    stride = int(counts[1]) - int(counts[0])
    if stride >= SHORTEST_MONTH * axis.per_day:
        scales: list[Scale] = [_MONTH_STARTS if labels[0].day == 1 else _MONTH_ENDS]
    else:
        scales = [COUNTS] if stride % axis.per_day else [DAYS, BUSINESS_DAYS]
    for scale in scales:
        ticks = scale.ticks(axis, counts)
        if (step := _steady_step(ticks)) > 0 and scale.holds(axis, counts, ticks, counts[:1]).all():
            return one_calendar(axis, scale, step)
    return None


def _steady_step(ticks: IntArray) -> int:
    """The one step between all the ticks, or 0."""
    strides = ticks[1:] - ticks[:-1]
    return 0 if not len(strides) or np.count_nonzero(strides != strides[0]) else int(strides[0])
