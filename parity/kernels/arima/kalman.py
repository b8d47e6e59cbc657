"""The Kalman filter, which gives residuals and forecasts, and the likelihood of any series.

The state is the ARMA part, then the last `lost` values (Durbin and Koopman 2012, section 3.4).
As in R, those start at zero with a large variance, and an observation that is still about that
uncertain is left out of the likelihood.
"""

from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.arima.gardner import fill_covariance
from parity.kernels.arima.lanes import Lanes, Rows, each, log
from parity.kernels.arima.layout import Process
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import exceeds, where

PRIOR_VARIANCE = 1e6  # R's kappa; variances are in units of the innovations' variance
IGNORED_VARIANCE = 1e4


class Totals(NamedTuple):
    """Sums over the observations that count."""

    squares: Lanes
    log_variances: Lanes
    used: Lanes


@inlined
def no_totals() -> Totals:
    return Totals(each(0.0), each(0.0), each(0.0))


@step
def deviance(totals: Totals) -> Lanes:
    """What R minimises: minus the profile log likelihood of an observation, less a constant."""
    return 0.5 * (log(totals.squares / totals.used) + totals.log_variances / totals.used)


@step
def reset(process: Process) -> None:
    """Go back to before the first observation."""
    size = process.size
    for index in range(size * size):
        process.covariance[index] = each(0.0)
    fill_covariance(process)
    for index in range(size):
        process.state[index] = each(0.0)
    for index in range(process.states, size):
        process.covariance[index * size + index] = each(PRIOR_VARIANCE)


@step
def run(process: Process, start: int, stop: int, totals: Totals, literal: bool) -> Totals:
    """Take in these observations. `residuals` gets their errors, scaled to equal variances.

    Past values that were all observed are certain, and are left out of the covariance unless the
    run is `literal`. R keeps them, with the rounding errors of the prior variance.
    """
    squares, log_variances, used = totals
    zero, one = each(0.0), each(1.0)
    known = _known_before(process, start)
    for time in range(start, stop):
        value = process.series[time]
        size = process.size if literal or known < process.lost else process.states
        variance = _next_variance(process, process.covariance, size)
        error = value - process.state[0]
        for lag in range(process.lost):
            error = error - process.undifference[lag] * process.state[process.states + lag]
        process.residuals[time] = each(error[0] / np.sqrt(variance[0]))
        if value[0] == value[0]:
            _observe(process, error, variance, size)
            counts = exceeds(IGNORED_VARIANCE, variance)
            squares = squares + where(counts, error * error / variance, zero)
            log_variances = log_variances + log(where(counts, variance, one))
            used = used + where(counts, one, zero)
            known += 1
        else:
            known, size = 0, process.size
        if size > process.states:
            _advance_covariance(process, process.covariance)
        else:
            _advance_arma_covariance(process)
        _advance_state(process, process.state)
    return Totals(squares, log_variances, used)


@inlined
def _known_before(process: Process, time: int) -> int:
    """How many of the values in the state were observed, counting back to the first gap."""
    known = 0
    while known < min(time, process.lost):
        value = process.series[time - known - 1][0]
        if value != value:
            break
        known += 1
    return known


@inlined
def _observations(
    process: Process, states: Rows, stride: int, size: int, spacing: int, count: int, found: Rows
) -> None:
    """The value that each of `count` states implies. Their entries past `size` are certain."""
    for index in range(count):
        found[index] = states[index * spacing]
    for lagged in range(process.states, size):
        weight, entries = process.undifference[lagged - process.states], states + lagged * stride
        if weight[0] != 0:
            for index in range(count):
                found[index] += weight * entries[index * spacing]


@inlined
def _observation(process: Process, state: Rows, size: int) -> Lanes:
    _observations(process, state, 1, size, 0, 1, process.first_spare)
    return process.first_spare[0]


@step
def _next_variance(process: Process, covariance: Rows, size: int) -> Lanes:
    """Also fills `column`."""
    _observations(process, covariance, 1, size, process.size, size, process.column)
    return _observation(process, process.column, size)


@step
def _observe(process: Process, error: Lanes, variance: Lanes, size: int) -> None:
    column, covariance, stride = process.column, process.covariance, process.size
    for i in range(size):
        process.state[i] += column[i] * error / variance
        covariance[i * stride + i] -= column[i] * column[i] / variance
        for j in range(i):
            explained = column[i] * column[j] / variance
            covariance[i * stride + j] -= explained
            covariance[j * stride + i] -= explained


@step
def _advance_arma_covariance(process: Process) -> None:
    """`_advance_covariance` for a state with no uncertain past values, in R's order."""
    ar, ma, covariance, stride = process.ar, process.ma, process.covariance, process.size
    count, first = process.states, process.first_spare
    for i in range(count):
        first[i] = covariance[i * stride]
    first[count] = each(0.0)
    for i in range(count):
        for j in range(count):
            entry = ma[i] * ma[j] + ar[i] * ar[j] * first[0]
            if i + 1 < count and j + 1 < count:
                entry += covariance[(i + 1) * stride + j + 1]
            covariance[i * stride + j] = entry + ar[i] * first[j + 1] + ar[j] * first[i + 1]


@inlined
def _advance(process: Process, states: Rows, stride: int, spacing: int, count: int) -> None:
    """Multiply each of `count` states by the transition matrix."""
    newest, last = process.first_spare, process.states - 1
    _observations(process, states, stride, process.size, spacing, count, newest)
    for which in range(count):
        state = states + which * spacing
        first = state[0]
        for index in range(process.size - 1, process.states, -1):
            state[index * stride] = state[(index - 1) * stride]
        if process.lost:
            state[process.states * stride] = newest[which]
        for index in range(last):
            state[index * stride] = process.ar[index] * first + state[(index + 1) * stride]
        state[last * stride] = process.ar[last] * first


@step
def _advance_state(process: Process, state: Rows) -> None:
    _advance(process, state, 1, 0, 1)


@step
def _advance_covariance(process: Process, covariance: Rows) -> None:
    size = process.size
    _advance(process, covariance, size, 1, size)
    _advance(process, covariance, 1, size, size)
    for i in range(process.ma_degree + 1):
        for j in range(process.ma_degree + 1):
            covariance[i * size + j] += process.ma[i] * process.ma[j]


@step
def forecast_means(process: Process, means: FloatArray) -> None:
    state = process.forecast_state
    for index in range(process.size):
        state[index] = process.state[index]
    for ahead in range(len(means)):
        means[ahead] = _observation(process, state, process.size)[0]
        _advance_state(process, state)


@step
def forecast_variances(process: Process, variances: FloatArray) -> None:
    covariance = process.spare_matrix
    for index in range(process.size * process.size):
        covariance[index] = process.covariance[index]
    for ahead in range(len(variances)):
        variances[ahead] = _next_variance(process, covariance, process.size)[0]
        _advance_covariance(process, covariance)
