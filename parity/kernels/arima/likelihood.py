"""The sums of squares that the optimiser asks for, at a cost linear in the order.

Both read the differenced series, whose first `lost` values are differenced against zeros.

The exact likelihood equals the Kalman filter's, R's finite prior variance included. That prior
only adds to the covariance of the first `lost` differences, and a stationary series is as likely
backwards as forwards. So Chandrasekhar's recursions (Morf, Sidhu and Kailath 1974; Mélard 1984) run
from the end, where nothing disturbs them, and those first differences come last, as one block. The
observations that R leaves out are then taken away again.
"""

import math

from parity.arrays import IntArray
from parity.kernels.arima.kalman import IGNORED_VARIANCE, PRIOR_VARIANCE, Totals
from parity.kernels.arima.lanes import ALL_LANES, Lanes, each, log
from parity.kernels.arima.layout import Process
from parity.kernels.arima.polynomials import divide_by_ar
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import exceeds, where

SETTLED = 1e-18  # a squared change of this size no longer moves a variance, which is at least 1
STEPS_BETWEEN_CHECKS = 8
STEPS_BETWEEN_LOGARITHMS = 64  # so many variances below IGNORED_VARIANCE cannot overflow


@step
def conditional_squares(
    process: Process, first: int, ar_lags: IntArray, ma_lags: IntArray
) -> Totals:
    """Fill `residuals`, taking those before `first` as zero."""
    series, residuals, ar, ma = process.series, process.residuals, process.ar, process.ma
    zero, one = each(0.0), each(1.0)
    squares, used = each(0.0), each(0.0)
    for time in range(min(first, process.length)):
        residuals[time] = zero
    for time in range(first, process.length):
        error = series[time]
        for index in range(len(ar_lags)):
            error -= ar[ar_lags[index] - 1] * series[time - ar_lags[index]]
        for index in range(len(ma_lags)):
            if ma_lags[index] <= time:
                error -= ma[ma_lags[index]] * residuals[time - ma_lags[index]]
        residuals[time] = error
        square = error * error
        is_number = exceeds(square, -1.0)
        squares += where(is_number, square, zero)
        used += where(is_number, one, zero)
    return Totals(squares, zero, used)


@step
def exact_totals(process: Process) -> Totals:
    """For a series with no gaps, after `fill_first_column` has found it safe."""
    for index in range(process.size + 1):
        process.state[index] = each(0.0)
        process.change[index] = process.column[index + 1] + process.ar[index] * process.column[0]
    left_out = _first_block(process, False)
    later = _run_backwards(process)
    first = _first_block(process, True)
    return Totals(
        later.squares + (first.squares - left_out.squares),
        later.log_variances + (first.log_variances - left_out.log_variances),
        later.used + (first.used - left_out.used),
    )


@step
def _run_backwards(process: Process) -> Totals:
    state, change, ar, gain = process.state, process.change, process.ar, process.column + 1
    degree = max(process.ar_degree, process.ma_degree)
    variance = process.column[0]
    squares, log_variances, product = each(0.0), each(0.0), each(1.0)
    count, taken = process.length - process.lost, 0
    while taken < count and (taken % STEPS_BETWEEN_CHECKS or not _has_settled(process, degree)):
        value, precision = process.series[process.length - 1 - taken], 1.0 / variance
        error, fall = value - state[0], change[0]
        weighted, reflection = error * precision, fall * precision
        squares += error * weighted
        product *= variance
        variance = variance - fall * reflection
        for i in range(degree):
            old_gain, shifted = gain[i], change[i + 1]
            state[i] = state[i + 1] + ar[i] * value + old_gain * weighted
            gain[i] = old_gain - reflection * shifted
            change[i] = shifted - reflection * old_gain
        taken += 1
        if taken % STEPS_BETWEEN_LOGARITHMS == 0:
            log_variances += log(product)
            product = each(1.0)
    process.column[0] = variance
    log_variances += log(product)
    if taken < count:
        squares += _run_settled(process, count - taken, degree)
        log_variances += (count - taken) * log(variance)
    return Totals(squares, log_variances, each(count))


@inlined
def _has_settled(process: Process, degree: int) -> bool:
    total = each(0.0)
    for index in range(degree):
        total += process.change[index] * process.change[index]
    return exceeds(SETTLED, total) == ALL_LANES


@inlined
def _run_settled(process: Process, count: int, degree: int) -> Lanes:
    state, ar, gain = process.state, process.ar, process.column + 1
    precision, squares = 1.0 / process.column[0], each(0.0)
    for time in range(process.lost + count - 1, process.lost - 1, -1):
        value = process.series[time]
        error = value - state[0]
        weighted = error * precision
        squares += error * weighted
        for i in range(degree):
            state[i] = state[i + 1] + ar[i] * value + gain[i] * weighted
    return squares


@step
def _first_block(process: Process, backwards: bool) -> Totals:
    """The first `lost` values, given the state. Forwards, only those that R leaves out count."""
    lost, block, errors = process.lost, process.spare_matrix, process.errors
    zero, one = each(0.0), each(1.0)
    if lost == 0:
        return Totals(zero, zero, zero)
    divide_by_ar(process, process.state, errors, lost)
    for i in range(lost):
        errors[i] = process.series[lost - 1 - i if backwards else i] - errors[i]
    _fill_block(process, backwards)
    least = 0.0 if backwards else IGNORED_VARIANCE
    squares, product, used = each(0.0), each(1.0), each(0.0)
    for pivot in range(lost):
        row = block + pivot * lost
        variance, precision = row[pivot], 1.0 / row[pivot]
        passed_over = exceeds(least, variance)
        squares += where(passed_over, zero, errors[pivot] * errors[pivot] * precision)
        product *= where(passed_over, one, variance * (1 / PRIOR_VARIANCE))
        used += where(passed_over, zero, one)
        for i in range(pivot + 1, lost):
            share, target = row[i] * precision, block + i * lost
            errors[i] -= share * errors[pivot]
            for j in range(i, lost):
                target[j] -= share * row[j]
    return Totals(squares, log(product) + used * math.log(PRIOR_VARIANCE), used)


@inlined
def _fill_block(process: Process, backwards: bool) -> None:
    """The upper triangle of the covariance of the next `lost` values, with the prior's part."""
    lost, block, weights = process.lost, process.spare_matrix, process.undifference
    with_next, changes = process.first_spare, process.second_spare
    divide_by_ar(process, process.column, with_next, lost)
    divide_by_ar(process, process.change, changes, lost)
    precision = 1.0 / with_next[0]
    for gap in range(lost):
        entry = with_next[gap]
        for i in range(lost - gap):
            block[i * lost + i + gap] = entry
            growth = with_next[i + 1] * with_next[i + gap + 1] - changes[i] * changes[i + gap]
            entry = entry + growth * precision
        prior = each(0.0)
        for i in range(lost - gap - 1, -1, -1):
            prior += weights[i] * weights[i + gap]
            row = lost - 1 - i - gap if backwards else i
            block[row * lost + row + gap] += PRIOR_VARIANCE * prior
