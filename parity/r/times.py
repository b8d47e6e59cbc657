"""R's Date, POSIXct and difftime, which are all doubles, to and from NumPy's times."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.r.rds import Kind, Node, numbers, texts
from parity.r.values import NA

SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}

_NANOSECOND_RANGE = 9.2e9  # seconds on either side of 1970


def encode_times(values: NDArray[Any], zone: str | None = None) -> Node:
    """A Date if there is no zone and no time of day; otherwise a POSIXct, by default in UTC."""
    days = values.astype("datetime64[D]")
    if zone is None and ((days == values) | np.isnat(values)).all():
        return _classed(days.view(np.int64), days, ["Date"])
    seconds = _seconds(values - np.datetime64(0, "s"))
    return _classed(seconds, values, ["POSIXct", "POSIXt"], tzone=zone or "UTC")


def encode_durations(values: NDArray[Any]) -> Node:
    return _classed(_seconds(values), values, ["difftime"], units="secs")


def _seconds(durations: NDArray[Any]) -> FloatArray:
    # Nanoseconds since 1970 do not fit a double, so the fraction is added last, and rounds once.
    whole = durations.astype("timedelta64[s]")
    seconds: FloatArray = whole.view(np.int64) + (durations - whole) / np.timedelta64(1, "s")
    return seconds


def _classed(amounts: Any, times: NDArray[Any], classes: list[str], **attributes: str) -> Node:
    node = numbers(Kind.DOUBLE, np.where(np.isnat(times), NA, amounts))
    node.attributes = {"class": texts(classes)} | {k: texts([v]) for k, v in attributes.items()}
    return node


def decode_dates(days: FloatArray) -> NDArray[Any]:
    return days.astype("datetime64[D]")


def decode_instants(seconds: FloatArray, zone: str | None) -> pd.DatetimeIndex:
    instants = pd.DatetimeIndex(np.datetime64(0, "s") + decode_durations(seconds), tz="UTC")
    try:
        return instants.tz_convert(zone or "UTC")
    except (KeyError, ValueError):  # R, too, shows the times of an unknown zone in UTC
        return instants


def decode_durations(seconds: FloatArray) -> NDArray[Any]:
    unit, per_second = ("us", 1e6) if (abs(seconds) > _NANOSECOND_RANGE).any() else ("ns", 1e9)
    whole = np.floor(seconds)
    fraction = np.rint((seconds - whole) * per_second)
    durations: NDArray[Any] = whole.astype("m8[s]") + fraction.astype(f"m8[{unit}]")
    return durations
