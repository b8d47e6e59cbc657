"""Finding each series' calendar from its own labels, and the gaps in it."""

from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, IntArray, concatenated_ranges, offsets_of
from parity.data.axis import Axis
from parity.data.calendars import Calendars
from parity.data.limits import MAX_ROWS, within_limit
from parity.data.scales import LAST_DAY, SHORTEST_MONTH, Months, MonthScale, Scale, candidate_scales

_UNFIT = np.iinfo(np.int64).max  # the labels do not lie on the scale
IRREGULAR = _UNFIT - 1  # they do, but at no steady step
# With fewer steps than this at the shortest spacing, that spacing is a stray date, not a calendar.
_LEAST_SHARE_OF_STEPS = 0.1


class Spacing(NamedTuple):
    calendars: Calendars
    missing: IntArray  # for each series, the labels that its calendar lacks, or IRREGULAR


def find_spacing(axis: Axis, counts: IntArray, offsets: IntArray) -> Spacing:
    """For each series of rising labels, the calendar that leaves the fewest of them missing."""
    starts, lengths = offsets[:-1], np.diff(offsets)
    first, second = counts[starts], counts[starts + (lengths > 1)]
    missing = np.full(len(lengths), _UNFIT)
    which, steps = np.zeros_like(missing), np.ones_like(missing)
    scales = candidate_scales(axis, np.concatenate([first, second]))
    for number, scale in enumerate(scales):
        series = np.flatnonzero((missing > 0) & _may_start(scale, axis, first, second))
        if len(series) == 0:
            continue
        whole = len(series) == len(lengths)
        rows = counts if whole else counts[concatenated_ranges(starts[series], lengths[series])]
        found_steps, found_missing = _measure(scale, axis, rows, lengths[series])
        better = found_missing < missing[series]
        series = series[better]
        which[series], steps[series] = number, found_steps[better]
        missing[series] = found_missing[better]
        if not missing.any():
            break
    used, which = np.unique(which, return_inverse=True)
    return Spacing(Calendars(axis, tuple(scales[number] for number in used), which, steps), missing)


def _may_start(scale: Scale, axis: Axis, first: IntArray, second: IntArray) -> BoolArray:
    """A look at two labels a series, which spares most scales a pass over all of them."""
    if not isinstance(scale, MonthScale):
        return np.ones(len(first), dtype=bool)
    possible = second - first >= SHORTEST_MONTH * axis.per_day
    if scale in (Months(1), Months(LAST_DAY)):  # a lone date is a month only at its start or end
        possible |= first == second
    if possible.any():
        possible &= scale.holds(axis, second, scale.ticks(axis, second), first)
    return possible


def _measure(
    scale: Scale, axis: Axis, counts: IntArray, lengths: IntArray
) -> tuple[IntArray, IntArray]:
    """Each series' step on this scale, and the labels missing at that step."""
    stops = np.cumsum(lengths)
    starts, moves = stops - lengths, lengths - 1
    ticks = scale.ticks(axis, counts)
    holds = scale.holds(axis, counts, ticks, counts[starts].repeat(lengths))
    strides = np.empty_like(ticks)
    np.subtract(ticks[1:], ticks[:-1], out=strides[:-1])
    strides[stops - 1] = _UNFIT
    shortest = np.minimum.reduceat(strides, starts)
    fits = np.logical_and.reduceat(holds, starts) & (shortest > 0)
    steps = np.where(fits & (moves > 0), shortest, 1)
    extent = ticks[stops - 1] - ticks[starts]
    missing = extent // steps - moves
    if (fits & (extent != steps * moves)).any():
        strides[stops - 1] = 0
        row_steps = steps.repeat(lengths)
        steady = np.logical_and.reduceat(strides % row_steps == 0, starts)
        steady &= np.add.reduceat(strides == row_steps, starts) >= _LEAST_SHARE_OF_STEPS * moves
        average = np.rint(extent / np.maximum(moves, 1)).astype(np.int64)
        steps, missing = np.where(steady, steps, average), np.where(steady, missing, IRREGULAR)
    return steps, np.where(fits, missing, _UNFIT)


def filled(
    spacing: Spacing, counts: IntArray, offsets: IntArray
) -> tuple[IntArray, IntArray, IntArray]:
    """The labels and offsets with every gap filled, and where each old row now stands."""
    calendars, lengths = spacing.calendars, np.diff(offsets)
    total = len(counts) + int(spacing.missing.sum(dtype=np.float64))
    within_limit("Rows after filling the gaps", total, MAX_ROWS, "Look for a mistyped date.")
    new_lengths = lengths + spacing.missing
    new_offsets = offsets_of(new_lengths)
    new_counts, places = np.empty(total, dtype=np.int64), np.empty_like(counts)
    for scale, series in calendars.groups():
        old, new = lengths[series], new_lengths[series]
        first, steps, starts = counts[offsets[series]], calendars.steps[series], new_offsets[series]
        first_ticks = scale.ticks(calendars.axis, first)
        rows = concatenated_ranges(starts, new)
        ticks = first_ticks.repeat(new) + (rows - starts.repeat(new)) * steps.repeat(new)
        new_counts[rows] = scale.counts(calendars.axis, ticks, first.repeat(new))
        rows = concatenated_ranges(offsets[series], old)
        elapsed = scale.ticks(calendars.axis, counts[rows]) - first_ticks.repeat(old)
        places[rows] = starts.repeat(old) + elapsed // steps.repeat(old)
    new_counts[places] = counts
    return new_counts, new_offsets, places
