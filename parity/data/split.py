"""Cutting each series into forecast origins and their training windows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.arrays import IntArray, concatenated_ranges
from parity.data.options import whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError

MAX_FORECASTS = 100_000_000  # a model: origins times steps


@dataclass(frozen=True)
class Split:
    """The options of `backtest` that decide where the data is cut."""

    steps: tuple[int, ...]
    window: int | None = None
    first_origin: Any = None
    folds: int | None = None
    step: int = 1
    gap: int = 0
    holdout: int = 0
    refit: bool | int = True
    tail: int | None = None  # a final trial: start where the first step reaches the last `tail`

    def __post_init__(self) -> None:
        for name, least in (("window", 1), ("folds", 1), ("step", 1), ("gap", 0), ("holdout", 0)):
            if (value := getattr(self, name)) is not None or name not in ("window", "folds"):
                object.__setattr__(self, name, whole_number(name, value, least, most=10**9))
        if isinstance(self.refit, bool | np.bool_):
            object.__setattr__(self, "refit", bool(self.refit))
        else:
            name = "refit, unless it is True or False,"
            object.__setattr__(self, "refit", whole_number(name, self.refit, most=10**9))
        if self.first_origin is not None and self.folds is not None:
            raise InputError("Give first_origin or folds, not both: each fixes the first origin.")


@dataclass(frozen=True, eq=False)
class Plan:
    """A Split applied to a Panel. Its arrays have one entry an origin, by series and then time."""

    origin: IntArray  # the position of the last observation that may be used
    windows: Windows  # each origin's own training window, whether or not it is refitted there
    fit: IntArray  # which entry of `fits` supplies the parameters
    fits: Windows  # the windows that are really estimated
    usable_stop: IntArray  # for each series, the position at which its holdout starts
    skipped: dict[int, str]  # the series that got no origin, and why

    @staticmethod
    def at_the_end(panel: Panel) -> "Plan":
        """One origin a series, after all of its data."""
        whole = Windows.whole(panel)
        return Plan(whole.stop - 1, whole, whole.series, whole, whole.stop, {})


def plan_origins(panel: Panel, split: Split) -> Plan:
    """Place the origins. A series with room for none is skipped; if all are, this raises."""
    begin, usable = panel.offsets[:-1], panel.lengths - split.holdout
    earliest = (split.window or 1) + split.gap - 1
    last = usable - 1 - split.steps[-1 if split.folds else 0]
    first = _first_origins(panel, split, last)
    fits_in = (earliest <= first) & (first <= last)
    skipped = {
        series: _why_skipped(panel, split, series, int(first[series]))
        for series in np.flatnonzero(~fits_in).tolist()
    }
    if not fits_in.any():
        others = f" The other {len(panel) - 1:,} series are too short too." * (len(panel) > 1)
        raise InputError(skipped[0] + others)
    counts = np.where(fits_in, (last - first) // split.step + 1, 0)
    if (forecasts := int(counts.sum()) * len(split.steps)) > MAX_FORECASTS:
        raise InputError(
            f"This backtest would make {forecasts:,} forecasts a model, past the limit of "
            f"{MAX_FORECASTS:,}. Use folds, a larger step, or fewer steps ahead."
        )
    series = np.repeat(np.arange(len(panel)), counts)
    rank = concatenated_ranges(np.zeros_like(counts), counts)
    origin = begin[series] + first[series] + rank * split.step
    stop = origin + 1 - split.gap
    windows = Windows(series, stop - split.window if split.window else begin[series], stop)
    refitted = rank % int(split.refit) == 0 if split.refit else rank == 0
    fit = np.cumsum(refitted) - 1
    return Plan(origin, windows, fit, windows[refitted], begin + usable, skipped)


def _first_origins(panel: Panel, split: Split, last: IntArray) -> IntArray:
    """Counted from each series' start."""
    usable = panel.lengths - split.holdout
    if split.tail:
        return usable - split.tail - split.steps[0]
    if split.folds:
        return last - (split.folds - 1) * split.step
    if split.first_origin is not None:
        return panel.last_at_or_before(split.first_origin) - panel.offsets[:-1]
    size = np.full_like(usable, split.window) if split.window else np.maximum(usable // 2, 1)
    return size + split.gap - 1


def _why_skipped(panel: Panel, split: Split, series: int, first: int) -> str:
    name, length, begin = panel.name(series), int(panel.lengths[series]), panel.offsets[series]
    before = (split.window or 1) + split.gap
    after = split.steps[-1] + (split.folds - 1) * split.step if split.folds else split.steps[0]
    if split.first_origin is not None and before + after + split.holdout <= length:
        low, high = begin + before - 1, begin + length - split.holdout - after - 1
        side = "few observations before" if first < before - 1 else "few to forecast after"
        return (
            f"first_origin {split.first_origin} leaves {name} too {side} it. "
            f"Choose one from {panel.label(low)} to {panel.label(high)}."
        )
    if not split.window and not split.folds and not split.tail:
        before = max(before, first + 1)
    needs = {
        "for the window" if split.window else "to train on": before - split.gap,
        "for the gap": split.gap,
        "to forecast": after,
        "held out": split.holdout + (split.tail or 0),
    }
    parts = ", ".join(f"{count:,} {purpose}" for purpose, count in needs.items() if count)
    return (
        f"{name} is too short: it has {length:,} observations, and this backtest needs "
        f"{sum(needs.values()):,} ({parts}). Lower one of those, or give more data."
    )
