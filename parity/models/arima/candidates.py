"""Fitting and scoring the models of one search, as `auto.arima` does."""

import math

import numpy as np

from parity.kernels.arima.layout import Orders
from parity.kernels.arima.prediction import FILTERED
from parity.models.arima.fitting import (
    Criteria,
    Solution,
    Trial,
    finish,
    method_named,
    run_filter,
    solve,
)
from parity.models.arima.refusal import Refusal
from parity.models.arima.regression_start import RegressionStart, regression_start
from parity.models.arima.search import Candidate
from parity.models.arima.spec import Span, Spec

LEAST_ROOT = 1.01
SAME_SCORE = 1e-6  # a smaller change in the winner's criterion is not worth another search


class Candidates:
    """The models with given differences on one span. Each is fitted once by each method."""

    def __init__(self, span: Span, d: int, D: int, ic: str, method: str | None) -> None:
        self.span, self.d, self.D, self.ic, self.method = span, d, D, ic, method
        self.observations = int(np.count_nonzero(span.values == span.values))
        self.offset = 0.0
        self.trace: list[Trial] = []
        self._regressions: dict[bool, RegressionStart] = {}
        self._solutions: dict[tuple[Candidate, str], Solution | None] = {}

    def calibrate(self, observations: int) -> None:
        """Shift conditional criteria so that they equal the exact ones for the simplest model."""
        simplest = self._solution(Candidate(0, 0, 0, 0, self.d + self.D == 0), "CSS-ML")
        if simplest is not None:
            with np.errstate(divide="ignore"):
                log_variance = np.log(run_filter(simplest, self.span).squares / simplest.used)
            self.offset = -2 * simplest.loglik - observations * float(log_variance)

    def score(self, candidate: Candidate, approximate: bool, traced: bool = True) -> float:
        """The criterion; infinite for a model that fails, or whose fit cannot be trusted."""
        solution = self._solution(candidate, self._method(approximate))
        ic = math.inf
        if solution is not None and _has_standard_errors(solution):
            ic = getattr(self._criteria(solution, approximate), self.ic)
        if math.isnan(ic):
            ic = math.inf
        if traced:
            self.trace.append(Trial(self._spec(candidate), ic, approximate))
        return ic

    def keep(self, candidate: Candidate, approximate: bool) -> Solution | None:
        """The finished fit of the chosen model.

        None if, fitted with R's rounding, it scores otherwise. The search must then start again.
        """
        method, promised = self._method(approximate), self.score(candidate, approximate, False)
        solution = self._solution(candidate, method, final=True)
        if abs(self.score(candidate, approximate, False) - promised) > SAME_SCORE:
            self.trace = []
            return None
        solution = solution or self._solve(candidate, method, 0.0, True)
        finish(solution, self.span, self.observations)
        solution.criteria = self._criteria(solution, approximate)
        solution.trace = self.trace
        return solution

    def _method(self, approximate: bool) -> str:
        return self.method or ("CSS" if approximate else "CSS-ML")

    def _spec(self, candidate: Candidate) -> Spec:
        p, q, P, Q, constant = candidate
        orders, differences = Orders(p, self.d, q, P, self.D, Q, self.span.period), self.d + self.D
        mean, drift = constant and differences == 0, constant and differences == 1
        return Spec(orders, mean, drift, self.span.regressors)

    def _solution(self, candidate: Candidate, method: str, final: bool = False) -> Solution | None:
        key = candidate, method
        known = self._solutions.get(key)
        if key not in self._solutions or (final and known and not known.final):
            try:
                self._solutions[key] = self._solve(candidate, method, LEAST_ROOT, final)
            except Refusal:
                self._solutions[key] = None
        return self._solutions[key]

    def _solve(self, candidate: Candidate, method: str, least_root: float, final: bool) -> Solution:
        spec = self._spec(candidate)
        if candidate.constant not in self._regressions:
            rows = spec.rows(self.span.values, self.span.xreg)
            self._regressions[candidate.constant] = regression_start(spec, rows, len(rows) - 1)
        settings = method_named(method, least_root=least_root)
        return solve(spec, self._regressions[candidate.constant], settings, final=final)

    def _criteria(self, solution: Solution, approximate: bool) -> Criteria:
        count = self.observations - solution.spec.lost
        if solution.n_cond == FILTERED:
            deviance = -2 * solution.loglik
        else:
            deviance = (self.offset if approximate else 0.0) + 2 * count * solution.objective
        return Criteria.of(deviance, solution.spec.size, count)


def _has_standard_errors(solution: Solution) -> bool:
    variances = [] if solution.vcov is None else solution.vcov.diagonal().tolist()
    return all(variance >= 0 for variance in variances)
