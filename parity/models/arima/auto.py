"""ARIMA with searched orders: R's `auto.arima` (Hyndman and Khandakar 2008)."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, one_of, real_number, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.models.arima.candidates import Candidates
from parity.models.arima.differences import Remainder, fit_constant, fit_polynomial
from parity.models.arima.estimates import ArimaEstimates
from parity.models.arima.fitting import MAX_DIFFERENCES, MAX_ORDER, METHODS, Criteria, Solution
from parity.models.arima.refusal import Refusal
from parity.models.arima.search import Candidate, exhaustive, opening, stepwise
from parity.models.arima.spec import Span, check_regressor_names
from parity.models.batch import MISSING_VALUES, NOT_ESTIMABLE, TOO_SHORT, Estimates
from parity.models.transformed import BoxCoxModel
from parity.stats.differencing import (
    ALPHA_RANGE,
    SEASONAL_TESTS,
    UNIT_ROOT_TESTS,
    is_constant,
    ndiffs,
    nsdiffs,
)

EXACT_UP_TO_LENGTH = 150
EXACT_UP_TO_PERIOD = 12
SHORT_SERIES = 10  # below this, the search starts from smaller orders
TOO_SHORT_FOR_AICC = 3

_WHOLE_NUMBERS = {
    **dict.fromkeys(("max_p", "max_q", "max_P", "max_Q"), (0, MAX_ORDER)),
    **dict.fromkeys(("start_p", "start_q", "start_P", "start_Q"), (0, MAX_ORDER)),
    **dict.fromkeys(("d", "D", "max_d", "max_D"), (0, MAX_DIFFERENCES)),
    "max_order": (0, 4 * MAX_ORDER),
    "nmodels": (1, None),
    "truncate": (1, None),
}
_FLAGS = ("stationary", "seasonal", "stepwise", "trace", "approximation", "allowdrift", "allowmean")
_OPTIONAL = ("d", "D", "truncate", "approximation")
_NO_MODEL = "none of the models tried could be estimated. Give more data, or rescale it"


@dataclass(frozen=True, repr=False)
class AutoARIMA(BoxCoxModel):
    """Tests choose the differences, and an information criterion the other orders.

    `Fit.trace` always lists the models tried; `trace=True` prints them with the fit.
    """

    d: int | None = None
    D: int | None = None
    _: KW_ONLY
    max_p: int = 5
    max_q: int = 5
    max_P: int = 2
    max_Q: int = 2
    max_order: int = 5
    max_d: int = 2
    max_D: int = 1
    start_p: int = 2
    start_q: int = 2
    start_P: int = 1
    start_Q: int = 1
    stationary: bool = False
    seasonal: bool = True
    ic: str = "aicc"
    stepwise: bool = True
    nmodels: int = 94
    trace: bool = False
    approximation: bool | None = None
    method: str | None = None
    truncate: int | None = None
    test: str = "kpss"
    test_args: Mapping[str, Any] = field(default_factory=dict, hash=False)
    seasonal_test: str = "seas"
    allowdrift: bool = True
    allowmean: bool = True

    r_family: ClassVar[str] = "auto_arima"
    takes_xreg: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.given_options().items():
            if value is None and name in _OPTIONAL:
                continue
            if name in _WHOLE_NUMBERS:
                object.__setattr__(self, name, whole_number(name, value, *_WHOLE_NUMBERS[name]))
            elif name in _FLAGS:
                object.__setattr__(self, name, flag(name, value))
        one_of("ic", self.ic, Criteria._fields)
        one_of("method", self.method, (None, *METHODS))
        one_of("test", self.test, UNIT_ROOT_TESTS)
        one_of("seasonal_test", self.seasonal_test, SEASONAL_TESTS)
        _check_test_args(self.test_args)

    def seconds_per_observation(self) -> float:
        return 2e-4 if self.stepwise else 1e-3

    def spots_constants(self) -> bool:
        return True

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> Estimates:
        check_regressor_names(panel.xreg_names)
        return ArimaEstimates(panel, windows, "AutoARIMA", self._fit, self.trace)

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        raise InputError(
            "Coefficients do not say how often R differenced. "
            "Load them with ARIMA(order, seasonal), using the orders that R chose."
        )

    def _fit(self, whole: Span) -> Solution:
        observed = np.flatnonzero(whole.values == whole.values)
        if not len(observed):
            raise Refusal(MISSING_VALUES, "all of its values are missing. Give some data")
        span = whole.after(int(observed[0]))
        if is_constant(span.values):
            solution = fit_constant(span, self.allowmean)
        else:
            d, D, changes = self._differences(span)
            if is_constant(changes):
                solution = fit_polynomial(span, d, D, changes, self.method or "CSS-ML")
            else:
                span, solution = self._search(span, d, D, len(observed))
            if D > 1 or d + D > 2:
                solution.notes.append(
                    f"So many differences (d={d}, D={D}) are not recommended. Consider fewer."
                )
        solution.skipped = len(whole.values) - len(span.values)
        if solution.skipped and solution.spec.drift:
            solution.notes.append(
                f"The fit left out the first {solution.skipped:,} values, and R then adds as many "
                "steps of drift to every forecast. These are R's forecasts: to avoid the jump, "
                "drop those values from the series."
            )
        return solution

    def _period(self, span: Span) -> int:
        return span.period if self.seasonal else 1

    def _differences(self, span: Span) -> tuple[int, int, FloatArray]:
        period, remainder = self._period(span), Remainder(span)
        d, D = (0, 0) if self.stationary else (self.d, self.D)
        if period == 1 or (D is None and len(span.values) <= 2 * period):
            D = 0
        seasonal_test = partial(nsdiffs, period=period, test=self.seasonal_test, max_D=self.max_D)
        D = remainder.difference(period, D, seasonal_test)
        plain_test = partial(ndiffs, test=self.test, max_d=self.max_d, **self.test_args)
        d = remainder.difference(1, d, plain_test)
        if not len(remainder.values):
            raise Refusal(
                TOO_SHORT,
                f"d={d} and D={D} leave none of its {len(span.values):,} observations. "
                "Give a longer series, or difference less",
            )
        return d, D, remainder.values

    def _largest(self, period: int, observations: int, differences: int) -> Candidate:
        most = observations // 3
        most_seasonal = most // period if period > 1 else 0
        P, Q = min(self.max_P, most_seasonal), min(self.max_Q, most_seasonal)
        p = min(self.max_p, period - 1 if P else most, most)
        q = min(self.max_q, period - 1 if Q else most, most)
        constant = (self.allowmean and differences == 0) or (self.allowdrift and differences == 1)
        return Candidate(p, q, P, Q, constant)

    def _search(self, span: Span, d: int, D: int, observations: int) -> tuple[Span, Solution]:
        approximate = self.approximation
        if approximate is None:
            approximate = len(span.values) > EXACT_UP_TO_LENGTH or span.period > EXACT_UP_TO_PERIOD
        if approximate and self.truncate is not None and len(span.values) > self.truncate:
            if span.xreg is not None:
                raise Refusal(NOT_ESTIMABLE, "R cannot truncate regressors. Leave truncate out")
            span = span.after(len(span.values) - self.truncate)
        ic = "aic" if observations <= TOO_SHORT_FOR_AICC else self.ic
        candidates = Candidates(span, d, D, ic, self.method)
        if approximate:
            candidates.calibrate(observations)
        largest = self._largest(self._period(span), observations, d + D)
        search = self._search_stepwise if self.stepwise else self._search_all
        solution = None
        while solution is None:  # see Candidates.keep
            solution = search(candidates, largest, approximate)
        return span, solution

    def _search_stepwise(
        self, candidates: Candidates, largest: Candidate, approximate: bool
    ) -> Solution | None:
        first = opening(self._start(len(candidates.span.values), largest), largest)
        if len(first) > self.nmodels:
            reason = f"the search opens with {len(first)} models. Raise nmodels to that or more"
            raise Refusal(NOT_ESTIMABLE, reason)
        score = partial(candidates.score, approximate=approximate)
        tried, cut_short = stepwise(score, first, largest, self.nmodels)
        ranked = sorted(tried, key=lambda trial: trial[1])
        winner, ic = ranked[0]
        refits = (each for each, _ in ranked if candidates.score(each, False) < math.inf)
        if approximate and (refitted := next(refits, None)) is not None:
            solution = candidates.keep(refitted, False)
        elif ic < math.inf or self.method == "CSS":
            solution = candidates.keep(winner, approximate)
        else:
            raise Refusal(NOT_ESTIMABLE, _NO_MODEL)
        if solution and cut_short:
            solution.notes.append(f"The stepwise search stopped early, at nmodels={self.nmodels}.")
        return solution

    def _start(self, length: int, largest: Candidate) -> Candidate:
        p, q = min(self.start_p, largest.p), min(self.start_q, largest.q)
        if length < SHORT_SERIES:
            return Candidate(min(p, 1), min(q, 1), 0, 0, largest.constant)
        P, Q = min(self.start_P, largest.P), min(self.start_Q, largest.Q)
        return Candidate(p, q, P, Q, largest.constant)

    def _search_all(
        self, candidates: Candidates, largest: Candidate, approximate: bool
    ) -> Solution | None:
        score = partial(candidates.score, approximate=approximate)
        winner = exhaustive(score, largest, self.max_order)
        if winner is None:
            raise Refusal(NOT_ESTIMABLE, _NO_MODEL)
        if approximate and candidates.score(winner, False, traced=False) == math.inf:
            return self._search_all(candidates, largest, False)
        return candidates.keep(winner, False)


def _check_test_args(given: Any) -> None:
    if not isinstance(given, Mapping) or not set(given) <= {"alpha", "type"}:
        raise InputError(f'test_args must be a dict of "alpha" and "type", not {given!r}.')
    real_number("alpha in test_args", given.get("alpha", ALPHA_RANGE[0]), *ALPHA_RANGE)
    one_of("type in test_args", given.get("type", "level"), ("level", "trend"))
