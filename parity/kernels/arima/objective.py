"""The function that estimation minimises, at four points a call."""

from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.arima.kalman import IGNORED_VARIANCE, deviance, no_totals, reset, run
from parity.kernels.arima.lanes import ALL_LANES, Lanes, each
from parity.kernels.arima.layout import Process
from parity.kernels.arima.likelihood import conditional_squares, exact_totals
from parity.kernels.arima.polynomials import constrain, multiply_out
from parity.kernels.arima.stationary import fill_first_column
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import exceeds

CONDITIONAL, EXACT, EXACT_TRANSFORMED = 0, 1, 2


class Sample(NamedTuple):
    """The series and its regressors, a row each, and what the objective needs to know of them."""

    data: FloatArray
    complete: bool
    literal: bool  # every operation of the likelihood is R's, and so is its rounding noise
    conditioned: int  # observations that the conditional sum of squares takes as given
    ar_lags: IntArray
    ma_lags: IntArray


@step
def sample_of(process: Process, data: FloatArray, n_cond: int, literal: bool) -> Sample:
    p, _, q, _, _, _, period = process.orders
    complete = True
    for row in range(len(data)):
        for time in range(process.length):
            complete &= data[row, time] == data[row, time]
    # In R a missing value spoils a residual even through a coefficient that is always zero.
    ar_lags = _lags(process.ar_degree, p if complete else period, period)
    ma_lags = _lags(process.ma_degree, q if complete else period, period)
    conditioned = process.lost + max(n_cond, process.ar_degree)
    return Sample(data, complete, literal, conditioned, ar_lags, ma_lags)


@step
def _lags(degree: int, plain_order: int, period: int) -> IntArray:
    """The lags at which a seasonal product has a term."""
    lags, count = np.empty(degree, np.int64), 0
    for lag in range(1, degree + 1):
        if lag % period <= plain_order:
            lags[count] = lag
            count += 1
    return lags[:count]


@step
def subtract_regression(process: Process, data: FloatArray) -> None:
    p, _, q, P, _, Q, _ = process.orders
    for time in range(process.length):
        process.series[time] = each(data[0, time])
    for row in range(1, len(data)):
        coefficient = process.coefficients[p + q + P + Q + row - 1]
        for time in range(process.length):
            process.series[time] -= coefficient * data[row, time]


@step
def difference(process: Process) -> None:
    _, d, _, _, D, _, period = process.orders
    for factor in range(d + D):
        lag = 1 if factor < d else period
        for time in range(process.length - 1, lag - 1, -1):
            process.series[time] -= process.series[time - lag]


@step
def constrain_ar(process: Process) -> None:
    p, _, q, P, _, _, _ = process.orders
    constrain(process.coefficients, p)
    constrain(process.coefficients + (p + q), P)


@step
def evaluate(process: Process, sample: Sample, kind: int) -> Lanes:
    """The objective at `coefficients`, which a transform overwrites."""
    if kind == EXACT_TRANSFORMED:
        constrain_ar(process)
    multiply_out(process)
    subtract_regression(process, sample.data)
    if kind == CONDITIONAL:
        difference(process)
        totals = conditional_squares(process, sample.conditioned, sample.ar_lags, sample.ma_lags)
    elif sample.complete and not sample.literal and _counts_every_difference(process):
        difference(process)
        totals = exact_totals(process)
    else:
        reset(process)
        totals = run(process, 0, process.length, no_totals(), sample.literal)
    return deviance(totals)


@inlined
def _counts_every_difference(process: Process) -> bool:
    """Also fills `column`. Near a unit root, R leaves further observations out."""
    stationary = fill_first_column(process)
    return stationary and exceeds(IGNORED_VARIANCE, process.column[0]) == ALL_LANES
