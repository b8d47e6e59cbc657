"""What `diagnose` finds out about one series."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.panel import Panel
from parity.stats import autocorrelation
from parity.stats.decomposition import has_two_cycles, loess_trend, mstl, strength
from parity.stats.differencing import STRONG_SEASON, is_constant, ndiffs
from parity.stats.interpolation import na_interp
from parity.stats.labelled import cross_correlations, lag_count
from parity.stats.scale_choice import ScaleChoice, choose_scale

LEAST_OBSERVATIONS = 5
PERSISTENT = 0.9  # the lag-1 autocorrelation from which a series counts as highly persistent


class Timing(NamedTuple):
    """How a series lies in time."""

    calendar: str
    gaps: int  # dates of the calendar that have no row
    first_gap: str | None
    missing: int  # rows that have no value
    period: int
    period_source: str  # "given", "calendar" or "detected"


class Findings(NamedTuple):
    """The columns that come from the values. What does not apply keeps its default."""

    status: str = "ok"
    acf1: float = nan
    persistent: bool | None = None
    naive_mae_over_sd: float = nan
    ljung_box_lags: int | None = None
    ljung_box_p: float = nan
    ndiffs: int | None = None
    nsdiffs: int | None = None
    trend_strength: float = nan
    seasonal_strength: float = nan
    decomposition: str | None = None
    additive_unevenness: float = nan
    additive_structure: float = nan
    log_unevenness: float = nan
    log_structure: float = nan


@dataclass(frozen=True, eq=False)
class Examination:
    name: Any
    values: FloatArray
    labels: "pd.Index[Any]"
    timing: Timing
    irregularity: str  # where the dates first leave any calendar; empty if they keep one
    lag_max: int | None
    other: Panel | None

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))

    @cached_property
    def status(self) -> str:
        if self.count < LEAST_OBSERVATIONS:
            return "too short"
        return "constant" if is_constant(self.values[~np.isnan(self.values)]) else "ok"

    @property
    def is_decomposable(self) -> bool:
        return self.status == "ok" and has_two_cycles(self.count, self.timing.period)

    @cached_property
    def acf(self) -> FloatArray:
        """From lag 0, by default to R's `lag.max` or two cycles, whichever is longer."""
        length, lag_max = len(self.values), self.lag_max
        if lag_max is None:
            two_cycles = min(2 * self.timing.period, autocorrelation.MOST_LAGS)
            lag_max = max(autocorrelation.default_lags(length), two_cycles)
        return autocorrelation.acf(self.values, lag_count(lag_max, length))

    @cached_property
    def ccf(self) -> "pd.Series[float] | None":
        if self.other is None:
            return None
        return cross_correlations(self.labels, self.values, self.other, self.lag_max)

    @cached_property
    def scale(self) -> ScaleChoice | None:
        with np.errstate(all="ignore"):
            return choose_scale(self.values, self.timing.period) if self.is_decomposable else None

    @cached_property
    def findings(self) -> Findings:
        if self.status != "ok":
            return Findings(self.status)
        with np.errstate(all="ignore"):
            return Findings(**self._memory(), **self._shape(), **self._scale())

    def _memory(self) -> dict[str, Any]:
        period, known = self.timing.period, self.values[~np.isnan(self.values)]
        # The rule of thumb in Hyndman and Athanasopoulos, section 5.4.
        usual = 2 * period if period > 1 else 10
        lags = min(usual, self.count // 5, autocorrelation.MOST_LAGS)
        correlations = autocorrelation.acf(self.values, lags)[1:]
        return {
            "acf1": correlations[0],
            "persistent": bool(correlations[0] >= PERSISTENT),
            "naive_mae_over_sd": np.abs(np.diff(known)).mean() / known.std(),
            "ljung_box_lags": lags,
            "ljung_box_p": autocorrelation.portmanteau(correlations, self.count)[1],
        }

    def _shape(self) -> dict[str, Any]:
        """The strengths, and the differences in `auto.arima`'s order: seasonal first."""
        x, period = self.values, self.timing.period
        if not self.is_decomposable:
            trend = loess_trend(na_interp(x, 1))
            return {"ndiffs": ndiffs(x), "trend_strength": strength(trend, x - trend)}
        parts = mstl(x, period)
        seasonal = strength(parts.seasonal, parts.remainder)
        is_strong = seasonal > STRONG_SEASON
        return {
            "ndiffs": ndiffs(x[period:] - x[:-period] if is_strong else x),
            "nsdiffs": int(is_strong),
            "trend_strength": strength(parts.trend, parts.remainder),
            "seasonal_strength": seasonal,
        }

    def _scale(self) -> dict[str, Any]:
        if self.scale is None:
            return {}
        found: dict[str, Any] = {"decomposition": self.scale.name}
        for name, candidate in self.scale._asdict().items():
            if candidate is not None:
                found[f"{name}_unevenness"] = candidate.unevenness
                found[f"{name}_structure"] = candidate.structure
        return found
