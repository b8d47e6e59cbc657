"""Statistics of many windows of one array. Missing values are passed over.

A window that merely extends the one before it continues that one's sums. The additions and their
order are the same either way: an expanding backtest takes linear time, and batching changes no bit.
"""

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.jit import inlined, kernel


@inlined
def _extends(start: IntArray, stop: IntArray, window: int) -> bool:
    previous = window - 1
    return bool(window > 0 and start[window] == start[previous] and stop[window] >= stop[previous])


@inlined
def _latest_observed(values: FloatArray, first: int, position: int, lag: int) -> int:
    """The latest of `position`, `position - lag`, ... with a value, or -1 if none from `first`."""
    while position >= first and np.isnan(values[position]):
        position -= lag
    return position if position >= first else -1


@kernel
def latest_observed(
    values: FloatArray, first: IntArray, position: IntArray, lag: IntArray, found: IntArray
) -> None:
    """A search ends where the one before it began, so a long run of missing values is read once."""
    for row in range(len(position)):
        before = max(row - 1, 0)
        ahead = position[row] - position[before]
        alike = row > 0 and first[row] == first[before] and lag[row] == lag[before]
        resumes = alike and ahead >= 0 and ahead % lag[row] == 0
        floor = max(position[before] + 1, first[row]) if resumes else first[row]
        latest = _latest_observed(values, floor, position[row], lag[row])
        found[row] = found[before] if resumes and latest < 0 else latest


@kernel
def change_moments(
    values: FloatArray, start: IntArray, stop: IntArray, lag: IntArray, moments: FloatArray
) -> None:
    """Of the changes since the value last observed a whole number of lags before.

    The rows are their count, mean and centred sum of squares, then the rise from the first value
    to the last, which at lag 1 is their sum with a single rounding.
    """
    count = mean = squares = first = rise = 0.0
    reached = 0
    for window in range(len(start)):
        if not _extends(start, stop, window):
            count = mean = squares = first = rise = 0.0
            reached = start[window]
        for position in range(reached, stop[window]):
            if np.isnan(values[position]):
                continue
            source = _latest_observed(values, start[window], position - lag[window], lag[window])
            if source >= 0:
                first = first if count else values[source]
                change, rise = values[position] - values[source], values[position] - first
                count += 1
                surprise = change - mean
                mean += surprise / count
                squares += surprise * (change - mean)
        reached = stop[window]
        moments[0, window], moments[1, window] = count, mean
        moments[2, window], moments[3, window] = squares, rise


@kernel
def line_moments(values: FloatArray, start: IntArray, stop: IntArray, moments: FloatArray) -> None:
    """What a mean and a least-squares line on the times 1, 2, ... need, by Welford's updates.

    The rows are the count, the mean time, the mean value, the centred sums time x time,
    time x value and value x value, and the line's squared error.
    """
    count = time_mean = mean = time_squares = products = squares = line_error = 0.0
    reached = 0
    for window in range(len(start)):
        if not _extends(start, stop, window):
            count = time_mean = mean = time_squares = products = squares = line_error = 0.0
            reached = start[window]
        for position in range(reached, stop[window]):
            value = values[position]
            if np.isnan(value):
                continue
            time_gap, gap = position - start[window] + 1 - time_mean, value - mean
            if count >= 2:
                # Recursive residuals: subtracting two sums would lose a close fit's error.
                miss = gap - products / time_squares * time_gap
                line_error += miss * miss / (1 + 1 / count + time_gap * time_gap / time_squares)
            count += 1
            weight = (count - 1) / count
            time_mean += time_gap / count
            mean += gap / count
            time_squares += weight * time_gap * time_gap
            products += weight * time_gap * gap
            squares += weight * gap * gap
        reached = stop[window]
        moments[0, window], moments[1, window], moments[2, window] = count, time_mean, mean
        moments[3, window], moments[4, window] = time_squares, products
        moments[5, window], moments[6, window] = squares, line_error


@kernel
def scales_and_ranges(
    values: FloatArray, start: IntArray, stop: IntArray, lag: IntArray, result: FloatArray
) -> None:
    """The mean absolute and mean squared change at `lag`, then the least and greatest value."""
    count = absolute = squared = 0.0
    least, greatest = np.inf, -np.inf
    reached = 0
    for window in range(len(start)):
        if not _extends(start, stop, window):
            count = absolute = squared = 0.0
            least, greatest = np.inf, -np.inf
            reached = start[window]
        for position in range(reached, stop[window]):
            value = values[position]
            least = value if value < least else least
            greatest = value if value > greatest else greatest
            if position - lag[window] >= start[window]:
                change = value - values[position - lag[window]]
                if not np.isnan(change):
                    count += 1
                    absolute += abs(change)
                    squared += change * change
        reached = stop[window]
        result[0, window] = absolute / count if count else np.nan
        result[1, window] = squared / count if count else np.nan
        result[2, window], result[3, window] = least, greatest
