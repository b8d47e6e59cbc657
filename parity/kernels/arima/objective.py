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
from parity.kernels.jit import step
from parity.kernels.vectors import exceeds

CONDITIONAL, EXACT, EXACT_TRANSFORMED = 0, 1, 2


class Sample(NamedTuple):
    """The series and its regressors, a row each, and what the objective needs to know of them."""

    levels: FloatArray
    differences: FloatArray
    complete: bool
    conditioned: int  # observations that the conditional sum of squares takes as given
    ar_lags: IntArray
    ma_lags: IntArray


@step
def sample_of(process: Process, data: FloatArray, n_cond: int) -> Sample:
    p, d, q, _, D, _, period = process.orders
    differences, complete = np.empty(data.shape), True
    for row in range(len(data)):
        for time in range(process.length):
            differences[row, time] = data[row, time]
            complete &= data[row, time] == data[row, time]
        for factor in range(d + D):
            lag = 1 if factor < d else period
            for time in range(process.length - 1, lag - 1, -1):
                differences[row, time] -= differences[row, time - lag]
    # In R a missing value spoils a residual even through a coefficient that is always zero.
    ar_lags = _lags(process.ar_degree, p if complete else period, period)
    ma_lags = _lags(process.ma_degree, q if complete else period, period)
    conditioned = process.lost + max(n_cond, process.ar_degree)
    return Sample(data, differences, complete, conditioned, ar_lags, ma_lags)


@step
def _lags(degree: int, plain_order: int, period: int) -> IntArray:
    """The lags at which a seasonal product has a term, longest first."""
    lags, count = np.empty(degree, np.int64), 0
    for lag in range(degree, 0, -1):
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
    if kind == CONDITIONAL:
        subtract_regression(process, sample.differences)
        totals = conditional_squares(process, sample.conditioned, sample.ar_lags, sample.ma_lags)
    elif (
        fill_first_column(process)
        and sample.complete
        and exceeds(IGNORED_VARIANCE, process.column[0]) == ALL_LANES
    ):
        subtract_regression(process, sample.differences)
        totals = exact_totals(process)
    else:
        subtract_regression(process, sample.levels)
        reset(process)
        totals = run(process, 0, process.length, no_totals())
    return deviance(totals)
