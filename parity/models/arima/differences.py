"""How often `auto.arima` differences a series, and what it fits when that leaves a constant."""

from collections.abc import Callable

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.arima.layout import Orders
from parity.models.arima.fitting import Solution, finish, method_named, solve
from parity.models.arima.refusal import Refusal
from parity.models.arima.regression_start import COLLINEAR, regression_start
from parity.models.arima.spec import Span, Spec, differenced
from parity.models.batch import NOT_ESTIMABLE
from parity.rcompat import mean
from parity.stats.differencing import is_constant
from parity.stats.regression import least_squares


class Remainder:
    """A series less its regression, differenced step by step along with its varying regressors."""

    def __init__(self, span: Span) -> None:
        self.values = span.values
        columns = [] if span.xreg is None else list(span.xreg.T)
        self.regressors = [column for column in columns if not is_constant(column)]
        if self.regressors:
            self.values = _regression_residuals(span.values, self.regressors)

    def difference(self, lag: int, given: int | None, test: Callable[[FloatArray], int]) -> int:
        """Take the differences given, or else those that the test finds and the data can bear."""
        count = test(self.values) if given is None else given
        if given is None and count:
            if any(is_constant(differenced(row, [lag] * count)) for row in self.regressors):
                count -= 1
            if count and np.isnan(differenced(self.values, [lag] * count)).all():
                count -= 1
        self.values = differenced(self.values, [lag] * count)
        self.regressors = [differenced(row, [lag] * count) for row in self.regressors]
        return count


def _regression_residuals(values: FloatArray, regressors: list[FloatArray]) -> FloatArray:
    design = np.column_stack([np.ones(len(values)), *regressors])
    described = ~np.isnan(design).any(axis=1)
    usable = described & ~np.isnan(values)
    sizes = np.linalg.svd(design[described], compute_uv=False)
    if not usable.any() or sizes.min() < np.finfo(float).eps * sizes.sum():
        raise Refusal(NOT_ESTIMABLE, COLLINEAR)
    residuals = values.copy()
    residuals[usable] = least_squares(design[usable], values[usable]).residuals
    return residuals


def fit_constant(span: Span, allow_mean: bool) -> Solution:
    """For a constant series. R drops the regressors, and forecasts the value with certainty."""
    spec = Spec(Orders(0, 0, 0, 0, 0, 0, span.period), mean=allow_mean)
    fixed = np.array([mean(span.values)] * allow_mean, dtype=np.float64)
    solution = _fit(spec, span, "CSS-ML", fixed)
    solution.flat = float(span.values[0])
    if span.regressors:
        solution.notes.append("The series is constant, so as in R the regressors were left out.")
    return solution


def fit_polynomial(span: Span, d: int, D: int, changes: FloatArray, method: str) -> Solution:
    """For a series whose differences, `changes`, are constant. The constant is not estimated."""
    orders = Orders(0, d, 0, 0, D, 0, span.period)
    if span.regressors:
        return _fit(Spec(orders, d + D == 0, False, span.regressors), span, method, None)
    if (d > 2 and D == 0) or (d == 0 and D > 1):
        raise Refusal(NOT_ESTIMABLE, "it follows a simple polynomial. Use fewer differences")
    if d + D > 1:
        return _fit(Spec(orders), span, method, None)
    constant = np.array([mean(changes / span.period if D else changes)])
    return _fit(Spec(orders, d + D == 0, d + D == 1), span, method, constant)


def _fit(spec: Spec, span: Span, method: str, fixed: FloatArray | None) -> Solution:
    free = spec.size if fixed is None else 0
    regression = regression_start(spec, spec.rows(span.values, span.xreg), free)
    solution = finish(solve(spec, regression, method_named(method), fixed), span)
    solution.trace = []
    return solution
