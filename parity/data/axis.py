"""Labels of any index type as whole numbers, and back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from parity.arrays import IntArray

if TYPE_CHECKING:
    Labels: TypeAlias = pd.Index[Any]
else:
    Labels = pd.Index

SECONDS_A_DAY = 86_400
_PER_DAY = {"D": 1, "h": 24, "min": 1440} | {
    unit: SECONDS_A_DAY * 1000**power for power, unit in enumerate(["s", "ms", "us", "ns"])
}
_PERIOD_SPANS = {
    "Y": ("month", 12),
    "Q": ("month", 3),
    "M": ("month", 1),
    "W": ("day", 7),
    "B": ("business day", 1),
}


@dataclass(frozen=True, eq=False)
class Axis:
    """An index type. A label's *count* is its integer, its period's ordinal, or its UTC time."""

    dtype: Any
    per_day: int = 0  # counts in a day, where they measure time
    span: tuple[str, int] = ("step", 1)  # otherwise, what one count stands for
    zone: Any = None

    @property
    def holds_dates(self) -> bool:
        """Whether counts fall on days, so that months and weekdays can be read from them."""
        return self.per_day > 0 and self.dtype.kind != "m"

    def labels(self, counts: IntArray, name: Any = None) -> Labels:
        if isinstance(self.dtype, pd.PeriodDtype):
            return pd.PeriodIndex(pd.arrays.PeriodArray(counts, self.dtype), name=name, copy=False)
        if self.zone is not None:
            return self._clock(counts).rename(name).tz_localize("UTC").tz_convert(self.zone)
        if self.dtype.kind == "M":
            return pd.DatetimeIndex(counts.view(self.dtype), name=name, copy=False)
        labels: Labels = pd.Index(counts.view(self.dtype), name=name, copy=False)
        return labels

    def local(self, counts: IntArray) -> IntArray:
        """What the local clock shows at these counts."""
        if self.zone is None:
            return counts
        return counts_of(pd.DatetimeIndex(self.labels(counts)).tz_localize(None))

    def universal(self, local: IntArray) -> IntArray:
        """The first moment at which the local clock shows these counts, or has passed them."""
        if self.zone is None:
            return local
        earlier = np.ones(len(local), dtype=bool)
        return counts_of(
            self._clock(local).tz_localize(
                self.zone, ambiguous=earlier, nonexistent="shift_forward"
            )
        )

    def _clock(self, counts: IntArray) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(counts.view(self.dtype.base))


@lru_cache(maxsize=256)
def axis_of(dtype: Any) -> Axis:
    if isinstance(dtype, pd.PeriodDtype):
        unit = dtype.name.removeprefix("period[").lstrip("0123456789").rstrip("]").split("-")[0]
        if unit in _PER_DAY:
            return Axis(dtype, _PER_DAY[unit])
        return Axis(dtype, span=_PERIOD_SPANS[unit])
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Axis(dtype, _PER_DAY[dtype.unit], zone=dtype.tz)
    if dtype.kind in "Mm":
        return Axis(dtype, _PER_DAY[np.datetime_data(dtype)[0]])
    return Axis(np.dtype(np.int64))


def counts_of(labels: Labels) -> IntArray:
    counts: IntArray = labels.to_numpy(np.int64) if labels.dtype.kind in "iu" else labels.asi8  # type: ignore[attr-defined]
    return counts
