"""The five baselines: Hyndman and Athanasopoulos, Forecasting: Principles and Practice, ch. 5."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.window_statistics import change_moments, latest_observed, line_moments
from parity.models.batch import (
    TOO_SHORT,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
    normal_quantiles,
)
from parity.models.transformed import BoxCoxModel

# Among more changes than this, rounding errors all but never cancel, and looking is slow.
MOST_CHANGES_THAT_CANCEL = 1000


class _BaselineEstimates(Estimates):
    def __init__(self, method: str, count: int, coefficients: dict[str, FloatArray]) -> None:
        super().__init__([method] * count)
        self.coefficients = coefficients

    def parameters(self) -> Parameters:
        values = np.array(list(self.coefficients.values())).reshape(-1, len(self.methods))
        return Parameters(list(self.coefficients), values.T)

    def refuse(
        self, short: BoolArray, panel: Panel, windows: Windows, need: Callable[[int], str]
    ) -> None:
        for fit in short.nonzero()[0].tolist():
            start, stop = windows.start[fit], windows.stop[fit]
            observed = np.count_nonzero(~np.isnan(panel.values[start:stop]))
            self.failures[fit] = Failure(
                TOO_SHORT,
                f"{self.methods[fit]} needs {need(fit)}, but {panel.name(windows.series[fit])} has "
                f"{observed} from {panel.label(start)} to {panel.label(stop - 1)}. Give more data.",
            )

    def summary(self, fit: int, variance: float) -> str:
        lines = [f"{name}: {values[fit]:.6g}" for name, values in self.coefficients.items()]
        return "\n".join([*lines, f"Residual sd: {np.sqrt(variance):.6g}"])


def _latest_values(panel: Panel, first: IntArray, position: IntArray, lag: IntArray) -> FloatArray:
    found = np.empty(len(position), dtype=np.int64)
    latest_observed(panel.values, first, position, lag, found)
    return np.where(found < 0, np.nan, panel.values[found])


def _cancel_in_lm(changes: FloatArray) -> bool:
    """Whether the one Householder reflection that takes their mean rounds to exactly 0."""
    from scipy.linalg.blas import daxpy

    mirror = np.full(len(changes), 1 / np.sqrt(len(changes)))
    mirror[0] += 1
    return bool(daxpy(mirror, changes, a=-(mirror @ changes) / mirror[0])[0] == 0)


class _WalkEstimates(_BaselineEstimates):
    """Each value is the last one observed a whole number of lags before, plus any drift."""

    def __init__(
        self, method: str, panel: Panel, windows: Windows, lag: IntArray, drifts: bool
    ) -> None:
        moments = np.empty((4, len(windows)))
        change_moments(panel.values, windows.start, windows.stop, lag, moments)
        self.count, mean, self.squares, rise = moments
        self.lag, self.lengths = lag, windows.lengths
        with np.errstate(invalid="ignore", divide="ignore"):
            if drifts:
                self.sigma2 = self.squares / (self.count - 1)
                self.drift, self.drift_variance = rise / self.count, self.sigma2 / self.count
            else:
                self.sigma2 = self.squares / self.count + mean * mean
                self.drift = self.drift_variance = np.zeros(len(windows))
        super().__init__(method, len(windows), {"drift": self.drift} if drifts else {})
        short = self.count == 0 if drifts else self.lengths <= lag
        self.refuse(short, panel, windows, lambda fit: f"{lag[fit] + 1} observations")

    def _step_variances(self, panel: Panel, request: Request) -> FloatArray:
        """By origin. R spends no degree of freedom on a drift that its `lm` finds to be just 0."""
        variances = self.sigma2[request.fit]
        if self.coefficients:
            level = (self.drift == 0) & (self.count <= MOST_CHANGES_THAT_CANCEL)
            for origin in np.flatnonzero(level[request.fit]).tolist():
                fit, start = request.fit[origin], request.start[origin]
                window = panel.values[start : start + self.lengths[fit]]
                if _cancel_in_lm(np.diff(window[~np.isnan(window)])):
                    variances[origin] = self.squares[fit] / self.count[fit]
        return variances

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        fit, count = request.fit[:, None], len(request.steps)
        lag = self.lag[fit]
        cycles = (request.steps - 1) // lag + 1
        source = request.stop[:, None] - 1 + request.steps - cycles * lag
        latest = _latest_values(
            panel, request.start.repeat(count), source.ravel(), lag.repeat(count)
        )
        mean = latest.reshape(source.shape) + cycles * self.drift[fit]
        if not len(request.levels):
            return Forecasts(mean)
        one_step = self._step_variances(panel, request)[:, None]
        variance = cycles * (one_step + cycles * self.drift_variance[fit])
        return Forecasts.around(mean, np.sqrt(variance), normal_quantiles(request.levels))

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        lag = np.full(len(panel.values), self.lag[fit])
        earlier = np.arange(len(lag)) - lag
        fitted = _latest_values(panel, np.zeros_like(lag), earlier, lag) + self.drift[fit]
        sigma2 = float(self.sigma2[fit])
        residuals = panel.values - fitted
        return InSample(fitted, residuals, self.summary(fit, sigma2), sigma2=sigma2)


class _LineEstimates(_BaselineEstimates):
    """A least-squares line on the times 1, 2, ..., or a flat one."""

    def __init__(self, method: str, panel: Panel, windows: Windows, slopes: bool) -> None:
        moments = np.empty((7, len(windows)))
        line_moments(panel.values, windows.start, windows.stop, moments)
        count, self.time_mean, mean, time_squares, products, squares, line_error = moments
        with np.errstate(invalid="ignore", divide="ignore"):
            if slopes:
                self.slope_leverage = 1 / time_squares
                self.slope = np.where(count > 1, products / time_squares, 0.0)
                self.intercept = mean - self.slope * self.time_mean
                self.freedom = count - 2
                self.sigma2 = line_error / self.freedom
                coefficients = {"(Intercept)": self.intercept, "trend": self.slope}
            else:
                self.slope = self.slope_leverage = np.zeros(len(windows))
                self.intercept = mean
                # R counts missing values among the observations of a mean's interval.
                self.freedom = windows.lengths.astype(float) - 1
                self.sigma2 = squares / (count - 1)
                coefficients = {"mean": mean}
        super().__init__(method, len(windows), coefficients)
        self.size = self.freedom + len(coefficients)
        self.refuse(count == 0, panel, windows, lambda fit: "an observation")

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        fit = request.fit[:, None]
        time = (request.stop - request.start)[:, None] + request.steps
        mean = self.intercept[fit] + self.slope[fit] * time
        if not len(request.levels):
            return Forecasts(mean)
        from scipy.special import stdtrit

        leverage = 1 / self.size[fit] + (time - self.time_mean[fit]) ** 2 * self.slope_leverage[fit]
        quantiles = stdtrit(self.freedom[fit][:, :, None], 0.5 + request.levels / 200)
        with np.errstate(invalid="ignore"):
            return Forecasts.around(mean, np.sqrt(self.sigma2[fit] * (1 + leverage)), quantiles)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        fitted = self.intercept[fit] + self.slope[fit] * np.arange(1, len(panel.values) + 1)
        sigma2 = bias_variance = float(self.sigma2[fit])
        if "trend" in self.coefficients:
            fitted[np.isnan(panel.values)] = np.nan
            bias_variance *= self.freedom[fit] / max(self.freedom[fit] + 1, 1)
        residuals, summary = panel.values - fitted, self.summary(fit, sigma2)
        return InSample(fitted, residuals, summary, sigma2=sigma2, bias_variance=bias_variance)


class _Baseline(BoxCoxModel):
    method: ClassVar[str]

    @abstractmethod
    def estimate_on_scale(self, panel: Panel, windows: Windows) -> _BaselineEstimates: ...

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        estimates = self.estimate_on_scale(panel, Windows.whole(panel))
        if set(params) != set(estimates.coefficients):
            raise InputError(
                f"{self.method} has the parameters {list(estimates.coefficients)}, "
                f"not {list(params)}."
            )
        for name, values in estimates.coefficients.items():
            values[0] = params[name]
        return estimates

    def seconds_per_observation(self) -> float:
        return 1e-5 if self.lambda_ == "auto" else 5e-9

    def seconds(self, windows: Windows) -> FloatArray:
        if self.lambda_ == "auto":
            return super().seconds(windows)
        return 1e-7 + self.seconds_per_observation() * windows.added


class _Walk(_Baseline):
    seasonal: ClassVar[bool] = False
    drifts: ClassVar[bool] = False

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> _BaselineEstimates:
        lag = panel.periods[windows.series] if self.seasonal else np.ones_like(windows.series)
        return _WalkEstimates(self.method, panel, windows, lag, self.drifts)


@dataclass(frozen=True, repr=False)
class Naive(_Walk):
    """R's `naive`: the last observed value."""

    r_family = "naive"
    method = "Naive method"


@dataclass(frozen=True, repr=False)
class SeasonalNaive(_Walk):
    """R's `snaive`: the last observed value of the same season."""

    r_family = "snaive"
    method = "Seasonal naive method"
    seasonal = True


@dataclass(frozen=True, repr=False)
class Drift(_Walk):
    """R's `rwf(drift=TRUE)`: the last observed value, plus the mean change for each step."""

    r_family = "drift"
    method = "Random walk with drift"
    drifts = True


@dataclass(frozen=True, repr=False)
class Mean(_Baseline):
    """R's `meanf`: the mean of the training values."""

    r_family = "mean"
    method = "Mean"

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> _BaselineEstimates:
        return _LineEstimates(self.method, panel, windows, slopes=False)


@dataclass(frozen=True, repr=False)
class LinearTrend(_Baseline):
    """R's `tslm(y ~ trend)`: the least-squares line through the training values."""

    r_family = "linear_trend"
    method = "Linear regression model"

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> _BaselineEstimates:
        return _LineEstimates(self.method, panel, windows, slopes=True)
