"""The covariances of an ARMA state with its next observation, before any has been seen.

The autocovariances come from Tunnicliffe Wilson's (1979) recursion, whose cost is quadratic in the
order. The state's first entry is the observation.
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
