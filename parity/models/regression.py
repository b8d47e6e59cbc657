"""A scikit-learn regressor on lagged values as a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.options import flag, one_of, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.base import Model
from parity.models.batch import (
    MISSING_VALUES,
    TOO_SHORT,
    Estimates,
    Failure,
    Forecasts,
    InSample,
    Parameters,
    Request,
)
from parity.models.foreign import recording_errors

MAX_LAG = 10_000


@dataclass(frozen=True, repr=False)
class Regression(Model):
    """A copy of `estimator` learns each window's values from `lags` earlier ones (or listed lags).

    "direct" trains one copy a step; "recursive" feeds one copy its own forecasts. `scale`
    standardises the inputs by each fold's training rows, as would a Pipeline with a scaler. `seed`
    fills any `random_state` left unset. Training rows with a missing value are left out.
    """

    estimator: Any
    lags: int | Sequence[int] = 5
    strategy: Literal["direct", "recursive"] = "direct"
    scale: bool = False
    seed: int = 1

    takes_xreg = True
    default_level = ()

    def __post_init__(self) -> None:
        methods = ("fit", "predict", "get_params")
        if isinstance(self.estimator, type) or not all(hasattr(self.estimator, m) for m in methods):
            raise InputError(
                f"Regression needs an estimator such as Ridge(), not {self.estimator!r}."
            )
        one_of("strategy", self.strategy, ("direct", "recursive"))
        flag("scale", self.scale)
        whole_number("seed", self.seed, least=0)
        if not len(self.lag_list()):
            raise InputError("lags is empty. Give a count such as 5, or lags such as [1, 12].")

    def lag_list(self) -> IntArray:
        if isinstance(self.lags, Iterable):
            return np.unique([whole_number("Each lag", lag, most=MAX_LAG) for lag in self.lags])
        return np.arange(1, whole_number("lags", self.lags, most=MAX_LAG) + 1)

    def fresh_estimator(self) -> Any:
        from sklearn.base import clone
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        estimator = clone(self.estimator)
        unset = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unset, self.seed))
        return make_pipeline(StandardScaler(), estimator) if self.scale else estimator

    def seconds_per_observation(self) -> float:
        return 2e-4

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        estimates = _Regressors(self, panel, windows)
        for fit in np.flatnonzero(windows.lengths <= estimates.lags[0]).tolist():
            estimates.failures[fit] = Failure(
                TOO_SHORT,
                f"Regression on lag {estimates.lags[0]} needs {estimates.lags[0] + 1} values, "
                f"but {panel.name(windows.series[fit])} has {windows.lengths[fit]} up to "
                f"{panel.label(windows.stop[fit] - 1)}. Use fewer lags.",
            )
        return estimates


class _Regressors(Estimates):
    """Each step's regressor is trained when a forecast asks for it, so the data is kept."""

    def __init__(self, model: Regression, panel: Panel, windows: Windows) -> None:
        self.name = f"Regression({type(model.estimator).__name__}, {model.strategy})"
        super().__init__([self.name] * len(windows))
        self.model, self.panel, self.windows = model, panel, windows
        self.lags = model.lag_list()[::-1]  # oldest first, as a sliding window has them
        self._trained: dict[int, Any] = {}  # of the latest fit only, by step
        self._trained_fit = -1

    def parameters(self) -> Parameters:
        return Parameters([], np.empty((len(self.methods), 0)))

    def _inputs(self, panel: Panel, targets: IntArray, step: int) -> FloatArray:
        lagged = panel.values[targets[:, None] - (step - 1) - self.lags]
        return _beside(lagged, None if panel.xreg is None else panel.xreg[targets])

    def _regressor(self, fit: int, step: int) -> Any:
        if fit != self._trained_fit:
            self._trained, self._trained_fit = {}, fit
        if step not in self._trained:
            first = self.windows.start[fit] + self.lags[0] + step - 1
            targets = np.arange(first, self.windows.stop[fit])
            inputs, values = self._inputs(self.panel, targets, step), self.panel.values[targets]
            whole = ~np.isnan(inputs).any(axis=1) & ~np.isnan(values)
            if not whole.any():
                raise InputError(f"no complete training row for step {step}. Use fewer lags.")
            self._trained[step] = self.model.fresh_estimator().fit(inputs[whole], values[whole])
        return self._trained[step]

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        if (known := int((request.stop - request.start).min())) < self.lags[0]:
            raise InputError(
                f"{self.name} forecasts from the last {self.lags[0]} values, and there are {known}."
            )
        mean = request.blanks()[0]
        failures: dict[int, Failure] = {}
        for origins in np.split(np.arange(len(mean)), np.flatnonzero(np.diff(request.fit)) + 1):
            own = request.of(origins)
            with recording_errors(failures, origins.tolist(), self.name, panel, own.stop[0]):
                mean[origins] = self._forecast_one_fit(panel, own)
        latest = panel.values[request.stop[:, None] - self.lags]
        for origin in np.flatnonzero(np.isnan(latest).any(axis=1)).tolist():
            failures[origin] = Failure(
                MISSING_VALUES,
                f"{self.name} cannot forecast {panel.name(request.series[origin])} from "
                f"{panel.label(request.stop[origin] - 1)}: one of its lags is missing.",
            )
        return Forecasts(mean, failures=failures)

    def _forecast_one_fit(self, panel: Panel, request: Request) -> FloatArray:
        fit, depth = int(request.fit[0]), int(self.lags[0])
        recursive, last = self.model.strategy == "recursive", int(request.steps[-1])
        path = np.full((len(request.fit), depth + last), np.nan)
        path[:, :depth] = panel.values[request.stop[:, None] - np.arange(depth, 0, -1)]
        for step in range(1, last + 1) if recursive else request.steps.tolist():
            lagged = path[:, depth + (step - 1) * recursive - self.lags]
            inputs = _beside(lagged, None if request.xreg is None else request.xreg[:, step - 1])
            regressor = self._regressor(fit, 1 if recursive else step)
            path[:, depth + step - 1] = _predicted(regressor, inputs)
        return path[:, depth + request.steps - 1]

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        fitted = np.full(len(panel.values), np.nan)
        targets, regressor = np.arange(self.lags[0], len(fitted)), self._regressor(fit, 1)
        fitted[targets] = _predicted(regressor, self._inputs(panel, targets, 1))
        return InSample(fitted, panel.values - fitted, details={"estimator": regressor})


def _beside(lagged: FloatArray, xreg: FloatArray | None) -> FloatArray:
    return lagged if xreg is None else np.hstack([lagged, xreg])


def _predicted(regressor: Any, inputs: FloatArray) -> FloatArray:
    whole = np.isfinite(inputs).all(axis=1)
    predictions = np.full(len(inputs), np.nan)
    if whole.any():
        predictions[whole] = np.ravel(regressor.predict(inputs[whole]))
    return predictions
