"""From the metrics that a user names to scores, each with a reason where it is not a number."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import real_number
from parity.errors import InputError
from parity.metrics.catalogue import DEFAULT, NOTHING_SCORED, catalogue
from parity.metrics.costs import Cost
from parity.metrics.evaluation import Evaluator
from parity.metrics.expression import Expression
from parity.metrics.metric import Metric
from parity.metrics.terms import TIE_TOLERANCE, actual, error, forecast

NOT_A_NUMBER = "undefined: the formula gives no finite number"
_ALIASES = {"theilsu": "theilu", "oosr2": "r2oos"}


def resolve_metrics(
    metrics: Any = None, levels: Iterable[float] = (), tie_tolerance: float = TIE_TOLERANCE
) -> list[Metric]:
    """Metrics from names in any letter case, "all", Metrics, costs, and plain functions."""
    known = catalogue(levels, real_number("tie_tolerance", tie_tolerance, least=0))
    if metrics is None:
        metrics = DEFAULT
    elif isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    resolved: dict[str, Metric] = {}
    for given in metrics:
        for metric in _expanded(given, known, tie_tolerance):
            if resolved.setdefault(metric.name, metric) != metric or metric.name == "n":
                raise InputError(
                    f"Two columns would be called {metric.name!r}. Name one apart, as in "
                    'Trading(cost=0.1, name="dear") or Metric("mine", function).'
                )
    return list(resolved.values())


def _expanded(given: Any, known: Mapping[str, Metric], tie_tolerance: float) -> Sequence[Metric]:
    if isinstance(given, Metric):
        return [given]
    if isinstance(given, Cost):
        return given.metrics(tie_tolerance)
    if callable(given) and not isinstance(given, type):
        return [Metric(getattr(given, "__name__", type(given).__name__), given)]
    key = _plain(str(given))
    key = _ALIASES.get(key, key)
    found = [
        metric
        for name, metric in known.items()
        if key in ("all", _plain(name)) or (key in ("coverage", "winkler") and name.startswith(key))
    ]
    if not found and key.startswith(("coverage", "winkler")):
        raise InputError(f"{given} needs intervals at that level. Pass level=[80, 95] to get them.")
    if not found:
        raise InputError(f"There is no metric {given!r}. Choose from: {', '.join(known)}.")
    return found


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


class Score(NamedTuple):
    """A metric's value for each group, and by group the reason for each that is not finite."""

    values: FloatArray
    reasons: dict[int, str]


def score(metric: Metric, evaluator: Evaluator) -> Score:
    if isinstance(metric.definition, Expression):
        values = evaluator.by_group(metric.definition).copy()
    else:
        values = _called(metric.name, metric.definition, evaluator)
    reasons: dict[int, str] = {}
    for caveat in (NOTHING_SCORED, *metric.caveats):
        if caveat.text.startswith("infinite") and np.isfinite(values).all():
            continue  # NumPy divides by 0 and says so; only a spreadsheet has to look first
        holds = np.flatnonzero(evaluator.by_group(caveat.when) > 0)
        reasons = dict.fromkeys(holds.tolist(), caveat.text) | reasons
        if caveat.text.startswith("undefined"):
            values[[group for group in holds.tolist() if reasons[group] == caveat.text]] = np.nan
    unexplained = dict.fromkeys(np.flatnonzero(~np.isfinite(values)).tolist(), NOT_A_NUMBER)
    return Score(values, unexplained | reasons)


def _called(name: str, function: Any, evaluator: Evaluator) -> FloatArray:
    scored = np.flatnonzero(~np.isnan(evaluator.by_row(error)))
    actuals, forecasts = evaluator.by_row(actual)[scored], evaluator.by_row(forecast)[scored]
    codes = evaluator.groups.codes[scored]
    values = np.full(evaluator.groups.count, np.nan)
    for group, rows in pd.Series(codes).groupby(codes).indices.items():
        result = np.asarray(function(actuals[rows], forecasts[rows]))
        if result.ndim or result.dtype.kind not in "fiub":
            raise InputError(
                f"The metric {name} must return one number, not {result.tolist()!r:.60}."
            )
        values[int(str(group))] = result
    return values
