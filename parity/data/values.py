"""Observations as floats, from whatever holds them."""

from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.errors import InputError


def as_array(given: Any, what: str) -> Any:
    """The values of a sequence, a Series or an array, with their types unchanged."""
    if isinstance(given, pd.Series):
        if isinstance(given.dtype, np.dtype):
            return given.values
        if given.dtype.kind in "fiu":
            return given.to_numpy(dtype=np.float64, na_value=np.nan)
        return given.to_numpy(dtype=object)
    if isinstance(given, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(given), None, given.data)  # type: ignore[call-overload]
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"{what} has rows of different lengths. Pass numbers alone.") from error
    # NumPy turns numbers into text where the two are mixed, which would hide the culprit.
    return np.asarray(given, dtype=object) if array.dtype.kind in "US" else array


def as_floats(array: Any, what: str, place: Callable[[int], str]) -> FloatArray:
    """A float copy of a flat array, with NaN where a value is missing."""
    if array.dtype.kind not in "fiu":
        array = _numbers_among(array, what, place)
    try:
        values: FloatArray = array.astype(np.float64)
    except OverflowError as error:
        raise InputError(f"{what} holds a number past 1.8e308. Rescale it.") from error
    if np.count_nonzero(finite := np.isfinite(values)) < len(values):
        if (infinite := np.isinf(values)).any():
            raise InputError(
                f"{what} is infinite at {place(int(infinite.argmax()))}. "
                "Replace that value with a number, or with NaN."
            )
        values[~finite] = np.nan  # R's NA is a NaN that makes NumPy warn at every operation
    return values


def _numbers_among(array: Any, what: str, place: Callable[[int], str]) -> Any:
    if array.dtype.kind == "b":
        raise InputError(f"{what} holds booleans, not numbers. For 1 and 0, use astype(float).")
    missing = pd.isna(array)
    for row, value in enumerate(array.tolist() if array.dtype.kind in "Oc" else array):
        if not missing[row] and (isinstance(value, bool) or not isinstance(value, Real | Decimal)):
            raise InputError(
                f"{what} is not numeric: it holds {value!r} at {place(row)}. "
                "Use numbers, with NaN where one is missing."
            )
    return np.where(missing, np.nan, array.astype(object))
