"""What an ARIMA fit shows: standard errors, roots, the search's trace and R's printout."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.arrays import FloatArray
from parity.models.arima.fitting import Solution

NEGLIGIBLE = 1e-8  # R drops trailing coefficients below this before it finds roots


def details_of(solution: Solution) -> dict[str, Any]:
    p, d, q, P, D, Q, period = solution.spec.orders
    ar, ma, sar, sma, _ = np.split(solution.coefficients, np.cumsum([p, q, P, Q]))
    details: dict[str, Any] = {
        "order": (p, d, q),
        "seasonal": (P, D, Q),
        "converged": solution.converged,
        "roots": {"ar": _roots(-ar, -sar, period), "ma": _roots(ma, sma, period)},
    }
    if solution.vcov is not None:
        names = pd.Index(solution.spec.names, dtype=str)[solution.free]
        with np.errstate(invalid="ignore"):
            details["se"] = pd.Series(np.sqrt(solution.vcov.diagonal()), names)
        details["vcov"] = pd.DataFrame((solution.vcov + solution.vcov.T) / 2, names, names)
    if solution.trace is not None:
        trials = [(spec.label, ic, approximate) for spec, ic, approximate in solution.trace]
        details["trace"] = pd.DataFrame(trials, columns=["model", "ic", "approximation"])
    return details


def _roots(plain: FloatArray, seasonal: FloatArray, period: int) -> NDArray[np.complex128]:
    """Of the product. Each seasonal root gives `period` roots, evenly spaced on a circle."""
    turns = np.exp(2j * np.pi * np.arange(period if len(seasonal) else 0) / period)
    on_circles = np.outer(_factor_roots(seasonal) ** (1 / period), turns)
    return np.concatenate([_factor_roots(plain), on_circles.ravel()])


def _factor_roots(coefficients: FloatArray) -> NDArray[np.complex128]:
    degree = np.flatnonzero(np.abs(coefficients) > NEGLIGIBLE).max(initial=-1) + 1
    return np.roots([*coefficients[:degree][::-1], 1.0]).astype(np.complex128)


def summary_of(solution: Solution, details: Mapping[str, Any], with_trace: bool) -> str:
    scores = f"sigma^2 = {_significant(solution.sigma2)}:  log likelihood = {solution.loglik:.2f}"
    if solution.criteria is not None:
        scores += "\nAIC={:.2f}   AICc={:.2f}   BIC={:.2f}".format(*solution.criteria)
    parts = [_coefficient_table(solution, details.get("se")), scores]
    if with_trace and solution.trace:
        parts.append(f"Models tried:\n{details['trace'].to_string(index=False)}")
    return "\n\n".join(filter(None, parts))


def _coefficient_table(solution: Solution, errors: "pd.Series[float] | None") -> str:
    spec = solution.spec
    if not spec.size:
        return ""
    table = pd.DataFrame([solution.coefficients], [""], spec.names)
    if errors is not None and len(errors):
        table.loc["s.e."] = errors.reindex(table.columns, fill_value=0.0)
    if not spec.drift and not spec.regressors:
        table = table.rename(columns={"intercept": "mean"})
    return f"Coefficients:\n{table.to_string(float_format='{:.4f}'.format, line_width=100)}"


def _significant(value: float) -> str:
    """Four digits, but as in R never fewer than the whole part has."""
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e10 else f"{value:.4g}"
