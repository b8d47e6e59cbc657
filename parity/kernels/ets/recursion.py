"""The ETS recursion. One step serves estimation, filtering and simulation."""

import math

from parity.arrays import BoolArray, FloatArray
from parity.kernels.ets.lanes import Lanes, if_number, if_positive
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Record, Records
from parity.kernels.jit import inlined, kernel

Triple = tuple[Lanes, Lanes, Lanes]
Weights = tuple[Lanes, Lanes, Lanes, Lanes]

FITTED, LEVEL, TREND, SEASON = range(4)  # the columns of a path


@inlined
def carry(
    level: Lanes, trend: Lanes, reach: Lanes, compounds: Lanes, any_compound: bool | None
) -> tuple[Lanes, Lanes]:
    """The trend over `reach` steps, and the level that it leads to. Negative growth gives NaN."""
    carried = reach * trend
    base = level + carried
    if any_compound is not None and any_compound:
        growth = if_positive(0.0 - trend, math.nan, trend) ** if_positive(compounds, reach, 1.0)
        carried = if_positive(compounds, growth, carried)
        base = if_positive(compounds, level * growth, base)
    return carried, base


@inlined
def with_season(base: Lanes, season: Lanes, scales: Lanes) -> Lanes:
    return if_positive(scales, base * season, base + season)


@inlined
def advance(
    actual: Lanes,
    state: Triple,
    weights: Weights,
    form: tuple[Lanes, Lanes],
    any_ratio: bool,
    any_compound: bool | None,
) -> tuple[Lanes, Lanes, Lanes, Triple]:
    """The fitted value, its error, its relative error, and the next (level, trend, season).

    `form` is (compounds, scales); the error's type does not matter to the state. A missing value
    has no error. The two flags only spare work: without `any_ratio` no lane scales and the relative
    error is not computed, and with `any_compound=None` that case is not even compiled.
    """
    level, trend, season = state
    alpha, beta, gamma, phi = weights
    compounds, scales = form
    carried, base = carry(level, trend, phi, compounds, any_compound)
    fitted, adjusted = base + season, actual - season
    if any_ratio:
        fitted = with_season(base, season, scales)
        adjusted = if_positive(scales, actual / season, adjusted)
    # Not adjusted - base: this way the next step waits for one operation less.
    surprise = for_trend = if_number(actual, (adjusted - level) - carried, 0.0)
    if any_compound is not None and any_compound:
        surprise = if_positive(compounds, if_number(actual, adjusted - base, 0.0), surprise)
        for_trend = if_positive(compounds, surprise / level, surprise)
    error = relative = for_season = surprise
    if any_ratio:
        error = if_positive(scales, surprise * season, surprise)
        relative = surprise / if_positive(scales, base, fitted)
        for_season = if_positive(scales, relative * season, surprise)
    following = (base + alpha * surprise, carried + beta * for_trend, season + gamma * for_season)
    return fitted, error, relative, following


@inlined
def observe(record: Record, actual: float) -> tuple[float, float]:
    """Move one record past one value. Returns the fitted value and the innovation."""
    slot, given = record.seen % record.period, record.weights
    fitted, error, relative, following = advance(
        actual,
        (record.level, record.trend, record.seasons[slot]),
        (given[ALPHA], given[BETA], given[GAMMA], given[PHI]),
        (record.compounds, record.scales),
        record.relative + record.scales > 0.0,
        record.compounds > 0.0,
    )
    record.level, record.trend, record.seasons[slot] = following
    record.seen += 1
    return fitted, relative if record.relative else error


@kernel
def run_to_stop(values: FloatArray, records: Records, resumes: BoolArray, path: FloatArray) -> None:
    """Move each record to its stop. One that `resumes` takes over from the record before it.

    If `path` has rows, row t receives value t's fitted value and the state after it.
    """
    for row in range(len(records)):
        record = records[row]
        stop = record.stop
        if resumes[row]:
            records[row] = records[row - 1]
            record.stop = stop
        for time in range(record.seen, stop - record.start):
            fitted, innovation = observe(record, values[record.start + time])
            record.squares += innovation * innovation
            if record.relative:
                record.log_fitted += math.log(abs(fitted)) if fitted else -math.inf
            if len(path):
                path[time, FITTED] = fitted
                path[time, LEVEL] = record.level
                path[time, TREND] = record.trend
                path[time, SEASON] = record.seasons[time % record.period]
