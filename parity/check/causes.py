"""Recognising the usual reasons why a port's numbers differ from the original's."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from parity.arrays import FloatArray
from parity.check.judge import gaps_between

PATTERN_TOLERANCE = 1e-9
NEAR_ZERO = 1e-12  # of a vector's size
ROUNDING = 1e-6  # a relative gap that no mistake in a formula is likely to leave
SHIFTS = (1, 2, 3, 4, 7, 12)
LEAST_OVERLAP = 2
MOST_DECIMALS = 12
GUESSABLE_SIZES = range(5, 100_000)  # of n, where no argument or result has that length


@dataclass(frozen=True, eq=False)
class Mismatch:
    """Two arrays that differ. `sizes` are the lengths of the arguments that gave them."""

    left: FloatArray
    right: FloatArray
    sides: tuple[str, str]
    sizes: Collection[int] = ()

    def cause(self) -> str:
        """In words, or empty if no usual cause fits. Each is tested, none is guessed."""
        with np.errstate(all="ignore"):
            if self.left.shape != self.right.shape:
                return next(self._of_shape(), "")
            if rounding := next(self._of_rounding(), ""):
                return rounding
            return " ".join(filter(None, [next(self._of_place(), ""), next(self._of_size(), "")]))

    def _of_shape(self) -> Iterator[str]:
        left, right = self.left, self.right
        if _match(left.T, right):
            yield "Transposed: one side's rows are the other's columns."
        if any(_match(left.ravel(order), right.ravel(order)) for order in ("C", "F")):
            yield "The same values, in another shape."
        if left.ndim != 1 or right.ndim != 1:
            return
        (short, _), (long, side) = sorted(self._each(), key=lambda pair: len(pair[0]))
        extra = len(long) - len(short)
        if _match(long[~np.isnan(long)], short):
            yield f"Missing values in other places: {side} keeps {extra:,} that the other drops."
        if _match(long[extra:], short):
            yield f"Shifted by {_positions(extra)}: {side} has {extra:,} more at the start."
        if _match(long[:-extra], short):
            yield f"{side} has {extra:,} more at the end; the rest agree."

    def _of_rounding(self) -> Iterator[str]:
        for (ours, side), (theirs, _) in zip(self._each(), self._each()[::-1], strict=True):
            if _equal(ours, theirs.astype(np.float32)):
                yield f"Rounding alone: {side} has single precision."
            for decimals in range(MOST_DECIMALS + 1):
                if _is_rounded(ours, theirs, decimals):
                    yield f"Rounding alone: {side} is rounded to {decimals} decimals."
        gaps, sizes = gaps_between(self.left.ravel(), self.right.ravel(), 1), np.abs(self.right)
        sizes = np.where(np.isfinite(sizes), sizes, 0).ravel()
        if (gaps <= ROUNDING * sizes + NEAR_ZERO * sizes.max()).all():
            yield (
                f"Perhaps rounding alone: no gap passes {gaps.max():.1g}. "
                "If so, set tolerance, or atol for values near 0."
            )

    def _of_place(self) -> Iterator[str]:
        left, right = self.left, self.right
        either = np.isnan(left) | np.isnan(right)
        if _match(left[~either], right[~either]) or either.all():
            counts = (f"{np.isnan(side).sum():,} in {name}" for side, name in self._each())
            yield f"Missing values in other places: {', '.join(counts)}."
        if left.ndim == 2 and _match(left.T, right):
            yield "Transposed: one side's rows are the other's columns."
        refilled = _match(left.ravel(), right.ravel("F")) or _match(left.ravel("F"), right.ravel())
        if left.ndim > 1 and refilled:
            yield "Another order: one side was filled by rows, the other by columns, as R does."
        if _match(left[::-1], right) or _match(left[..., ::-1], right):
            yield "The same values in reverse order."
        for shift in SHIFTS:
            for (late, side), (early, _) in zip(self._each(), self._each()[::-1], strict=True):
                known = ~np.isnan(early[:-shift])
                varies = len(np.unique(early[:-shift][known])) >= LEAST_OVERLAP
                if varies and _match(late[shift:][known], early[:-shift][known]):
                    yield f"Shifted by {_positions(shift)}: the same values come later in {side}."
        if _match(np.sort(left, axis=None), np.sort(right, axis=None)):
            yield "The same values in another order."

    def _of_size(self) -> Iterator[str]:
        if not _equal(np.isnan(self.left), np.isnan(self.right)):
            return
        known = np.isfinite(self.left) & np.isfinite(self.right)
        left, right, (first, second) = self.left[known], self.right[known], self.sides
        if not len(left):
            return
        if _match(-left, right):
            yield "The sign is reversed."
        several = len(np.unique(right)) > 1
        largest = np.abs(right).argmax()
        factor, offset = float(left[largest] / right[largest]), float(left[0] - right[0])
        if offset and _match(left, right + offset):
            counting = abs(offset) == 1 and _equal(left, np.round(left))
            meaning = ", as when positions count from 0 in Python and from 1 in R" * counting
            if meaning or several:
                yield f"A constant offset: {first} is {second} {offset:+.7g}{meaning}."
        if factor > 0 and abs(factor - 1) > PATTERN_TOLERANCE and _match(left, factor * right):
            meaning = _meaning_of(max(factor, 1 / factor), {*self.sizes, *self.left.shape})
            if meaning or several:
                yield f"A constant factor: {first} is {factor:.7g} times {second}{meaning}."

    def _each(self) -> list[tuple[FloatArray, str]]:
        return [(self.left, self.sides[0]), (self.right, self.sides[1])]


def _meaning_of(factor: float, sizes: Collection[int]) -> str:
    """What a factor above 1 usually stands for."""
    named = {
        100: "a percentage against a share",
        1000: "thousands against units",
        math.log(10): "natural logarithms against base 10",
    }
    for value, meaning in named.items():
        if math.isclose(factor, value, rel_tol=PATTERN_TOLERANCE):
            return f", which is {meaning}"
    for ratio, quantity in ((factor, "variance"), (factor * factor, "standard deviation")):
        size = ratio / (ratio - 1)
        n = round(size) if math.isfinite(size) else 0
        if abs(size - n) < ROUNDING and n > 1 and (n in sizes or n in GUESSABLE_SIZES):
            return f", as when a {quantity} divides by n against n - 1, with n = {n:,}"
    return ""


def _is_rounded(rounded: FloatArray, exact: FloatArray, decimals: int) -> bool:
    """Either way of breaking a tie counts. A result of all zeros says nothing."""
    on_grid = _equal(rounded, np.round(rounded, decimals))
    near = np.abs(rounded - exact) <= 0.5 * 10.0**-decimals * (1 + PATTERN_TOLERANCE)
    absent = np.isnan(rounded) & np.isnan(exact)
    return on_grid and bool(np.nan_to_num(rounded).any() and (near | absent).all())


def _match(left: FloatArray, right: FloatArray) -> bool:
    if left.shape != right.shape or not np.isfinite(right).any():
        return False
    floor = NEAR_ZERO * np.abs(right[np.isfinite(right)]).mean()
    return bool(np.allclose(left, right, PATTERN_TOLERANCE, floor, equal_nan=True))


def _equal(left: np.ndarray, right: np.ndarray) -> bool:
    return np.array_equal(left, right, equal_nan=True)


def _positions(count: int) -> str:
    return "one position" if count == 1 else f"{count:,} positions"
