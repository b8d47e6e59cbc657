"""Forecasts and their intervals, from records that stand at their origins."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, FloatArray
from parity.errors import InputError
from parity.kernels.ets.moments import linear_moments, scaled_moments
from parity.kernels.ets.record import MAX_PERIOD, Records
from parity.kernels.ets.simulate import point_forecasts, sample_paths
from parity.models.batch import NOT_ESTIMABLE, Failure, Forecasts, Request, normal_quantiles
from parity.rcompat.random import RandomState
from parity.rcompat.summaries import median_unbiased_quantiles

MAX_DRAWS = 100_000_000  # for one origin
_STATE_SIZE = 2 + MAX_PERIOD
_BROKEN_PATH = Failure(
    NOT_ESTIMABLE,
    "ETS cannot simulate intervals here, nor can R: a path has no value, as when a multiplicative "
    "trend turns negative. Use an additive trend, or level=None.",
)


class Simulation(NamedTuple):
    """The options of R's `forecast.ets` that concern simulated intervals."""

    always: bool
    bootstrap: bool
    npaths: int
    seed: int


def forecast_from(
    ends: Records,
    sigma2: FloatArray,
    request: Request,
    simulation: Simulation,
    innovations_of: Callable[[int], FloatArray],
) -> Forecasts:
    """`innovations_of` gives an origin's past innovations, for the bootstrap."""
    steps, levels = request.steps, request.levels
    scales = ends["scales"] > 0
    simulated = (ends["compounds"] > 0) | (scales & (ends["relative"] == 0))
    if simulation.always and len(levels):
        simulated[:] = True
    mean, variance = _moments(ends, sigma2, int(steps[-1]), scales & ~simulated, simulated)
    if len(steps) < steps[-1]:
        mean, variance = mean[:, steps - 1], variance[:, steps - 1]
    if not len(levels):
        return Forecasts(mean)

    margin = np.sqrt(variance)[:, :, None] * normal_quantiles(levels)
    lower, upper = mean[:, :, None] - margin, mean[:, :, None] + margin
    series, failures = None, {}
    for origin in simulated.nonzero()[0].tolist():
        if request.series[origin] != series:
            series, stream = request.series[origin], RandomState(simulation.seed)
        source = innovations_of(origin) if simulation.bootstrap else sigma2[origin]
        paths = _draw(stream, source, simulation.npaths, int(steps[-1]))
        sample_paths(ends, origin, np.empty(1, ends.dtype), paths)
        if np.isnan(paths).any():
            failures[origin] = _BROKEN_PATH
            continue
        shares = np.concatenate([0.5 - levels / 200, 0.5 + levels / 200])
        bounds = median_unbiased_quantiles(paths.T[steps - 1], shares)
        lower[origin], upper[origin] = np.hsplit(bounds, 2)
    return Forecasts(mean, lower, upper, failures)


def _moments(
    ends: Records, sigma2: FloatArray, horizon: int, scaled: BoolArray, simulated: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Means and variances, origins x steps. A simulated origin's variance is left at zero."""
    moments = np.zeros((2, len(ends), horizon))
    for kind in (~(scaled | simulated), scaled, simulated):
        if not len(rows := kind.nonzero()[0]):
            continue
        mean, variance = part = np.zeros((2, len(rows), horizon))
        if kind is simulated:
            point_forecasts(ends.take(rows), mean)
        elif kind is scaled:
            scaled_moments(ends.take(rows), sigma2[rows], mean, variance)
        else:
            room = np.empty((_STATE_SIZE, _STATE_SIZE))
            linear_moments(ends.take(rows), sigma2[rows], mean, variance, room)
        moments[:, rows] = part
    return moments[0], moments[1]


def _draw(stream: RandomState, source: FloatArray, npaths: int, horizon: int) -> FloatArray:
    """Paths x steps of innovations: from past ones, or normal with the variance `source`."""
    count = npaths * horizon
    if count > MAX_DRAWS:
        raise InputError(
            f"Simulating {npaths:,} paths of {horizon:,} steps is past the limit of {MAX_DRAWS:,} "
            "draws. Lower npaths or the horizon, or ask for no intervals."
        )
    if source.ndim:
        known = source[~np.isnan(source)]
        draws = stream.sample(known - known.mean(), count, replace=True)
    elif 0 <= source < np.inf:
        draws = stream.rnorm(count, sd=float(np.sqrt(source)))
    else:
        draws = np.full(count, np.nan)
    return draws.reshape(npaths, horizon)
