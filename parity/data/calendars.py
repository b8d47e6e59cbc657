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
        return self.scales[int(self.which[series])]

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
        ahead = self.steps[:, None] * np.arange(1, count + 1)
        if len(self.scales) == 1:
            return self._advanced(self.scales[0], last, ahead)
        counts = np.empty_like(ahead)
        for scale, series in self.groups():
            counts[series] = self._advanced(scale, last[series], ahead[series]).reshape(-1, count)
        return counts.ravel()

    def steps_between(self, last: IntArray, count: int) -> IntArray:
        """The whole steps from each series' `last` label to the label `count`."""
        ticks = np.empty_like(last)
        for scale, series in self.groups():
            target = scale.ticks(self.axis, np.array([count]))
            ticks[series] = target - scale.ticks(self.axis, last[series])
        return ticks // self.steps

    def _advanced(self, scale: Scale, last: IntArray, ahead: IntArray) -> IntArray:
        ticks = (scale.ticks(self.axis, last)[:, None] + ahead).ravel()
        return scale.counts(self.axis, ticks, last.repeat(ahead.shape[1]))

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
    if isinstance(labels, pd.RangeIndex):
        return one_calendar(axis_of(labels.dtype), COUNTS, labels.step) if labels.step > 0 else None
    if isinstance(labels, pd.PeriodIndex):
        counts = counts_of(labels)
        if (counts[1:] - counts[:-1] == 1).all() and labels.notna()[0]:
            return one_calendar(axis_of(labels.dtype), COUNTS, 1)
    elif isinstance(labels, pd.DatetimeIndex) and (rule := labels.freq) is not None and rule.n > 0:
        axis = axis_of(labels.dtype)
        if (known := _RULES.get(type(rule))) is not None:
            return one_calendar(axis, known[0], known[1] * rule.n)
        if not isinstance(rule, offsets.Tick) and type(rule) is not offsets.DateOffset:
            return RuleCalendars(axis, (COUNTS,), np.zeros(1, np.int64), np.ones(1, np.int64), rule)
        if isinstance(rule, offsets.Tick) and len(labels) > 1:
            first, second = counts_of(labels)[:2].tolist()
            return one_calendar(axis, COUNTS, second - first)
    return None
