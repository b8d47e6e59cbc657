"""Where the search for the regression's coefficients starts, and in what units it moves."""

import math
from typing import NamedTuple

import numpy as np

from parity.arrays import FloatArray
from parity.models.arima.refusal import Refusal
from parity.models.arima.spec import Spec, differenced
from parity.models.batch import NOT_ESTIMABLE, TOO_SHORT
from parity.stats.regression import LeastSquares, least_squares

STANDARD_ERRORS_A_UNIT = 10.0
COLLINEAR = (
    "its regressors depend on each other or on the constant, before or after differencing. "
    "Drop the redundant column"
)


class RegressionStart(NamedTuple):
    """As in R, several free regressors are searched along their principal axes, `rotation`."""

    rows: FloatArray  # the series, and the regressors after the rotation
    observed: int  # the times at which no row is missing
    rotation: FloatArray | None = None
    coefficients: FloatArray = np.empty(0)
    scales: FloatArray = np.empty(0)


def regression_start(spec: Spec, rows: FloatArray, free: int) -> RegressionStart:
    """Least squares on the differences, of which `free` coefficients are to be estimated."""
    terms, observed = len(rows) - 1, _complete(rows).shape[1]
    if observed <= spec.lost:
        raise Refusal(
            TOO_SHORT,
            f"differencing uses up {spec.lost:,} of its {observed:,} observations, and must leave "
            "one. Give a longer series, or difference less",
        )
    if not free:
        return RegressionStart(rows, observed, None, np.zeros(terms), np.ones(terms))
    if observed <= terms:
        raise Refusal(
            TOO_SHORT,
            f"its {observed:,} observations are too few for {terms:,} regression terms. "
            "Give a longer series, or fewer terms",
        )
    rotation = None
    if free == terms > 1:
        rotation = _principal_axes(_complete(rows[1:]))
        rows = np.vstack([rows[0], rotation.T @ rows[1:]])
    _, d, _, _, D, _, period = spec.orders
    changes = differenced(rows, [1] * d + [period] * D)
    usable = _complete(changes)
    is_informative = changes.shape[1] > terms and usable[1:].any()
    estimates = _least_squares(usable if is_informative else _complete(rows))
    return RegressionStart(rows, observed, rotation, *estimates)


def _complete(rows: FloatArray) -> FloatArray:
    missing = np.isnan(rows)
    return rows[:, ~missing.any(axis=0)] if missing.any() else rows


def _principal_axes(regressors: FloatArray) -> FloatArray:
    lengths = np.linalg.norm(regressors, axis=1, keepdims=True)
    if not lengths.all() or np.linalg.matrix_rank(regressors / lengths) < len(regressors):
        raise Refusal(NOT_ESTIMABLE, COLLINEAR)
    return np.linalg.svd(regressors.T, full_matrices=False).Vh.T


def _least_squares(rows: FloatArray) -> tuple[FloatArray, FloatArray]:
    terms, count = len(rows) - 1, rows.shape[1]
    fit = _on_one_term(rows[1], rows[0]) if terms == 1 else least_squares(rows[1:].T, rows[0])
    if len(fit.kept) < terms:
        raise Refusal(NOT_ESTIMABLE, COLLINEAR)
    variance = _extended_sum(fit.residuals**2) / (count - terms) if count > terms else 0.0
    if variance == 0:
        raise Refusal(
            NOT_ESTIMABLE,
            "its regression terms alone fit it exactly, which leaves no errors to model. "
            "Use AutoARIMA, or fix those coefficients",
        )
    errors = np.sqrt(variance * np.square(np.linalg.inv(fit.triangle)).sum(axis=1))
    return fit.coefficients, STANDARD_ERRORS_A_UNIT * errors


def _on_one_term(term: FloatArray, target: FloatArray) -> LeastSquares:
    """One Householder reflection, rounded as in R's `lm`, since the search amplifies a last bit."""
    length = math.copysign(float(np.sqrt(np.square(term, dtype=np.longdouble).sum())), term[0])
    if length == 0:
        raise Refusal(NOT_ESTIMABLE, COLLINEAR)
    mirror = term * (1 / length)
    mirror[0] += 1

    def reflected(values: FloatArray) -> FloatArray:
        weight = np.longdouble(-(mirror @ values) / mirror[0])  # R's BLAS rounds a * x + y once
        return (values + weight * mirror.astype(np.longdouble)).astype(np.float64)

    effects = reflected(target)
    coefficient, effects[0] = effects[:1] / -length, 0.0
    return LeastSquares(coefficient, reflected(effects), np.arange(1), np.array([[-length]]))


def _extended_sum(values: FloatArray) -> float:
    return float(values.cumsum(dtype=np.longdouble)[-1])
