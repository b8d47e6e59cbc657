"""Python forms for what R has and Python lacks: NA, attributes, and objects that are not data."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parity.arrays import BoolArray

_NA_PAYLOAD = 1954  # R's NA is a NaN with this number in its low 32 bits

NA: float = struct.unpack("<d", struct.pack("<Q", 0x7FF8 << 48 | _NA_PAYLOAD))[0]


def is_na(values: ArrayLike) -> BoolArray:
    """Where doubles are R's NA, and not an ordinary NaN."""
    doubles = np.asarray(values, dtype=np.float64)
    found: BoolArray = np.isnan(doubles) & (doubles.view(np.uint64) & 0xFFFFFFFF == _NA_PAYLOAD)
    return found


class RList(list[Any]):
    """An R list without unique names. It goes back to R as a list, never as a vector."""

    def __init__(self, items: Iterable[Any] = (), attributes: Mapping[str, Any] | None = None):
        super().__init__(items)
        self.attributes = dict(attributes or {})


class RDict(dict[str, Any]):
    """A named R list that has attributes, such as the class of a `forecast` object."""

    def __init__(self, items: Any = (), attributes: Mapping[str, Any] | None = None):
        super().__init__(items)
        self.attributes = dict(attributes or {})


class RArray(np.ndarray[Any, np.dtype[Any]]):
    """An array with R attributes, such as `scaled:center`. What is computed from it has none."""

    attributes: dict[str, Any]

    def __new__(cls, values: ArrayLike, attributes: Mapping[str, Any]) -> Self:
        array = np.asarray(values).view(cls)
        array.attributes = dict(attributes)
        return array

    def __array_finalize__(self, source: object) -> None:
        self.attributes = {}

    def __array_wrap__(
        self, result: NDArray[Any], context: Any = None, return_scalar: bool = False
    ) -> Any:
        return np.asarray(result)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return RArray, (np.asarray(self), self.attributes)


@dataclass(frozen=True)
class ROpaque:
    """An R function, call, environment or S4 object. Python can show it, and pass it back."""

    r_class: str
    text: str
    contents: str = field(repr=False, compare=False)
