"""Regression with seasonal ARIMA errors of given orders: R's `Arima`.

Box and Jenkins (1970); Hyndman and Khandakar (2008).
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from parity.arrays import FloatArray
from parity.data.options import flag, one_of, real_number, whole_number
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.kernels.arima.layout import Orders
from parity.kernels.arima.prediction import FILTERED
from parity.models.arima.estimates import ArimaEstimates
from parity.models.arima.fitting import (
    MAX_DIFFERENCES,
    MAX_ORDER,
    METHODS,
    Solution,
    check_size,
    evaluated,
    finish,
    method_named,
    solve,
)
from parity.models.arima.refusal import Refusal
from parity.models.arima.regression_start import regression_start
from parity.models.arima.spec import Span, Spec, check_regressor_names
from parity.models.batch import NOT_ESTIMABLE, Estimates
from parity.models.transformed import BoxCoxModel


@dataclass(frozen=True, repr=False)
class ARIMA(BoxCoxModel):
    """ARIMA(p,d,q)(P,D,Q), with a mean, drift and regressors where they are asked for.

    `fixed` and `init` have an entry for each coefficient, in the order of `Fit.params`, and None
    or NaN for one that is left to the search.
    """

    order: Sequence[int] = (0, 0, 0)
    seasonal: Sequence[int] = (0, 0, 0)
    _: KW_ONLY
    include_mean: bool = True
    include_drift: bool = False
    include_constant: bool | None = None
    method: str = "CSS-ML"
    fixed: Sequence[float | None] | None = None
    init: Sequence[float | None] | None = None
    transform_pars: bool = True
    n_cond: int = 0

    r_family: ClassVar[str] = "arima"
    takes_xreg: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "order", _three_orders("order", self.order))
        object.__setattr__(self, "seasonal", _three_orders("seasonal", self.seasonal))
        for name in ("include_mean", "include_drift", "transform_pars"):
            flag(name, getattr(self, name))
        if self.include_constant is not None:
            flag("include_constant", self.include_constant)
        one_of("method", self.method, METHODS)
        object.__setattr__(self, "n_cond", whole_number("n_cond", self.n_cond, 0, 10**9))
        for name in ("fixed", "init"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, _coefficient_list(name, given))

    def given_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in super().given_options()}

    def seconds_per_observation(self) -> float:
        return 2e-5

    def estimate_on_scale(self, panel: Panel, windows: Windows) -> Estimates:
        check_regressor_names(panel.xreg_names)
        return ArimaEstimates(panel, windows, self._name(), self._fit)

    def restore_on_scale(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        """`params` is R's `coef(fit)`. `sigma2` and the criteria come out as in that fit."""
        check_regressor_names(panel.xreg_names)
        return ArimaEstimates(
            panel, Windows.whole(panel), self._name(), lambda span: self._load(params, span)
        )

    def _name(self) -> str:
        seasonal = "({},{},{})".format(*self.seasonal) if any(self.seasonal) else ""
        return "ARIMA({},{},{})".format(*self.order) + seasonal

    def _spec(self, span: Span) -> tuple[Spec, list[str]]:
        """The model that R would fit, and what it would leave out."""
        notes = []
        (p, d, q), (P, D, Q) = self.order, self.seasonal
        if span.period == 1 and P + D + Q:
            P = D = Q = 0
            notes.append(
                "The series has no period, so as in R the seasonal orders were left out. "
                "Pass period= to use them."
            )
        mean, drift = self.include_mean, self.include_drift
        if self.include_constant is not None:
            mean = self.include_constant
            drift = self.include_constant and (drift or d + D == 1)
        if drift and d + D > 1:
            drift = False
            notes.append("As in R, no drift was fitted, since there are two or more differences.")
        orders = Orders(p, d, q, P, D, Q, span.period)
        return Spec(orders, bool(mean) and d + D == 0, bool(drift), span.regressors), notes

    def _fit(self, span: Span) -> Solution:
        spec, notes = self._spec(span)
        fixed, init = _matched("fixed", self.fixed, spec), _matched("init", self.init, spec)
        p, _, q, P, _, _, _ = spec.orders
        free = np.isnan(fixed)
        # The transform ties the AR coefficients together, so none of them can be held.
        transform = self.transform_pars and free[:p].all() and free[p + q : p + q + P].all()
        method = method_named(self.method, bool(transform), self.init is not None, self.n_cond)
        rows = spec.rows(span.values, span.xreg)
        regression = regression_start(spec, rows, int(free[spec.arma_count :].sum()))
        solution = solve(spec, regression, method, fixed, None if self.init is None else init)
        solution.notes = notes
        return finish(solution, span)

    def _load(self, params: Mapping[str, float], span: Span) -> Solution:
        spec, notes = self._spec(span)
        if set(params) != set(spec.names):
            raise InputError(
                f"{spec.label} has the coefficients {spec.names}, but params gives "
                f"{list(params)}. Use the options that R's fit had, such as include_drift."
            )
        check_size(spec)
        regression_start(spec, spec.rows(span.values, span.xreg), 0)
        coefficients = np.array([real_number(name, params[name]) for name in spec.names])
        free = np.isnan(_matched("fixed", self.fixed, spec))
        n_cond = self.n_cond if self.method == "CSS" else FILTERED
        solution = evaluated(spec, coefficients, free, n_cond, span)
        solution.notes = notes
        return solution


def _three_orders(name: str, given: Any) -> tuple[int, int, int]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    orders = list(given) if is_list else []
    if len(orders) != 3:
        raise InputError(f"{name} must be three whole numbers such as (1, 1, 0), not {given!r}.")
    return (
        whole_number(f"The AR order in {name}", orders[0], 0, MAX_ORDER),
        whole_number(f"The number of differences in {name}", orders[1], 0, MAX_DIFFERENCES),
        whole_number(f"The MA order in {name}", orders[2], 0, MAX_ORDER),
    )


def _coefficient_list(name: str, given: Any) -> tuple[float, ...]:
    if isinstance(given, str | Mapping):
        raise InputError(
            f"{name} must list every coefficient in order, with None for a free one, not {given!r}."
        )
    return tuple(
        math.nan if value is None or value != value else real_number(f"Each of {name}", value)
        for value in (given if isinstance(given, Iterable) else [given])
    )


def _matched(name: str, given: Sequence[float | None] | None, spec: Spec) -> FloatArray:
    if given is None:
        return np.full(spec.size, np.nan)
    if len(given) != spec.size:
        raise Refusal(
            NOT_ESTIMABLE,
            f"{name} has {len(given)} entries for the coefficients {spec.names}. "
            "Give one for each, with None for a free one",
        )
    return np.array(given, dtype=np.float64)
