"""Plain vectors of numbers, such as errors or forecasts, that are paired by position."""

from typing import Any

import pandas as pd

from parity.arrays import FloatArray
from parity.data.axis import Labels
from parity.data.labels import is_dated
from parity.data.values import as_array, as_floats
from parity.errors import InputError


def as_vector(name: str, values: Any) -> FloatArray:
    """A copy as floats, with NaN for anything missing."""
    array = as_array(values, name)
    if array.ndim == 0 or array.size == 0 or array.size != len(array):
        raise InputError(
            f"{name} must be one column with at least one number, but its shape is {array.shape}."
        )
    return as_floats(array.ravel(), name, lambda row: f"position {row}")


def require_alike(**vectors: Any) -> None:
    """Two vectors must have one length, and if both carry dates, the same dates."""
    (name, first), (other_name, other) = vectors.items()
    if len(first) != len(other):
        raise InputError(
            f"{name} has {len(first):,} values and {other_name} has {len(other):,}. "
            "Give one of each for every target."
        )
    ours, theirs = (getattr(each, "index", None) for each in (first, other))
    if not isinstance(ours, pd.Index) or not isinstance(theirs, pd.Index) or ours.equals(theirs):
        return
    if (is_dated(ours) and type(ours) is type(theirs)) or _reordered(ours, theirs):
        for own, its in zip(ours, theirs, strict=True):
            if own != its:
                raise InputError(
                    f"{name} is dated {own} where {other_name} is dated {its}. Align them, or pass "
                    "plain arrays to pair them by position."
                )


def _reordered(ours: Labels, theirs: Labels) -> bool:
    """Row numbers may differ freely, unless they are the same ones in another order."""
    return ours.is_unique and ours.dtype == theirs.dtype and bool(ours.isin(theirs).all())
