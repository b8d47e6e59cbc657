"""Running a fitted `nnetar`: over its data, and forward on its own forecasts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.network_driver import Evaluator
from parity.models.batch import MISSING_VALUES, NOT_ESTIMABLE, TOO_SHORT
from parity.models.networks.nnetar_form import Form
from parity.models.networks.training import TOO_LARGE, Refusal
from parity.parallel import stop_if_abandoned
from parity.rcompat.random import RandomState
from parity.rcompat.summaries import (
    column_means,
    mean,
    median_unbiased_quantiles,
    refined_means,
    sd,
)

MAX_PATH_VALUES = 50_000_000  # paths x (steps + the longest lag), for one origin


class Past(NamedTuple):
    fitted: FloatArray
    innovations: FloatArray  # on the Box-Cox scale, if there is one
    errors: FloatArray  # what R simulates from: under Box-Cox, every network's own residuals


@dataclass(frozen=True, eq=False)
class Autoregression:
    """Trained networks and the data up to an origin. Without regressors, `xreg` has no columns."""

    form: Form
    weights: FloatArray
    y: FloatArray
    xreg: FloatArray

    def past(self) -> Past:
        form = self.form
        x, targets, times = form.rows(self.y, self.xreg)
        outputs = Evaluator(form.architecture, len(x)).outputs(self.weights, x)[:, :, 0]
        averages = refined_means(outputs) if len(x) == 1 else column_means(outputs)
        fitted = np.full(len(self.y), np.nan)
        fitted[times] = form.off_scale(averages)
        innovations = self.y - fitted
        if form.lambda_ is None:
            return Past(fitted, innovations, innovations[times])
        innovations[times] = (targets[:, 0] - averages) * form.scales[0]
        return Past(fitted, innovations, ((targets.T - outputs) * form.scales[0]).ravel())

    def point_forecasts(self, ahead: FloatArray) -> FloatArray:
        """A forecast for each row of future regressors. A missing input makes it NaN."""
        return self._paths(ahead, np.zeros((len(ahead), 1)))[:, 0]

    def bounds(
        self, ahead: FloatArray, levels: FloatArray, stream: RandomState, npaths: int, boot: bool
    ) -> tuple[FloatArray, FloatArray]:
        """Lower and upper bounds, steps x levels: quantiles of simulated paths."""
        if npaths * (len(ahead) + self.form.lags[-1]) > MAX_PATH_VALUES:
            raise Refusal(
                TOO_LARGE,
                f"Simulating {npaths:,} paths of {len(ahead):,} steps is past the limit of "
                f"{MAX_PATH_VALUES:,} values. Lower npaths or the horizon.",
            )
        if np.isnan(self._run(ahead, np.zeros((len(ahead), 1)))).any():
            self._shocks(stream, 1, len(ahead), boot)  # R gives up on its first path
            raise Refusal(
                MISSING_VALUES,
                "NNetAR cannot simulate intervals with missing values among its last lags or "
                "its regressors. Fill them, or ask for no intervals.",
            )
        paths = self._paths(ahead, self._shocks(stream, npaths, len(ahead), boot))
        if np.isnan(paths).any():
            raise Refusal(
                NOT_ESTIMABLE,
                "Some of NNetAR's simulated paths lie where Box-Cox has no inverse. Use a lambda_ "
                "of 0 or more, or ask for no intervals.",
            )
        shares = np.concatenate([0.5 - levels / 200, 0.5 + levels / 200])
        lower, upper = np.hsplit(median_unbiased_quantiles(paths, shares), 2)
        return lower, upper

    def _shocks(self, stream: RandomState, npaths: int, steps: int, boot: bool) -> FloatArray:
        """Steps x paths. R draws one path after another."""
        errors, scale = self.past().errors, self.form.scales[0]
        errors = errors[~np.isnan(errors)]
        if boot and len(errors):
            shocks = stream.sample((errors - mean(errors)) / scale, npaths * steps, replace=True)
        elif np.isfinite(spread := sd(errors / scale)):
            shocks = stream.rnorm(npaths * steps, sd=spread)
        else:
            raise Refusal(
                NOT_ESTIMABLE,
                "NNetAR needs 2 finite residuals to simulate intervals. Give more data or use "
                "fewer lags, or ask for no intervals.",
            )
        return shocks.reshape(npaths, steps).T

    def _paths(self, ahead: FloatArray, shocks: FloatArray) -> FloatArray:
        return self.form.off_scale(self._run(ahead, shocks))

    def _run(self, ahead: FloatArray, shocks: FloatArray) -> FloatArray:
        """Steps x paths on the networks' scale: a step's output plus its shock feeds the next."""
        form, (steps, npaths) = self.form, shocks.shape
        lags, known = form.lags, form.lags[-1]
        if len(self.y) <= known:
            raise Refusal(
                TOO_SHORT,
                f"{form.method} needs {known + 1} observations to run on, but has {len(self.y)}.",
            )
        series = np.empty((known + steps, npaths))
        series[:known] = form.on_scale(self.y[-known:])[:, None]
        regressors = form.regressors_on_scale(ahead)
        evaluator = Evaluator(form.architecture, npaths)
        x = np.empty((form.architecture.inputs, npaths))
        for step in range(steps):
            stop_if_abandoned()
            x[: len(lags)] = series[known + step - lags]
            x[len(lags) :] = regressors[step, :, None]
            outputs = evaluator.outputs(self.weights, x.T)[:, :, 0]
            series[known + step] = refined_means(outputs) + shocks[step]
        return series[known:]
