"""Plain vectors of numbers, such as errors or forecasts, that are paired by position."""

from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.errors import InputError


def as_vector(name: str, values: Any) -> FloatArray:
    """A copy as floats, with NaN for anything missing."""
    shape = (
        np.shape(values)
        if hasattr(values, "shape")
        else (len(values),)
        if isinstance(values, list | tuple | range)
        else ()
    )
    if len(shape) != 1 or not shape[0]:
        raise InputError(f"{name} must be one column with at least one number, not {shape=}.")
    column = pd.Series(values)
    try:
        if column.dtype.kind in "mMc":
            raise TypeError(f"its type is {column.dtype}")
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers: {error}.") from None
    if np.isinf(numbers).any():
        place = column.index[int(np.isinf(numbers).argmax())]
        raise InputError(f"{name} is infinite at {place}. Correct it, or mark it missing (NaN).")
    return numbers


def require_alike(**vectors: Any) -> None:
    """Two vectors must have one length, and if both carry dates, the same dates."""
    (name, first), (other_name, other) = vectors.items()
    if len(first) != len(other):
        raise InputError(
            f"{name} has {len(first):,} values and {other_name} has {len(other):,}. "
            "Give one of each for every target."
        )
    indexes = [getattr(each, "index", None) for each in (first, other)]
    for kind in (pd.PeriodIndex, pd.DatetimeIndex):
        if all(isinstance(index, kind) for index in indexes) and not first.index.equals(
            other.index
        ):
            ours, theirs = next(
                pair for pair in zip(first.index, other.index, strict=True) if pair[0] != pair[1]
            )
            raise InputError(
                f"{name} is dated {ours} where {other_name} is dated {theirs}. Align them, or pass "
                "plain arrays to pair them by position."
            )
