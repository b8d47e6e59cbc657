"""Residuals and forecasts from known coefficients."""

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.arima.kalman import (
    deviance,
    forecast_means,
    forecast_variances,
    no_totals,
    reset,
    run,
)
from parity.kernels.arima.lanes import each
from parity.kernels.arima.layout import Orders, lay_out
from parity.kernels.arima.likelihood import conditional_squares
from parity.kernels.arima.objective import difference, sample_of, subtract_regression
from parity.kernels.arima.polynomials import multiply_out
from parity.kernels.jit import kernel

FILTERED = -1


@kernel
def predict(
    orders: Orders,
    coefficients: FloatArray,
    data: FloatArray,
    n_cond: int,
    stops: IntArray,
    means: FloatArray,
    variances: FloatArray,
    memory: FloatArray,
) -> tuple[FloatArray, float, float]:
    """Forecast the regression's errors from each of the ascending `stops`, in one pass.

    Returns the residuals up to the last stop, the objective, and the sum of squares that counts.
    All three are the conditional ones unless `n_cond` is FILTERED.
    """
    process = lay_out(orders, data, memory)
    for index in range(len(coefficients)):
        process.coefficients[index] = each(coefficients[index])
    multiply_out(process)
    subtract_regression(process, data)
    reset(process)
    totals, time = no_totals(), 0
    for origin in range(len(stops)):
        totals, time = run(process, time, stops[origin], totals, False), stops[origin]
        forecast_means(process, means[origin])
        forecast_variances(process, variances[origin])
    if n_cond != FILTERED:
        sample = sample_of(process, data, n_cond, False)
        difference(process)
        totals = conditional_squares(process, sample.conditioned, sample.ar_lags, sample.ma_lags)
    residuals = np.empty(time)
    for index in range(time):
        residuals[index] = process.residuals[index][0]
    return residuals, deviance(totals)[0], totals.squares[0]
