"""The sizes of a model, and the memory in which the kernels work on it."""

from typing import NamedTuple

from parity.arrays import FloatArray
from parity.kernels.arima.lanes import Rows, each, memory_for, rows_in
from parity.kernels.jit import step

_VECTORS = 14


class Orders(NamedTuple):
    """ARIMA(p,d,q)(P,D,Q)[period]. Coefficients run: ar, ma, sar, sma, then the regression's."""

    p: int
    d: int
    q: int
    P: int
    D: int
    Q: int
    period: int


class Process(NamedTuple):
    """A model multiplied out, with its series. Vectors are zero past their last entry."""

    orders: Orders
    length: int
    ar_degree: int
    ma_degree: int
    states: int  # of the ARMA part
    lost: int  # observations that differencing uses up
    size: int  # states + lost: the whole state, and the row length of the matrices

    points: Rows  # where the optimiser wants the objective
    coefficients: Rows
    ar: Rows  # from lag 1
    worst_ar: Rows  # see noise.py
    ma: Rows  # from lag 0, where it is 1
    undifference: Rows  # the weights of the past values in the next, from lag 1
    state: Rows
    forecast_state: Rows
    column: Rows  # the covariances of the state with the next observation
    change: Rows  # the state's covariance falls by its outer product, over the next variance
    errors: Rows
    first_spare: Rows
    second_spare: Rows
    third_spare: Rows
    covariance: Rows
    spare_matrix: Rows
    series: Rows  # less the regression
    residuals: Rows


def memory_of(orders: Orders, data: FloatArray) -> FloatArray:
    """What `lay_out` needs. `data` holds the series, then a row for each regressor."""
    p, d, q, P, D, Q, period = orders
    size = max(p + P * period, q + Q * period + 1) + d + D * period
    vector = size + 1 + p + q + P + Q + len(data)
    return memory_for(_VECTORS * vector + 2 * size * (size + 1) + 2 * data.shape[1])


@step
def lay_out(orders: Orders, data: FloatArray, memory: FloatArray) -> Process:
    p, d, q, P, D, Q, period = orders
    ar_degree, ma_degree = p + P * period, q + Q * period
    states, lost = max(ar_degree, ma_degree + 1), d + D * period
    size, length = states + lost, data.shape[1]
    vector = size + 1 + p + q + P + Q + len(data)
    rows = rows_in(memory)
    for index in range(_VECTORS * vector):
        rows[index] = each(0.0)
    matrices = rows + _VECTORS * vector
    series = matrices + 2 * size * (size + 1)
    process = Process(
        orders,
        length,
        ar_degree,
        ma_degree,
        states,
        lost,
        size,
        rows,
        rows + vector,
        rows + 2 * vector,
        rows + 3 * vector,
        rows + 4 * vector,
        rows + 5 * vector,
        rows + 6 * vector,
        rows + 7 * vector,
        rows + 8 * vector,
        rows + 9 * vector,
        rows + 10 * vector,
        rows + 11 * vector,
        rows + 12 * vector,
        rows + 13 * vector,
        matrices,
        matrices + size * (size + 1),
        series,
        series + length,
    )
    _multiply_differences(process.undifference, d, D, period)
    return process


@step
def _multiply_differences(weights: Rows, d: int, D: int, period: int) -> None:
    degree = 0
    for factor in range(d + D):
        lag = 1 if factor < d else period
        for index in range(degree - 1, -1, -1):
            weights[index + lag] -= weights[index]
        weights[lag - 1] += 1.0
        degree += lag
