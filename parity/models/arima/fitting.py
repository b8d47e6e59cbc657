"""One ARIMA model fitted to one span."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.kernels.arima.estimation import (
    NOT_STATIONARY,
    ROOT_TOO_SMALL,
    SINGULAR,
    Method,
    estimate,
)
from parity.kernels.arima.layout import memory_of
from parity.kernels.arima.optimiser import NOT_FINITE
from parity.kernels.arima.prediction import FILTERED, predict
from parity.kernels.bfgs import CONVERGED
from parity.models.arima.refusal import Refusal
from parity.models.arima.regression_start import RegressionStart
from parity.models.arima.spec import Span, Spec
from parity.models.batch import NOT_ESTIMABLE, TOO_SHORT
from parity.parallel import stop_if_abandoned

METHODS = ("CSS-ML", "ML", "CSS")
MAX_ORDER = 100  # R's limit on the AR coefficients that it transforms
MAX_DIFFERENCES = 10
MAX_STATES = 350  # R's own limit
MAX_LOST = 1_000
# The Kalman filter rounds as R does, and costs about this much an observation beside the square of
# its state. Up to a budget it runs wherever rounding may decide; the fast likelihood does the rest.
FILTER_OVERHEAD = 400
FILTER_BUDGET = 1_500_000
NOISY_FILTER_BUDGET = 30_000_000  # a noisy start can change the model, not just its last digits

_REASONS = {
    NOT_FINITE: "its likelihood is not finite at a point that the search reached, as when the "
    "model fits exactly or nears a unit root. Try lower orders, or other differences",
    NOT_STATIONARY: "the AR part that the likelihood search starts from is not stationary. "
    'Difference the series, or use method="ML"',
    SINGULAR: "the Hessian of its likelihood is singular. "
    "Rescale very large or small values, or use fewer coefficients",
    ROOT_TOO_SMALL: "a root lies too near the unit circle. Use other orders",
}


class Criteria(NamedTuple):
    aic: float
    aicc: float
    bic: float

    @staticmethod
    def of(deviance: float, coefficients: int, observations: int) -> "Criteria":
        """As in R, the variance counts too, and AICc's correction may come out negative."""
        count = coefficients + 1
        aic, spare = deviance + 2 * count, observations - count - 1
        correction = 2 * count * (count + 1) / spare if spare else math.inf
        log_observations = math.log(observations) if observations > 0 else math.nan
        return Criteria(aic, aic + correction, aic + count * (log_observations - 2))


class Trial(NamedTuple):
    """A model that a search tried."""

    spec: Spec
    ic: float
    approximate: bool


@dataclass
class Solution:
    """A model with its coefficients. The later fields are filled in for one that is kept."""

    spec: Spec
    coefficients: FloatArray
    free: BoolArray
    vcov: FloatArray | None  # of the free coefficients; None if they were loaded
    objective: float
    used: int  # the observations left after differencing
    n_cond: int  # FILTERED, unless the conditional sum of squares was minimised
    converged: bool = True
    final: bool = True
    sigma2: float = math.nan
    criteria: Criteria | None = None
    skipped: int = 0  # leading observations that the fit left out
    flat: float | None = None  # a constant series' value, which is forecast with certainty
    trace: list[Trial] | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def free_count(self) -> int:
        return int(np.count_nonzero(self.free))

    @property
    def loglik(self) -> float:
        return -self.used * (self.objective + 0.5 + 0.5 * math.log(2 * math.pi))


class Prediction(NamedTuple):
    """Forecasts are of the regression's errors, a row a stop, with variances over `sigma2`."""

    residuals: FloatArray
    objective: float
    squares: float
    means: FloatArray
    variances: FloatArray


def method_named(
    name: str,
    transform: bool = True,
    start_given: bool = False,
    n_cond: int = 0,
    least_root: float = 0.0,
) -> Method:
    return Method(name != "ML", name != "CSS", transform, start_given, n_cond, least_root, False)


def check_size(spec: Spec) -> None:
    if spec.states > MAX_STATES:
        raise Refusal(
            NOT_ESTIMABLE,
            f"it reaches lag {spec.states:,}, and as in R the limit is {MAX_STATES}. "
            "Model so long a season with Fourier terms in xreg",
        )
    if spec.lost > MAX_LOST:
        raise Refusal(
            NOT_ESTIMABLE,
            f"its differences reach lag {spec.lost:,}, past the limit of {MAX_LOST:,}. "
            "Model so long a season with Fourier terms in xreg",
        )


def solve(
    spec: Spec,
    regression: RegressionStart,
    method: Method,
    fixed: FloatArray | None = None,
    init: FloatArray | None = None,
    final: bool = True,
) -> Solution:
    """Estimate the coefficients that are NaN in `fixed`, from those that are not in `init`.

    A fit that is not `final` is wanted for its criterion, which R's usual rounding barely moves.
    """
    check_size(spec)
    stop_if_abandoned()
    first, rows = spec.arma_count, regression.rows
    start, scales = np.zeros(spec.size), np.ones(spec.size)
    start[first:], scales[first:] = regression.coefficients, regression.scales
    if init is not None:
        start = np.where(np.isnan(init), start, init)
    fixed = np.full(spec.size, np.nan) if fixed is None else fixed
    memory = memory_of(spec.orders, rows)
    cost = rows.shape[1] * ((spec.states + spec.lost) ** 2 + FILTER_OVERHEAD)
    # Without differences there is no large prior variance, and R's rounding is mostly harmless.
    wants_filter = method.exact and spec.lost > 0 and cost <= FILTER_BUDGET
    for literal in (wants_filter and final, True):
        values, settings = fixed.copy(), method._replace(literal=literal)
        outcome, objective, vcov, noisy = estimate(
            spec.orders, settings, rows, start, scales, values, memory
        )
        if not noisy or cost > NOISY_FILTER_BUDGET:
            break
    used = regression.observed - spec.lost
    if outcome in _REASONS:
        raise _refusal(spec, used, outcome)
    vcov /= used
    if (rotation := regression.rotation) is not None:
        values[first:] = rotation @ values[first:]
        vcov[-len(rotation) :] = rotation @ vcov[-len(rotation) :]
        vcov[:, -len(rotation) :] = vcov[:, -len(rotation) :] @ rotation.T
    n_cond = FILTERED if method.exact else method.n_cond
    converged, final = outcome == CONVERGED, literal or not wants_filter
    return Solution(spec, values, np.isnan(fixed), vcov, objective, used, n_cond, converged, final)


def _refusal(spec: Spec, used: int, outcome: int) -> Refusal:
    """R tries any series that differencing leaves, so only a failure shows that it is too short."""
    wanted = spec.size + spec.orders.p + spec.orders.P * spec.orders.period
    if used > wanted:
        return Refusal(NOT_ESTIMABLE, _REASONS[outcome])
    return Refusal(
        TOO_SHORT,
        f"after differencing it has {used:,} observations, and its lags and coefficients take up "
        f"{wanted:,}. Give a longer series, or lower orders",
    )


def run_filter(
    solution: Solution,
    span: Span,
    stops: IntArray | None = None,
    horizon: int = 0,
    with_variances: bool = False,
) -> Prediction:
    """The residuals of the whole span, or forecasts from `stops`, which count from its start."""
    orders, rows = solution.spec.orders, solution.spec.rows(span.values, span.xreg)
    n_cond = solution.n_cond if stops is None else FILTERED
    stops = np.array([len(span.values)]) if stops is None else stops
    means = np.empty((len(stops), horizon))
    variances = np.empty((len(stops), horizon if with_variances else 0))
    memory = memory_of(orders, rows)
    residuals, objective, squares = predict(
        orders, solution.coefficients, rows, n_cond, stops, means, variances, memory
    )
    return Prediction(residuals, objective, squares, means, variances)


def finish(solution: Solution, span: Span, observations: int | None = None) -> Solution:
    """Add the residuals' variance and the criteria. `observations` defaults to their number."""
    residuals = run_filter(solution, span).residuals
    residuals = residuals[residuals == residuals]
    count = (len(residuals) if observations is None else observations) - solution.spec.lost
    with np.errstate(all="ignore"):
        solution.sigma2 = float(residuals @ residuals / (count - solution.free_count))
    if solution.n_cond == FILTERED:
        solution.criteria = Criteria.of(-2 * solution.loglik, solution.free_count, count)
    return solution


def evaluated(
    spec: Spec, coefficients: FloatArray, free: BoolArray, n_cond: int, span: Span
) -> Solution:
    """Known coefficients, scored on a span as if those that are `free` had been fitted to it."""
    solution = Solution(spec, coefficients, free, None, math.nan, 0, n_cond)
    solution.objective = run_filter(solution, span).objective
    missing = np.isnan(spec.rows(span.values, span.xreg)).any(axis=0)
    solution.used = int(np.count_nonzero(~missing)) - spec.lost
    return finish(solution, span)
