"""Scoring plain arrays."""

from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.options import as_levels, bound_names, whole_number
from parity.data.vectors import as_vector, require_alike
from parity.kernels.window_statistics import scales_and_ranges
from parity.metrics.evaluation import Evaluator, Groups
from parity.metrics.scoring import resolve_metrics, score
from parity.metrics.tables import NotedSeries
from parity.metrics.terms import TIE_TOLERANCE

R_ACCURACY = ("ME", "RMSE", "MAE", "MPE", "MAPE", "MASE", "ACF1")


def window_scales(values: FloatArray, start: IntArray, stop: IntArray, lag: IntArray) -> FloatArray:
    """Four rows: each window's MASE and RMSSE divisors, and its least and greatest value."""
    result = np.empty((4, len(start)))
    scales_and_ranges(values, start, stop, lag, result)
    return result


def accuracy(
    actual: Any,
    forecast: Any,
    train: Any = None,
    period: int = 1,
    *,
    metrics: Any = None,
    origin_value: Any = None,
    benchmark: Any = None,
    tie_tolerance: float = TIE_TOLERANCE,
) -> "pd.Series[float]":
    """Score forecasts against actuals; by default with the measures of R's `accuracy`.

    `forecast` is numbers, or the table from `Fit.forecast`. `train` and `period` scale MASE.
    `origin_value`, the value at each forecast's origin, gives directions and the naive
    `benchmark`. Either may be one number.
    """
    table = forecast if isinstance(forecast, pd.DataFrame) and "mean" in forecast else None
    point = forecast if table is None else table["mean"]
    columns = {"actual": as_vector("actual", actual), "forecast": as_vector("forecast", point)}
    require_alike(actual=actual, forecast=point)
    size = len(columns["actual"])
    unscored = np.isnan(columns["actual"] - columns["forecast"])
    columns = {name: np.where(unscored, np.nan, values) for name, values in columns.items()}

    levels = as_levels([] if table is None else _levels_of(table))
    for name in bound_names(levels):
        columns[name] = as_vector(name, forecast[name])
    references = {"origin_value": origin_value}
    references["benchmark"] = origin_value if benchmark is None else benchmark
    for name, given in references.items():
        if np.ndim(given):
            require_alike(actual=columns["actual"], **{name: given})
        numbers = np.nan if given is None else as_vector(name, np.atleast_1d(given))
        columns[name] = np.where(unscored, np.nan, numbers)
    history = np.empty(0) if train is None else as_vector("train", train)
    span = np.array([[0], [len(history)], [whole_number("period", period)]])
    scale, squared_scale = window_scales(history, *span)[:2, 0]
    columns |= {"scale": np.where(unscored, np.nan, scale)}
    columns |= {"squared_scale": np.where(unscored, np.nan, squared_scale)}

    groups = Groups.single(size)
    evaluator = Evaluator(columns.__getitem__, groups, groups.codes, lambda: np.arange(size) - 1)
    chosen = resolve_metrics(R_ACCURACY if metrics is None else metrics, levels, tie_tolerance)
    scores = {metric.name: score(metric, evaluator) for metric in chosen}
    result = NotedSeries({name: each.values[0] for name, each in scores.items()}, dtype=float)
    result.attrs["notes"] = [
        f"{name} is {each.reasons[0]}." for name, each in scores.items() if each.reasons
    ]
    return result


def _levels_of(table: pd.DataFrame) -> list[float]:
    found = table.columns.astype(str).str.extract(r"^lo(\d+\.?\d*)$", expand=False).dropna()
    return [float(level) for level in found if f"hi{level}" in table]
