"""The initial states from which the search starts (Hyndman, Koehler, Ord and Snyder, 2.6.1)."""

import math

from parity.arrays import FloatArray, IntArray
from parity.kernels.ets.record import Record, Records
from parity.kernels.ets.tally import EMPTY, add, mean_of
from parity.kernels.jit import inlined, kernel

HEAD = 10  # the level and trend come from this many values, or two periods if that is more
NEARLY_ZERO = 1e-8
SMALLEST_START = 1e-3
LARGEST_GROWTH = 1e10


@kernel
def survey(values: FloatArray, start: IntArray, stop: IntArray, counts: IntArray) -> None:
    """Count each window's values that are present (column 0) and not positive (column 1)."""
    for row in range(len(start)):
        present = not_positive = 0
        for position in range(start[row], stop[row]):
            present += values[position] == values[position]
            not_positive += values[position] <= 0.0
        counts[row, 0], counts[row, 1] = present, not_positive


@kernel
def start_level_and_trend(values: FloatArray, records: Records) -> None:
    """Start the records that have no season."""
    for row in range(len(records)):
        record = records[row]
        if not record.seasonal:
            length = record.stop - record.start
            start_from_head(record, values, record.start, HEAD if length > HEAD else length)


@inlined
def start_from_head(record: Record, values: FloatArray, first: int, count: int) -> None:
    """From the mean of `count` values, or their line. As in R, only the line skips missing ones."""
    intercept, slope, mean, present = fit_line(values, first, count)
    if not record.trended:
        record.level = mean if present == count else math.nan
    elif not record.compounds:
        if abs(intercept + slope) < NEARLY_ZERO:  # a first fitted value of 0 has no relative error
            intercept, slope = intercept * (1 + 1e-3), slope * (1 - 1e-3)
        record.level, record.trend = intercept, slope
    else:
        at_one = intercept + slope
        if abs(at_one) < NEARLY_ZERO:
            at_one = 10 * NEARLY_ZERO
        growth = (intercept + 2 * slope) / at_one
        record.level, record.trend = at_one / growth, growth
        if growth > LARGEST_GROWTH:
            record.trend = LARGEST_GROWTH
        if record.level < NEARLY_ZERO or growth < NEARLY_ZERO:
            level, growth = values[first], values[first + 1] / values[first]
            record.level = SMALLEST_START if level < SMALLEST_START else level
            record.trend = SMALLEST_START if growth < SMALLEST_START else growth


@inlined
def fit_line(values: FloatArray, first: int, count: int) -> tuple[float, float, float, int]:
    """Least squares on the times 1 to `count`: intercept, slope, mean, and the values present."""
    present, times, tally = 0, 0.0, EMPTY
    for time in range(count):
        if values[first + time] == values[first + time]:
            present, times, tally = present + 1, times + time + 1, add(tally, values[first + time])
    if present == 0:
        return math.nan, math.nan, math.nan, present
    middle, mean = times / present, mean_of(tally)
    products = squares = 0.0
    for time in range(count):
        deviation, lead = values[first + time] - mean, time + 1 - middle
        if deviation == deviation:
            products += lead * deviation
            squares += lead * lead
    slope = products / squares if squares else math.nan
    return mean - slope * middle, slope, mean, present
