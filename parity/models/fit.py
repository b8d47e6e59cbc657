"""A model fitted to one series."""

import warnings
from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.horizon import default_horizon, steps_ahead
from parity.data.options import as_levels, bound_names
from parity.data.panel import Panel
from parity.data.validate import as_panel, future_regressors, steps_covered
from parity.errors import InputError, ParityWarning
from parity.models.batch import Estimates, Forecasts, InSample, Request
from parity.models.shortfalls import NO_INTERVALS, lacks_intervals, unexplained_gaps

if TYPE_CHECKING:
    from parity.models.base import Model

MODEL_DEFAULT: Any = object()


class Fit:
    """What `Model.fit` returns. An attribute that the model lacks is None."""

    def __init__(
        self,
        model: "Model",
        panel: Panel,
        estimates: Estimates,
        trained_on: Panel | None = None,
        loaded: bool = False,
    ) -> None:
        self.model = model
        self.panel = panel
        self.estimates = estimates
        self.trained_on = trained_on or panel  # differs from `panel` after `apply`
        self.loaded = loaded  # the parameters were given to `Model.load`, not estimated

    @property
    def method(self) -> str:
        """What really ran, as R labels it."""
        return self.estimates.methods[0]

    @property
    def period(self) -> int:
        return int(self.panel.periods[0])

    @property
    def y(self) -> "pd.Series[float]":
        return self._labelled(self.panel.values, self.panel.ids[0])

    @property
    def params(self) -> "pd.Series[float]":
        return pd.Series(self.estimates.parameters().of(0), dtype=float)

    @property
    def fitted(self) -> "pd.Series[float]":
        return self._labelled(self._in_sample.fitted, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        """The innovations: relative errors in a multiplicative model, on the Box-Cox scale."""
        return self._labelled(self._in_sample.residuals, "residuals")

    @property
    def response_residuals(self) -> "pd.Series[float]":
        """Actual minus fitted."""
        return self._labelled(self.panel.values - self._in_sample.fitted, "response_residuals")

    @property
    def loglik(self) -> float | None:
        return self._in_sample.loglik

    @property
    def aic(self) -> float | None:
        return self._in_sample.aic

    @property
    def aicc(self) -> float | None:
        return self._in_sample.aicc

    @property
    def bic(self) -> float | None:
        return self._in_sample.bic

    @property
    def sigma2(self) -> float | None:
        return self._in_sample.sigma2

    @property
    def details(self) -> Mapping[str, Any]:
        """What only this family has, by name."""
        return self._in_sample.details

    @property
    def states(self) -> Any:
        """ETS's states before the first observation and after each."""
        return self.details.get("states")

    @property
    def se(self) -> Any:
        """The standard errors of ARIMA's coefficients."""
        return self.details.get("se")

    @property
    def vcov(self) -> Any:
        """The covariance matrix of ARIMA's coefficients."""
        return self.details.get("vcov")

    @property
    def roots(self) -> Any:
        """The complex roots of ARIMA's polynomials, under "ar" and "ma"."""
        return self.details.get("roots")

    @property
    def trace(self) -> Any:
        """The models that an automatic search tried, in order."""
        return self.details.get("trace")

    def forecast(
        self, h: Any = None, level: Any = MODEL_DEFAULT, *, xreg: Any = None
    ) -> pd.DataFrame:
        """Forecast `h` steps, the steps in a list, or through a date.

        As in R, `h` defaults to the coming rows of `xreg`, or to two periods, or to 10. `level`
        defaults to [80, 95], and for networks to no intervals.
        """
        if h is None:
            h = default_horizon(self.period) if xreg is None else steps_covered(self.panel, xreg)
        steps, _ = steps_ahead(self.panel, h)
        levels = as_levels(self.model.default_level if level is MODEL_DEFAULT else level)
        panel, last = self.panel, int(steps[-1])
        request = Request.at_the_end(panel, steps, levels, future_regressors(panel, xreg, last))
        forecasts = self.estimates.forecast(panel, request)
        if forecasts.failures:
            raise InputError(forecasts.failures[0].message)
        if not np.isfinite(forecasts.mean).all():
            (gap,) = unexplained_gaps(panel, request, forecasts.mean, [self.method]).values()
            warnings.warn(gap.message, ParityWarning, stacklevel=2)
        asked = level is not MODEL_DEFAULT and len(levels)
        if asked and lacks_intervals(forecasts.mean, forecasts.lower):
            warnings.warn(f"{self.method} {NO_INTERVALS}", ParityWarning, stacklevel=2)
        targets = panel.future_labels(last)
        return _table(forecasts, levels, targets if len(steps) == last else targets[steps - 1])

    def apply(self, y: Any, *, xreg: Any = None, gaps: str = "error") -> "Fit":
        """The same parameters and initial states on new data, which starts where the old did."""
        panel = as_panel(y, period=self.period, xreg=xreg, gaps=gaps)
        if len(panel) != 1:
            raise InputError(f"apply takes one series, not {len(panel)}.")
        if isinstance(y, pd.Series | pd.DataFrame) and panel.label(0) != self.panel.label(0):
            raise InputError(
                f"apply keeps the initial states, so the new data must start at "
                f"{self.panel.label(0)}, not at {panel.label(0)}. Pass the old data too."
            )
        if panel.xreg_names != self.panel.xreg_names:
            raise InputError(
                f"The fit has the regressors {list(self.panel.xreg_names)}, but xreg gives "
                f"{list(panel.xreg_names)}. Pass the same columns."
            )
        return Fit(self.model, panel, self.estimates.frozen(), self.trained_on, self.loaded)

    def accuracy(self, actual: Any = None, *, xreg: Any = None) -> "pd.Series[float]":
        """R's `accuracy`: on the training data, or on the `actual` values that follow it."""
        from parity.metrics.plain import accuracy

        history = self.panel.values
        if actual is None:
            fitted = self._in_sample.fitted
            return accuracy(
                history, np.where(np.isinf(fitted), np.nan, fitted), history, self.period
            )
        return accuracy(actual, self.forecast(len(actual), None, xreg=xreg), history, self.period)

    def plot(self, h: Any = None, **options: Any) -> Any:
        """Draw the series and a fan of its forecasts, and return the matplotlib axes."""
        from parity.plots import plot_forecast

        return plot_forecast(self, h, **options)

    def __repr__(self) -> str:
        scores = self.accuracy().to_frame("Training set").T.to_string(float_format="{:.7g}".format)
        parts = [self.method, self._in_sample.summary, f"Training set error measures:\n{scores}"]
        return "\n\n".join(filter(None, parts))

    @cached_property
    def _in_sample(self) -> InSample:
        return self.estimates.in_sample(self.panel, 0)

    def _labelled(self, values: FloatArray, name: Any) -> "pd.Series[float]":
        return pd.Series(values, index=self.panel.labels, name=name, copy=True)


def _table(forecasts: Forecasts, levels: FloatArray, targets: "pd.Index[Any]") -> pd.DataFrame:
    if forecasts.lower is None or forecasts.upper is None:
        return pd.DataFrame(forecasts.mean.T, targets, _columns(()).view(), copy=False)
    cells = np.empty((len(targets), 1 + 2 * len(levels)))
    cells[:, 0] = forecasts.mean[0]
    cells[:, 1::2] = forecasts.lower[0]
    cells[:, 2::2] = forecasts.upper[0]
    return pd.DataFrame(cells, targets, _columns(tuple(levels.tolist())).view(), copy=False)


@cache
def _columns(levels: tuple[float, ...]) -> "pd.Index[str]":
    # Building an index of text costs more than a baseline's whole forecast.
    return pd.Index(["mean", *bound_names(levels)])
