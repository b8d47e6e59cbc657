"""Saying where a series first leaves its calendar."""

from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, IntArray
from parity.data.axis import Axis
from parity.data.labels import label_text
from parity.data.scales import COUNTS, Scale, candidate_scales, name_and_period
from parity.errors import InputError

_FILL = 'gaps="fill" (--gaps fill) to insert missing values'
_IGNORE = 'gaps="ignore" (--gaps ignore) to treat the rows as consecutive'


class _Reading(NamedTuple):
    """A series on one scale. `strides` is 0 between two labels that are not both on it."""

    scale: Scale
    ticks: IntArray
    strides: IntArray
    step: int

    @property
    def steady(self) -> BoolArray:
        return np.equal(self.strides, self.step)


def spacing_error(name: str, axis: Axis, counts: IntArray, irregular: bool) -> InputError:
    """The first gap or stray label of one series, judged by the spacing that most of it keeps."""
    sample = counts[:: max(1, len(counts) // 5)]
    readings = (_read(scale, axis, counts) for scale in candidate_scales(axis, sample))
    scale, ticks, strides, step = max(readings, key=lambda reading: int(reading.steady.sum()))
    calendar = name_and_period(*scale.spacing(axis, step))[0]
    stray = (strides <= 0) | (strides % step != 0)
    row = int(np.argmax(stray if irregular and stray.any() else strides != step))
    remedy = f"Pass {_IGNORE}." if irregular else f"Pass {_FILL}, or {_IGNORE}."
    expected = scale.counts(axis, ticks[row : row + 1] + step, counts[:1])
    before, after, lacking = (
        label_text(label, COUNTS if stray[row] else scale)
        for label in axis.labels(np.append(counts[row : row + 2], expected))
    )
    if stray[row]:
        return InputError(
            f"{name} is irregular: it is mostly {calendar}, but {after} follows {before}. {remedy}"
        )
    return InputError(
        f"{name} ({calendar}) has a gap: {lacking} is missing, between {before} and {after}. "
        + remedy
    )


def duplicate_error(name: str, axis: Axis, counts: IntArray, row: int) -> InputError:
    label = axis.labels(counts[row : row + 1])[0]
    remedy = "Keep one row for each date or, if the rows are several series, name the column"
    remedy += " that tells them apart with id= (--id)."
    if axis.holds_dates and axis.zone is None and counts[row] % axis.per_day:
        remedy += " If the clocks went back then, give the times their zone (--timezone)."
    return InputError(f"{name} has a duplicate: {label_text(label)} occurs twice. {remedy}")


def _read(scale: Scale, axis: Axis, counts: IntArray) -> _Reading:
    ticks = scale.ticks(axis, counts)
    holds = scale.holds(axis, counts, ticks, counts[:1].repeat(len(counts)))
    strides = np.where(holds[1:] & holds[:-1], np.diff(ticks), 0)
    sizes, frequency = np.unique(strides[strides > 0], return_counts=True)
    common = sizes[2 * frequency >= frequency.max(initial=0)]
    # Where gaps are many, the shortest of the common strides is the calendar's own.
    return _Reading(scale, ticks, strides, int(common[0]) if len(common) else 1)
