"""Forecasting by decomposition: R's `stlf`.

STL takes the season out, a non-seasonal model forecasts what is left, and the last cycle of the
season is added back (Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 5.7).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import flag, one_of, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.base import Model
from parity.models.baselines import Drift, Naive
from parity.models.batch import (
    MISSING_VALUES,
    NO_PERIOD,
    TOO_SHORT,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.models.transformed import BoxCoxModel, apart
from parity.parallel import run_tasks
from parity.stats.decomposition import (
    MSTL_WINDOW,
    WIDEST_WINDOW,
    SeasonalWindow,
    as_seasonal_window,
    has_two_cycles,
    mstl,
    why_no_stl,
)
from parity.stats.interpolation import na_interp

# The options that each method passes on to its model.
_OPTIONS = {
    "ets": ("etsmodel", "damped", "ic", "allow_multiplicative_trend", "seed"),
    "arima": ("ic",),
    "naive": (),
    "rwdrift": (),
}
_R_LABELS = {Naive.method: "Random walk"}
MOST_COPIED = 2_000_000  # values decomposed at a time, when frozen fits serve many origins


class _Adjusted(NamedTuple):
    """Windows end to end with their season taken out, and that season."""

    panel: Panel
    windows: Windows
    seasonal: FloatArray
    failures: dict[int, Failure]


@dataclass(frozen=True, repr=False)
class STLForecast(BoxCoxModel):
    """R's `stlf`. `method` forecasts the adjusted series: "ets", "arima", "naive" or "rwdrift"."""

    r_family = "stl_forecast"
    adjusts_fitted = False

    method: str = "ets"
    s_window: SeasonalWindow = MSTL_WINDOW
    t_window: int | None = None
    robust: bool = False
    etsmodel: str = "ZZN"
    damped: bool | None = None
    ic: str = "aicc"
    allow_multiplicative_trend: bool = False
    seed: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        own = _OPTIONS[one_of("method", self.method, _OPTIONS)]
        for name in _OPTIONS["ets"]:
            if name in self._given and name not in (*own, "seed"):
                raise InputError(f'STLForecast with method "{self.method}" takes no {name}.')
        if not isinstance(self.etsmodel, str) or not self.etsmodel.endswith("N"):
            raise InputError(
                f'etsmodel must end in N, as "ZZN" does, because STL has taken the season out. '
                f"It is {self.etsmodel!r}."
            )
        _ = self._stl_options, self._model

    @property
    def takes_xreg(self) -> bool:  # type: ignore[override]
        return self.method == "arima"

    @cached_property
    def _stl_options(self) -> tuple[SeasonalWindow, int | None, bool]:
        t_window = self.t_window
        if t_window is not None:
            t_window = whole_number("t_window", t_window, most=WIDEST_WINDOW)
        return as_seasonal_window(self.s_window), t_window, flag("robust", self.robust)

    @cached_property
    def _model(self) -> Model:
        """Imported here, so that each method loads only its own family."""
        options: dict[str, Any] = {name: getattr(self, name) for name in _OPTIONS[self.method]}
        if self.method == "ets":
            from parity.models.ets import ETS

            return ETS(options.pop("etsmodel"), **options)
        if self.method == "arima":
            from parity.models.arima.auto import AutoARIMA

            return AutoARIMA(seasonal=False, **options)
        return Naive() if self.method == "naive" else Drift()

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> Estimates:
        adjusted = self.adjust(panel, windows)
        estimates = _STLEstimates(self, self._model.estimate(adjusted.panel, adjusted.windows))
        estimates.failures |= adjusted.failures
        return estimates

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        if self.method == "arima":
            raise InputError(
                'STLForecast with method "arima" cannot be loaded, because coefficients do not '
                "tell the number of differences. Load an ARIMA on the adjusted series instead."
            )
        return _STLEstimates(self, self._model.restore(self.adjust_one(panel).panel, params))

    def seconds_per_observation(self) -> float:
        return (4e-6 if self.robust else 1e-6) + self._model.seconds_per_observation()

    def needs_whole_series(self, with_intervals: bool) -> bool:
        return self._model.needs_whole_series(with_intervals or self.biasadj)

    def adjust(self, panel: Panel, windows: Windows) -> _Adjusted:
        """A window that cannot be decomposed is left wholly missing, so that nothing is fitted."""
        copies, spans = apart(panel, windows)
        seasonal, failures = np.zeros(len(copies.values)), {}
        periods = panel.periods[windows.series].tolist()
        for row, span in enumerate(map(slice, spans.start.tolist(), spans.stop.tolist())):
            x, period = copies.values[span], periods[row]
            if failure := _refusal(panel, windows, row, x, period):
                x[:], failures[row] = np.nan, failure
                continue
            parts = mstl(x, period, *self._stl_options)
            seasonal[span], x[:] = parts.seasonal, parts.trend + parts.remainder
            if self.method == "ets":
                x[:] = na_interp(x, period)
        return _Adjusted(copies, spans, seasonal, failures)

    def adjust_one(self, panel: Panel) -> _Adjusted:
        adjusted = self.adjust(panel, Windows.whole(panel))
        if adjusted.failures:
            raise InputError(adjusted.failures[0].message)
        return adjusted


def _refusal(
    panel: Panel, windows: Windows, row: int, x: FloatArray, period: int
) -> Failure | None:
    if not has_two_cycles(len(x), period):
        cause, reason = TOO_SHORT if period > 1 else NO_PERIOD, why_no_stl(len(x), period)
    elif np.count_nonzero(x == x) < 2:
        cause, reason = MISSING_VALUES, "It has fewer than 2 known values. Give more data."
    else:
        return None
    place = f"{panel.name(windows.series[row])} up to {panel.label(windows.stop[row] - 1)}"
    return Failure(cause, f"STLForecast cannot decompose {place}. {reason}")


class _STLEstimates(Estimates):
    """Only the inner model has parameters. As in R's `stlm`, new data is decomposed anew."""

    def __init__(self, model: STLForecast, inner: Estimates) -> None:
        # R's label has two spaces.
        super().__init__([f"STL +  {_R_LABELS.get(each, each)}".strip() for each in inner.methods])
        self.model, self.inner = model, inner
        self.failures, self.notes = dict(inner.failures), dict(inner.notes)

    def frozen(self) -> Estimates:
        return _STLEstimates(self.model, self.inner.frozen())

    def parameters(self) -> Parameters:
        return self.inner.parameters()

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        lengths = request.stop - request.start
        # Simulated intervals draw on one random stream, which a second call would restart.
        if lengths.sum() <= MOST_COPIED or self.model.needs_whole_series(len(request.levels) > 0):
            return self._forecast_together(panel, request)
        cuts = np.flatnonzero(np.diff(lengths.cumsum() // MOST_COPIED)) + 1
        pieces = np.split(np.arange(len(lengths)), cuts)
        parts = run_tasks(
            [partial(self._forecast_together, panel, request.of(rows)) for rows in pieces], "STL"
        )
        failures = {
            int(rows[row]): failure
            for rows, part in zip(pieces, parts, strict=True)
            for row, failure in part.failures.items()
        }
        mean, lower, upper = (
            None if arrays[0] is None else np.concatenate(arrays)
            for arrays in zip(*(part[:3] for part in parts), strict=True)
        )
        assert mean is not None
        return Forecasts(mean, lower, upper, failures)

    def _forecast_together(self, panel: Panel, request: Request) -> Forecasts:
        adjusted = self.model.adjust(panel, Windows(request.series, request.start, request.stop))
        spans = adjusted.windows
        moved = request._replace(start=spans.start, stop=spans.stop)
        mean, lower, upper, failures = self.inner.forecast(adjusted.panel, moved)
        periods = panel.periods[request.series, None]
        last_cycle = spans.stop[:, None] - periods + (request.steps - 1) % periods
        season = adjusted.seasonal[np.maximum(last_cycle, 0)]
        if lower is not None and upper is not None:
            lower, upper = lower + season[:, :, None], upper + season[:, :, None]
        return Forecasts(mean + season, lower, upper, {**failures, **adjusted.failures})

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        adjusted = self.model.adjust_one(panel)
        inner = self.inner.in_sample(adjusted.panel, fit)
        fitted = inner.fitted + adjusted.seasonal
        # As in R, the residuals are plain errors.
        return replace(
            inner,
            fitted=fitted,
            residuals=panel.values - fitted,
            summary=f"The model of the seasonally adjusted series:\n\n{inner.summary}",
            details={**inner.details, "seasonal": pd.Series(adjusted.seasonal, panel.labels)},
        )
