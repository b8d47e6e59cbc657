"""Estimating every candidate on windows that share a plan, and choosing the best on each."""

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray, offsets_of
from parity.kernels.ets.estimate import estimate
from parity.kernels.ets.record import MAX_PERIOD, Records
from parity.kernels.ets.seasonal_start import FULL_CYCLES, start_seasons
from parity.kernels.ets.start import start_level_and_trend
from parity.models.ets.filtering import deviance, filtered, information
from parity.models.ets.plan import Plan
from parity.stats.interpolation import na_interp

NO_WINNER = -1
NEED_EVERY_VALUE = ("sigma", "mae")  # the criteria that R leaves undefined over a gap


@np.errstate(all="ignore")
def search(
    values: FloatArray, plan: Plan, start: IntArray, stop: IntArray, gapped: BoolArray
) -> tuple[Records, IntArray]:
    """Each window's best record, and which of the plan's candidates that is."""
    settings, candidates = plan.settings, plan.candidates
    grid = candidates[None].repeat(len(start), axis=0)
    grid["start"], grid["stop"] = start[:, None], stop[:, None]
    records, lengths, period = grid.reshape(-1), stop - start, int(candidates["period"].max())
    start_level_and_trend(values, records)
    if period > 1:
        _start_seasons(values, grid, start, stop, period, bool(gapped.any()))

    # Alike models of alike length share a pack best, and the longest searches should start first.
    by_cost = (-candidates["dimension"]).argsort(kind="stable")
    order = (by_cost[:, None] + len(candidates) * (-lengths).argsort(kind="stable")).reshape(-1)
    estimate(values, records, order, settings.nmse, settings.lowest_weight)

    deviances = deviance(filtered(values, records)).reshape(grid.shape)
    scores = information(settings.ic, deviances, candidates["dimension"], lengths[:, None])
    scores[np.isnan(scores) | (candidates["dimension"] >= lengths[:, None] - 1)] = np.inf
    if settings.opt_crit in NEED_EVERY_VALUE:
        scores[gapped] = np.inf
    winners = scores.argmin(axis=1)
    places = np.arange(0, len(records), len(candidates)) + winners
    winners[scores.take(places) == np.inf] = NO_WINNER
    return records.take(places), winners


def _start_seasons(
    values: FloatArray, grid: Records, start: IntArray, stop: IntArray, period: int, has_gaps: bool
) -> None:
    lengths = stop - start
    if has_gaps:
        windows = map(slice, start, stop)
        values = np.concatenate([na_interp(values[window], period) for window in windows])
        start = offsets_of(lengths)[:-1]
    lines = np.zeros((len(start), 2))
    for row in (lengths < FULL_CYCLES * period).nonzero()[0]:
        lines[row] = _line_beside_wave(values[start[row] : start[row] + lengths[row]], period)
    start_seasons(values, start, grid, lines, np.empty((3, 2 * MAX_PERIOD)))


def _line_beside_wave(values: FloatArray, period: int) -> FloatArray:
    """The intercept and slope of a regression on time and one pair of Fourier terms."""
    times = np.arange(1.0, len(values) + 1)
    angles = 2 * np.pi * (times % period) / period
    columns = [np.ones(len(values)), times, np.cos(angles), np.sin(angles)]
    design = np.column_stack(columns if period > 2 else columns[:3])
    line: FloatArray = np.linalg.lstsq(design, values - values[0])[0][:2]
    line[0] += values[0]
    return line
