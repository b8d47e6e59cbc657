"""Least squares that treats dependent columns as R's `lm` does."""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray, IntArray

# A column is left out when the earlier ones explain all but this share of its length.
DEPENDENT = 1e-7


class LeastSquares(NamedTuple):
    coefficients: FloatArray  # 0 for a column that was left out
    residuals: FloatArray
    kept: IntArray
    triangle: FloatArray  # R of the kept columns' QR decomposition

    def t_value(self, column: int) -> float:
        """A coefficient over its standard error; NaN where that is undefined."""
        freedom = len(self.residuals) - len(self.kept)
        if column not in self.kept or freedom == 0:
            return math.nan
        row = np.linalg.inv(self.triangle)[np.searchsorted(self.kept, column)]
        error = np.sqrt((row @ row) * (self.residuals @ self.residuals) / freedom)
        with np.errstate(all="ignore"):
            return float(self.coefficients[column] / error)

    def aic(self) -> float:
        count = len(self.residuals)
        with np.errstate(divide="ignore"):
            log_variance = float(np.log(self.residuals @ self.residuals / count))
        return count * (math.log(2 * math.pi) + 1 + log_variance) + 2 * (len(self.kept) + 1)


def least_squares(columns: FloatArray, target: FloatArray) -> LeastSquares:
    """Regress `target` on the columns, leaving out each one that the earlier ones explain."""
    lengths = np.linalg.norm(columns, axis=0)
    kept = np.flatnonzero(lengths)
    while True:
        basis, triangle = np.linalg.qr(columns[:, kept])
        unexplained = np.abs(triangle.diagonal())
        dependent = unexplained < DEPENDENT * lengths[kept[: len(unexplained)]]
        if not dependent.any():
            break
        kept = np.delete(kept, dependent.argmax())
    kept, triangle = kept[: len(triangle)], triangle[:, : len(triangle)]
    coefficients = np.zeros(columns.shape[1])
    coefficients[kept] = np.linalg.solve(triangle, basis.T @ target)
    is_saturated = len(kept) == len(target)
    residuals = np.zeros(len(target)) if is_saturated else target - columns @ coefficients
    return LeastSquares(coefficients, residuals, kept, triangle)
