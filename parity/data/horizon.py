"""A horizon as users give it: a count, a list of steps, or a date."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from parity.arrays import IntArray
from parity.data.options import as_steps
from parity.data.panel import Panel
from parity.errors import InputError


def default_horizon(period: int) -> int:
    """R's: two cycles, or ten steps."""
    return 2 * period if period > 1 else 10


def steps_ahead(panel: Panel, h: Any) -> tuple[IntArray, IntArray]:
    """The steps to forecast, and for each series the last of them that is wanted."""
    if h is None or (isinstance(h, int | Real | Iterable) and not isinstance(h, str)):
        steps = as_steps(h)
        return steps, steps[-1:].repeat(len(panel))
    reach = np.asarray(panel.steps_to(h))
    if reach.min() < 1:
        series = int(reach.argmin())
        raise InputError(
            f"Cannot forecast through {h}: {panel.name(series)} already runs to "
            f"{panel.label(panel.offsets[series + 1] - 1)}. Give a later date, or a count of steps."
        )
    return as_steps(int(reach.max())), reach


def series_by_steps(panel: Panel, h: Any) -> Iterator[tuple[IntArray, IntArray]]:
    """The series that want the same steps, and those steps.

    Simulated intervals and chosen models vary with the steps, so none gets more than its own.
    """
    steps, reach = steps_ahead(panel, h)
    for last in np.unique(reach):
        yield np.flatnonzero(reach == last), steps[steps <= last]
