"""The array types that every layer shares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
BoolArray: TypeAlias = NDArray[np.bool_]


def offsets_of(lengths: IntArray) -> IntArray:
    """Where each run starts when runs of these lengths lie end to end, then the total."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concatenated_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """The integers of each `range(start, start + length)`, end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def distinct_rows(*columns: IntArray) -> tuple[IntArray, IntArray]:
    """Each row's rank among the distinct rows, and the first row of each rank."""
    rises, ties = (
        np.zeros(len(columns[0]) - 1, dtype=bool),
        np.ones(len(columns[0]) - 1, dtype=bool),
    )
    for column in columns:
        rises |= ties & (column[1:] > column[:-1])
        ties &= column[1:] == column[:-1]
    if rises.all():
        return (rows := np.arange(len(columns[0]))), rows
    if (rises | ties).all():
        starts = np.append(True, rises)
        return np.cumsum(starts) - 1, np.flatnonzero(starts)
    order = np.lexsort(columns[::-1])
    ranks, first = distinct_rows(*(column[order] for column in columns))
    unsorted = np.empty_like(ranks)
    unsorted[order] = ranks
    return unsorted, order[first]
