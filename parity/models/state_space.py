"""A statsmodels state-space model as a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.data.labels import is_dated
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.base import Model
from parity.models.batch import Estimates, Forecasts, InSample, Parameters, Request
from parity.models.foreign import labelled_window, origin_by_origin, recording_errors


@dataclass(frozen=True, repr=False)
class StateSpace(Model):
    """`build(y)` returns an unfitted model, such as `SARIMAX(y, order=(1, 0, 0))`.

    With frozen parameters, the Kalman filter updates the state to each origin. A refit starts its
    search from the series' previous estimates, as statsmodels' `append(refit=True)` does.
    `fit_options` go to the model's `fit`.
    """

    build: Callable[["pd.Series[float]"], Any]
    fit_options: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if not callable(self.build):
            raise InputError(
                f"StateSpace needs a function that builds the model, not {self.build!r}. "
                "Write StateSpace(lambda y: SARIMAX(y, ...))."
            )

    def seconds_per_observation(self) -> float:
        return 3e-4

    def needs_whole_series(self, with_intervals: bool) -> bool:
        return True

    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        estimates = _Filters(self, len(windows))
        for fit, (start, stop) in enumerate(zip(windows.start, windows.stop, strict=True)):
            with recording_errors(estimates.failures, [fit], "StateSpace", panel, stop):
                model = self.built(labelled_window(panel, start, stop))
                options = _quiet(model)
                follows = fit > 0 and windows.series[fit] == windows.series[fit - 1]
                if follows and list(estimates.rows[fit - 1]) == list(model.param_names):
                    options["start_params"] = np.array(list(estimates.rows[fit - 1].values()))
                result = model.fit(**options | dict(self.fit_options or {}))
                estimates.names[fit] = type(model).__name__
                estimates.rows[fit] = dict(zip(model.param_names, result.params, strict=True))
                if not (getattr(result, "mle_retvals", None) or {}).get("converged", True):
                    estimates.notes[fit] = (
                        f"The optimiser did not converge on data up to {panel.label(stop - 1)}. "
                        'Try fit_options={"maxiter": 500}.'
                    )
        return estimates

    def built(self, y: "pd.Series[float]") -> Any:
        # statsmodels forecasts only from a regular calendar, or from a count that starts at 0.
        regular = is_dated(y.index) and getattr(y.index, "freq", None) is not None
        model = self.build(y if regular else y.reset_index(drop=True))
        if not hasattr(model, "filter"):
            raise InputError(
                f"{type(model).__name__} has no Kalman filter. Return an unfitted model from "
                "statsmodels.tsa.statespace, or use Function."
            )
        return model


def _quiet(model: Any) -> dict[str, Any]:
    """statsmodels' ARIMA class takes the optimiser's options one level down."""
    options = {"disp": False, "warn_convergence": False}
    return {"method_kwargs": options} if type(model).__name__ == "ARIMA" else options


class _Filters(Estimates):
    def __init__(self, model: StateSpace, count: int) -> None:
        self.names = ["StateSpace"] * count
        super().__init__(self.names)
        self.model = model
        self.rows: list[dict[str, float]] = [{} for _ in range(count)]

    def parameters(self) -> Parameters:
        return Parameters.from_rows(self.rows)

    def _filtered(self, fit: int, known: "pd.Series[float]") -> Any:
        params = np.array(list(self.rows[fit].values()))
        return self.model.built(known).filter(params, cov_type="none")

    def forecast(self, panel: Panel, request: Request) -> Forecasts:
        def predict(fit: int, known: "pd.Series[float]") -> Forecasts:
            prediction = self._filtered(fit, known).get_forecast(int(request.steps[-1]))
            mean = np.asarray(prediction.predicted_mean)
            if not len(request.levels):
                return Forecasts(mean)
            bounds = np.dstack([prediction.conf_int(alpha=1 - p / 100) for p in request.levels])
            return Forecasts(mean, bounds[:, 0], bounds[:, 1])

        return origin_by_origin("StateSpace", panel, request, predict)

    def in_sample(self, panel: Panel, fit: int) -> InSample:
        result = self._filtered(fit, labelled_window(panel, 0, len(panel.values)))
        return InSample(
            np.asarray(result.fittedvalues),
            np.asarray(result.resid),
            pd.Series(self.rows[fit], dtype=float).to_string(),
            loglik=float(result.llf),
            aic=float(result.aic),
            aicc=float(result.aicc),
            bic=float(result.bic),
            sigma2=self.rows[fit].get("sigma2"),
            details={"result": result},
        )
