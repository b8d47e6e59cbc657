"""Walking two nested results side by side. Each vector, matrix or scalar is one quantity."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.check import shapes
from parity.check.causes import Mismatch
from parity.check.findings import DIFFERENT, NOT_CHECKED, Difference, Finding
from parity.check.judge import MISSING, Where, judge_labels, judge_numbers

DEFAULT_TOLERANCE = 1e-10
ZERO_BUT_FOR_ROUNDING = 1e-13  # of a vector's median size
LARGEST_EXACT_INTEGER = 2**53
ABSENT = "absent"
TEXT_SHOWN = 60
_PARTS = ("real", "imag")


@dataclass(frozen=True)
class Walk:
    """`sizes`, the lengths of the arguments, help to recognise n against n - 1."""

    tolerance: float
    atol: float
    sides: tuple[str, str]
    sizes: Collection[int] = ()
    out_of_scope: list[str] = field(default_factory=list)

    def findings(self, path: str, left: Any, right: Any) -> Iterator[Finding]:
        left, right = self._unwrapped(path, left, right), self._unwrapped(path, right, left)
        if (left is None and right is None) or (_is_empty(left) and _is_empty(right)):
            return
        ours, theirs = shapes.fields_of(left), shapes.fields_of(right)
        if ours is not None and theirs is not None and not _are_vectors(left, right):
            yield from self._row_labels(path, left, right)
            yield from self._fields(path, _unlabelled(left, ours), _unlabelled(right, theirs))
            return
        if _are_vectors(left, right) and ours and theirs and ours.keys() == theirs.keys():
            right = right[left.index]  # names, not places, pair the elements
        one, other = shapes.array_of(left), shapes.array_of(right)
        if one is not None and other is not None and left is not None and right is not None:
            yield from self._row_labels(path, left, right)
            yield self.arrays(path, one, other, _namer(path, one, left, right))
        else:
            yield from self._items(path, left, right)

    def arrays(self, path: str, left: NDArray[Any], right: NDArray[Any], where: Where) -> Finding:
        if 1 in (left.ndim, right.ndim) and all(side.size in side.shape for side in (left, right)):
            left, right = left.ravel(), right.ravel()  # R often gives a vector as one column
        numeric = object not in (left.dtype, right.dtype)
        if left.shape != right.shape:
            finding = unlike(path, f"shape {left.shape}", f"shape {right.shape}")
        elif not numeric or _has_long_integers(left, right):
            finding = judge_labels(path, _as_labels(left), _as_labels(right), where)
        elif "c" in (left.dtype.kind, right.dtype.kind):
            one, other = (np.stack([side.real, side.imag], axis=-1) for side in (left, right))
            return self._numbers(path, one, other, lambda at: f"{where(at // 2)}.{_PARTS[at % 2]}")
        else:
            finding = self._numbers(path, left.astype(float), right.astype(float), where)
        if finding.verdict != DIFFERENT or not numeric or "c" in left.dtype.kind + right.dtype.kind:
            return finding
        mismatch = Mismatch(left.astype(float), right.astype(float), self.sides, self.sizes)
        return replace(finding, note=mismatch.cause())

    def _numbers(self, path: str, left: FloatArray, right: FloatArray, where: Where) -> Finding:
        sizes = np.maximum(np.abs(left), np.abs(right)).ravel()
        finite = sizes[np.isfinite(sizes)]
        median = np.quantile(finite, 0.5, method="lower") if len(finite) else 0
        scale = np.where(sizes < ZERO_BUT_FOR_ROUNDING * median, median, sizes)
        return judge_numbers(path, left, right, self.tolerance, scale, where, atol=self.atol)

    def _unwrapped(self, path: str, value: Any, other: Any) -> Any:
        if not shapes.is_r_forecast(value) or isinstance(other, dict):
            return value
        self.out_of_scope.append(f"all of R's forecast object at {path} but its forecasts.")
        return shapes.forecast_like(value, other)

    def _row_labels(self, path: str, left: Any, right: Any) -> Iterator[Finding]:
        labels = shapes.comparable_labels(left, right)
        if labels is not None and len(left) == len(right):
            yield judge_labels(f"{path}.index", *labels, lambda at: f"{path}.index[{at}]")

    def _fields(self, path: str, left: dict[str, Any], right: dict[str, Any]) -> Iterator[Finding]:
        for name in left | right:
            inner = f"{path}[{json.dumps(name, ensure_ascii=False)}]"
            if name in left and name in right:
                yield from self.findings(inner, left[name], right[name])
            else:
                texts = (
                    described(side[name]) if name in side else ABSENT for side in (left, right)
                )
                yield unlike(inner, *texts)

    def _items(self, path: str, left: Any, right: Any) -> Iterator[Finding]:
        ours, theirs = shapes.items_of(left), shapes.items_of(right)
        if ours is None or theirs is None:
            yield _whole_objects(path, left, right)
            return
        if len(ours) != len(theirs):
            yield unlike(path, f"{len(ours):,} items", f"{len(theirs):,} items")
        for position, pair in enumerate(zip(ours, theirs, strict=False)):
            yield from self.findings(f"{path}[{position}]", *pair)


def unlike(path: str, left: str, right: str, note: str = "") -> Finding:
    """Two things that differ in kind or shape, so that no element can be paired."""
    differences = (Difference(path, left, right),)
    return Finding(path, DIFFERENT, compared=1, different=1, differences=differences, note=note)


def described(value: Any) -> str:
    if value is None or np.isscalar(value):
        return repr(value.item() if isinstance(value, np.generic) else value)[:TEXT_SHOWN]
    return f"a {type(value).__name__}"


def _whole_objects(path: str, left: Any, right: Any) -> Finding:
    readers: tuple[Callable[[Any], Any], ...] = (shapes.fields_of, shapes.items_of, shapes.array_of)
    if any(read(side) is not None for read in readers for side in (left, right)):
        return unlike(path, described(left), described(right))
    if isinstance(left, set | frozenset) and isinstance(right, set | frozenset):
        return judge_labels(path, [left], [right], lambda _: path)
    note = f"{path} is {described(left)}. Return numbers, text or dates, in lists, dicts or tables."
    return Finding(path, NOT_CHECKED, note=note)


def _is_empty(value: Any) -> bool:
    """R's `list()` stands for an empty list and an empty dict alike."""
    return isinstance(value, list | dict) and not value


def _are_vectors(left: Any, right: Any) -> bool:
    return isinstance(left, pd.Series) and isinstance(right, pd.Series)


def _unlabelled(value: Any, fields: dict[str, Any]) -> dict[str, Any]:
    """A table's row labels are compared once, and not again for each column."""
    if not isinstance(value, pd.DataFrame):
        return fields
    return {name: column.array for name, column in fields.items()}


def _has_long_integers(left: NDArray[Any], right: NDArray[Any]) -> bool:
    return any(
        side.dtype.kind in "iu" and side.size and np.abs(side).max() > LARGEST_EXACT_INTEGER
        for side in (left, right)
    )


class _Missing:
    def __str__(self) -> str:
        return MISSING


_MISSING = _Missing()


def _as_labels(array: NDArray[Any]) -> list[Any]:
    """Text is quoted, so that "1" and 1 do not print alike."""
    return [
        _MISSING if each is None or each != each else repr(each) if isinstance(each, str) else each
        for each in array.ravel().tolist()
    ]


def _namer(path: str, array: NDArray[Any], *values: Any) -> Where:
    labels = next((it for it in map(shapes.row_labels, values) if it is not None), None)

    def where(at: int) -> str:
        place = np.unravel_index(at, array.shape)
        label = "" if labels is None else f" ({labels[int(place[0]) % len(labels)]})"
        return f"{path}[{', '.join(map(str, place))}]{label}" if array.size > 1 else path + label

    return where
