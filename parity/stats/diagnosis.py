"""`diagnose`: what to know about a series before choosing a model for it."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import BoolArray
from parity.data.axis import axis_of, counts_of
from parity.data.options import one_of, whole_number
from parity.data.panel import Panel
from parity.data.spacing import find_spacing
from parity.data.validate import GAPS, as_panel
from parity.errors import InputError
from parity.kernels.correlation import partial_correlations
from parity.parallel import report
from parity.stats import diagnosis_text
from parity.stats.examination import Examination, Timing
from parity.stats.labelled import by_lag, one_series
from parity.stats.period import detect_period

TEXT_WIDTH = 100
ROWS_SHOWN = 20
OVERVIEW = ["n", "period", "acf1", "ndiffs", "trend_strength", "seasonal_strength", "status"]
_OPTIONAL_TYPES = {
    **dict.fromkeys(["ljung_box_lags", "ndiffs", "nsdiffs", "ccf_lag"], pd.Int64Dtype()),
    "persistent": pd.BooleanDtype(),
}


def diagnose(
    y: Any,
    period: int | None = None,
    *,
    other: Any = None,
    lag_max: int | None = None,
    id: str | None = None,
    time: str | None = None,
    value: str | None = None,
    gaps: str = "fill",
) -> "Diagnosis":
    """Examine one series, or each in a long frame. `other` is a series to cross-correlate with.

    Gaps in the calendar are reported, and count as missing values unless `gaps` is "ignore". The
    period is detected where neither `period` nor the calendar gives one.
    """
    reading = "error" if one_of("gaps", gaps, GAPS) == "error" else "ignore"
    panel = as_panel(y, period=period, id=id, time=time, value=value, gaps=reading)
    if other is not None:
        other = one_series("other", other, gaps)
    lag_max = None if lag_max is None else whole_number("lag_max", lag_max)
    return Diagnosis(panel, _Options(period is not None, gaps == "fill", lag_max, other))


@dataclass(frozen=True)
class _Options:
    has_period: bool
    fills: bool
    lag_max: int | None
    other: Panel | None


class Diagnosis:
    """`table` has a row a series. Among many, `diagnosis[id]` is the diagnosis of one."""

    def __init__(self, panel: Panel, options: _Options) -> None:
        self.panel = panel
        self._options = options
        spacing = find_spacing(axis_of(panel.labels.dtype), counts_of(panel.labels), panel.offsets)
        self._uneven: BoolArray = spacing.missing != 0
        rows = []
        for series in range(len(panel)):
            rows.append(self._row(series))
            if len(panel) > 1:
                report("Diagnosing", series + 1, len(panel))
        columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
        for name in columns.keys() & _OPTIONAL_TYPES:
            columns[name] = pd.array(columns[name], _OPTIONAL_TYPES[name])
        self.table = pd.DataFrame(columns, panel.ids.rename("series"), copy=False)

    def __len__(self) -> int:
        return len(self.panel)

    def __getitem__(self, series: Any) -> "Diagnosis":
        if series not in self.panel.ids:
            raise InputError(f"There is no series {series!r}. The first is {self.panel.name(0)}.")
        return Diagnosis(self.panel.take(np.array([self.panel.ids.get_loc(series)])), self._options)

    @cached_property
    def examination(self) -> Examination:
        if len(self) > 1:
            raise InputError(
                f"This diagnosis holds {len(self):,} series. Pick one first, as in "
                f"diagnosis[{self.panel.ids.tolist()[0]!r}]."
            )
        return self._examine(0)

    @property
    def acf(self) -> "pd.Series[float]":
        return by_lag("acf", self.examination.acf, 0)

    @property
    def pacf(self) -> "pd.Series[float]":
        return by_lag("pacf", partial_correlations(self.examination.acf), 1)

    @property
    def ccf(self) -> "pd.Series[float] | None":
        """The correlation of `y[t + lag]` with `other[t]`. At a positive lag, `other` leads."""
        return self.examination.ccf

    @property
    def components(self) -> pd.DataFrame | None:
        """The periodic STL on the chosen scale; None without a season."""
        scale = self.examination.scale
        return None if scale is None else scale.parts.table(self.examination.labels)

    def plot(self, **options: Any) -> Any:
        """Draw the diagnosis, and return the matplotlib axes."""
        from parity.plots import plot_diagnosis

        return plot_diagnosis(self, **options)

    def findings(self) -> dict[str, str]:
        """The diagnosis in plain words, by topic."""
        if len(self) > 1:
            return diagnosis_text.of_many(self.table)
        return diagnosis_text.of_one(self.examination, self._options.fills)

    def describe(self) -> str:
        if len(self) > 1:
            return f"Diagnosis of {len(self):,} series."
        count, panel = self.examination.count, self.panel
        return (
            f"Diagnosis of {panel.name(0)}: {count:,} observation{'s' * (count != 1)}, "
            f"{panel.label(0)} to {panel.label(-1)}."
        )

    def __repr__(self) -> str:
        findings = self.findings()
        margin = max(map(len, findings)) + 2
        lines = [
            textwrap.TextWrapper(
                TEXT_WIDTH, topic.ljust(margin), " " * margin, break_on_hyphens=False
            ).fill(text)
            for topic, text in findings.items()
        ]
        if len(self) > 1:
            overview = self.table[OVERVIEW]
            lines += ["", overview.to_string(max_rows=ROWS_SHOWN, float_format="{:.2f}".format)]
        return "\n".join([self.describe(), "", *lines])

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{topic}</th><td style="text-align: left">{escape(text)}</td></tr>'
            for topic, text in self.findings().items()
        )
        overview = self.table.to_html(max_rows=ROWS_SHOWN) if len(self) > 1 else ""
        return f"<p>{escape(self.describe())}</p><table>{rows}</table>{overview}"

    def _row(self, series: int) -> dict[str, Any]:
        examination = self.examination if len(self) == 1 else self._examine(series)
        findings = examination.findings._asdict()
        status = findings.pop("status")
        span = {"start": examination.labels[0], "end": examination.labels[-1]}
        row = {"n": examination.count} | span | examination.timing._asdict() | findings
        if self._options.other is not None:
            try:
                row["ccf_lag"], row["ccf"] = diagnosis_text.strongest(examination.ccf)
            except InputError:
                if len(self) == 1:
                    raise
                row["ccf_lag"], row["ccf"], status = None, np.nan, "no dates shared with other"
        return row | {"status": status}

    def _examine(self, series: int) -> Examination:
        panel, options = self.panel, self._options
        own = slice(panel.offsets[series], panel.offsets[series + 1])
        name, values, labels = panel.ids[series], panel.values[own], panel.labels[own]
        missing, gaps, first_gap, irregularity = int(np.isnan(values).sum()), 0, None, ""
        calendar, period = panel.calendar_name(series), int(panel.periods[series])
        if self._uneven[series]:
            try:
                whole = as_panel(pd.Series(0.0, labels, name=name), gaps="fill")
            except InputError as error:  # no calendar fits, or it has too many gaps to fill
                calendar, irregularity = "irregular", str(error).rsplit(" Pass ", 1)[0]
            else:
                lacking = np.isnan(whole.values)
                gaps = int(lacking.sum())
                first_gap = whole.label(int(lacking.argmax())) if gaps else None
                if options.fills:
                    whole.values[~lacking] = values
                    values, labels = whole.values, whole.labels
        source = "given" if options.has_period else "calendar"
        has_no_cycle = calendar == "irregular" or (period == 1 and "year" not in calendar)
        if has_no_cycle and not options.has_period:
            period, source = detect_period(values), "detected"
        timing = Timing(calendar, gaps, first_gap, missing, period, source)
        return Examination(
            name, values, labels, timing, irregularity, options.lag_max, options.other
        )
