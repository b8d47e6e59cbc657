"""The covariance of an ARMA state before any observation.

The autocovariances come from Tunnicliffe Wilson's (1979) recursion, whose cost is quadratic in the
order. The state's first entry is the observation, as in Gardner, Harvey and Phillips (1980).
"""

from parity.kernels.arima.lanes import ALL_LANES, Rows, each
from parity.kernels.arima.layout import Process
from parity.kernels.arima.polynomials import divide_by_ar, fold, raise_order
from parity.kernels.jit import step
from parity.kernels.vectors import exceeds


@step
def fill_first_column(process: Process) -> bool:
    """Put the covariance's first column in `column`, and say whether all lanes are stationary."""
    p, q, ar, ma, column = (
        process.ar_degree,
        process.ma_degree,
        process.ar,
        process.ma,
        process.column,
    )
    weights, autocovariances = process.first_spare, process.second_spare
    divide_by_ar(process, ma, weights, q + 1)
    for lag in range(process.size + 2):
        total = each(0.0)
        for index in range(lag, q + 1):
            total += ma[index] * weights[index - lag]
        column[lag] = total
        autocovariances[lag] = total
    stationary = _solve_autocovariances(ar, p, autocovariances, process.third_spare)
    for lag in range(p):
        total = column[lag]
        for index in range(lag, p):
            total += ar[index] * autocovariances[index + 1 - lag]
        column[lag] = total
    return stationary


@step
def _solve_autocovariances(ar: Rows, degree: int, values: Rows, partials: Rows) -> bool:
    """`values` holds the right sides of the Yule-Walker equations, and then their solution."""
    for index in range(degree):
        partials[index] = ar[index]
    stationary = True
    for order in range(degree, 0, -1):
        partial, last = partials[order - 1], values[order]
        stationary &= exceeds(1.0, partial * partial) == ALL_LANES
        scale = 1.0 / (1.0 - partial * partial)
        fold(partials, order - 1, partial, scale)
        fold(values, order + 1, partial, scale)
        values[order] = last
    for order in range(1, degree + 1):
        raise_order(partials, order - 1)
        total = values[order]
        for lag in range(order, 0, -1):
            total += partials[lag - 1] * values[order - lag]
        values[order] = total
    return stationary


@step
def fill_covariance(process: Process) -> None:
    """Extend `column` to the ARMA part of `covariance`, which one step must leave unchanged."""
    ar, ma, column, covariance = process.ar, process.ma, process.column, process.covariance
    size, last = process.size, process.states - 1
    for i in range(last, -1, -1):
        for j in range(last, i - 1, -1):
            entry = ma[i] * ma[j] + ar[i] * (ar[j] * column[0] + column[j + 1])
            entry += ar[j] * column[i + 1]
            if j < last:
                entry += covariance[(i + 1) * size + j + 1]
            covariance[i * size + j] = entry
            covariance[j * size + i] = entry
