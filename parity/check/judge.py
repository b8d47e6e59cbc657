"""Judging two arrays element by element. A tolerance is never applied to an average."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from parity.arrays import BoolArray, FloatArray
from parity.check.findings import (
    DIFFERENCES_KEPT,
    DIFFERENT,
    IDENTICAL,
    WITHIN_TOLERANCE,
    Difference,
    Finding,
)

Where = Callable[[int], str]  # names the element at a flat position

MISSING = "missing"


def judge_numbers(
    quantity: str,
    left: ArrayLike,
    right: ArrayLike,
    tolerance: float,
    scale: ArrayLike | None = None,
    where: Where = str,
    *,
    atol: float = 0,
    stage: str = "",
    model: str = "",
) -> Finding:
    """Each element may differ by `tolerance` times `scale`, by default max(1, |right|), or `atol`.

    A missing value equals only a missing value, and an infinity only the same infinity.
    """
    ours, theirs = (np.asarray(side, dtype=np.float64).ravel() for side in (left, right))
    blank = Finding(quantity, IDENTICAL, stage, model, tolerance=tolerance)
    if len(ours) != len(theirs):
        return _other_lengths(blank, len(ours), len(theirs))
    same = (ours.view(np.int64) == theirs.view(np.int64)) | (np.isnan(ours) & np.isnan(theirs))
    if same.all():
        return replace(blank, compared=len(same), identical=len(same))
    gaps = gaps_between(ours, theirs, np.maximum(1, np.abs(theirs)) if scale is None else scale)
    failed = gaps_between(ours, theirs, 1.0) > atol
    if tolerance:
        failed &= gaps > tolerance
    shown = np.flatnonzero(failed if failed.any() else ~same)
    worst = shown[np.argsort(-gaps[shown], kind="stable")[:DIFFERENCES_KEPT]].tolist()
    differences = [
        _difference(where(at), float(ours[at]), float(theirs[at]), float(gaps[at])) for at in worst
    ]
    return _counted(blank, same, failed, differences)


def judge_labels(
    quantity: str,
    left: Sequence[Any] | Any,
    right: Sequence[Any] | Any,
    where: Where = str,
    *,
    stage: str = "",
    model: str = "",
) -> Finding:
    """Text, dates and counts, which are equal or not. Each side is a list, array or Index."""
    blank = Finding(quantity, IDENTICAL, stage, model)
    if len(left) != len(right):
        return _other_lengths(blank, len(left), len(right))
    if isinstance(left, Sequence):
        same = np.array([one == other for one, other in zip(left, right, strict=True)], dtype=bool)
    else:
        same = np.asarray(left == right, dtype=bool)
    first = np.flatnonzero(~same)[:DIFFERENCES_KEPT].tolist()
    differences = [Difference(where(at), str(left[at]), str(right[at])) for at in first]
    return _counted(blank, same, ~same, differences)


def gaps_between(left: FloatArray, right: FloatArray, scale: ArrayLike) -> FloatArray:
    """Each absolute difference over its scale; infinite where only one side is a finite number."""
    with np.errstate(all="ignore"):
        gaps = np.abs(left - right) / np.ravel(scale)
    equal = (left == right) | (np.isnan(left) & np.isnan(right))
    return np.where(equal, 0.0, np.where(np.isnan(gaps), np.inf, gaps))


def ulps_between(left: float, right: float) -> int:
    """How many steps from one double to the next lead from `left` to `right`."""
    first, second = (int(np.float64(abs(each)).view(np.int64)) for each in (left, right))
    return abs(first - second) if (left < 0) == (right < 0) else first + second


def _difference(where: str, left: float, right: float, gap: float) -> Difference:
    if math.isfinite(left) and math.isfinite(right):
        return Difference(where, left, right, gap, abs(left - right), ulps_between(left, right))
    return Difference(where, _finite_or_text(left), _finite_or_text(right))


def _finite_or_text(value: float) -> float | str:
    return value if math.isfinite(value) else MISSING if math.isnan(value) else str(value)


def _other_lengths(blank: Finding, left: int, right: int) -> Finding:
    difference = Difference("length", f"{left:,} values", f"{right:,} values")
    return replace(blank, verdict=DIFFERENT, compared=1, different=1, differences=(difference,))


def _counted(
    blank: Finding, same: BoolArray, failed: BoolArray, differences: list[Difference]
) -> Finding:
    return replace(
        blank,
        verdict=DIFFERENT if failed.any() else IDENTICAL if same.all() else WITHIN_TOLERANCE,
        compared=len(same),
        identical=int(same.sum()),
        different=int(failed.sum()),
        differences=tuple(differences),
    )
