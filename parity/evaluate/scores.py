"""Scoring several models on the same rows."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.options import one_of
from parity.errors import InputError
from parity.evaluate.rows import Rows
from parity.metrics.catalogue import rows_scored
from parity.metrics.evaluation import Evaluator, Groups
from parity.metrics.scoring import resolve_metrics, score
from parity.metrics.tables import NotedFrame

NAIVE = "naive"
GROUPINGS = ("h", "series", "origin", "target")


class Scoreboard:
    """Rows, and by model the columns `forecast`, `lo80`, `hi80`, ... that run alongside them."""

    def __init__(
        self, rows: Rows, predictions: Mapping[str, Mapping[str, FloatArray]], levels: FloatArray
    ) -> None:
        self.rows = rows
        self.predictions = predictions
        self.levels = levels

    @cached_property
    def scored(self) -> BoolArray:
        """The rows with an actual and every model's forecast.

        A model that failed every fold of a series is left out of that rule there. So one series'
        scores do not depend on how the model fared on another.
        """
        scored = ~np.isnan(self.rows.actual)
        for columns in self.predictions.values():
            missing = np.isnan(columns["forecast"])
            if missing.any():
                ever = np.bincount(self.rows.series, ~missing) > 0
                scored &= ~(missing & ever[self.rows.series])
        return scored

    @cached_property
    def scored_overall(self) -> BoolArray:
        """`scored`, less the series on which a model failed that forecast some other series.

        Pooled scores are only comparable over the same rows.
        """
        scored = self.scored.copy()
        for columns in self.predictions.values():
            if not (missing := np.isnan(columns["forecast"])).all():
                scored &= ~missing
        return scored

    def forecast_of(self, model: str | None) -> FloatArray:
        """A model's forecasts by row. None, or "naive" if no model has that name, is the naive."""
        if model is not None and model in self.predictions:
            return self.predictions[model]["forecast"]
        if model in (None, NAIVE):
            return self.rows.origin_value
        raise InputError(
            f"There is no model {model!r}. Choose from: {', '.join(self.predictions)}."
        )

    def evaluator(
        self,
        model: str,
        groups: Groups | None = None,
        benchmark: str | None = None,
        scored: BoolArray | None = None,
    ) -> Evaluator:
        """Evaluates metrics and their terms for a model. Every column is missing where unscored."""
        rows, forecast = self.rows, self.forecast_of(model)
        reference = self.forecast_of(benchmark)
        keep = (self.scored_overall if scored is None else scored) & ~np.isnan(forecast)
        columns = {"actual": rows.actual, "benchmark": reference, "forecast": forecast}
        columns |= self.predictions.get(model, {})

        def column(name: str) -> FloatArray:
            if name in ("scale", "squared_scale"):
                values = rows.window_scales[int(name == "squared_scale")][rows.fold]
            else:
                values = rows.origin_value if name == "origin_value" else columns[name]
            return values if keep.all() else np.where(keep, values, np.nan)

        groups = groups or Groups.single(len(rows))
        return Evaluator(column, groups, rows.series, lambda: rows.previous)


def accuracy(
    board: Scoreboard, metrics: Any, by: Any, benchmark: str | None, tie_tolerance: float
) -> NotedFrame:
    chosen = resolve_metrics(metrics, board.levels, tie_tolerance)
    keys = [] if by is None else list(by) if isinstance(by, list | tuple) else [by]
    if any(keys.count(key) > 1 for key in keys):
        raise InputError(f"by names a key twice: {keys}. Name each once.")
    groups, levels, codes = _grouping(board.rows, keys)
    names = list(board.predictions)
    index: pd.Index[Any] = pd.Index(names, name="model")
    if keys:
        model_codes = np.repeat(np.arange(len(names)), groups.count)
        all_levels: list[Any] = [index, *levels]
        all_codes: list[Any] = [model_codes, *(np.tile(each, len(names)) for each in codes)]
        index = pd.MultiIndex(all_levels, all_codes, names=["model", *keys])
    scored = board.scored if "series" in keys else board.scored_overall
    values = np.empty((len(chosen), len(names), groups.count))
    counts = np.empty((len(names), groups.count), dtype=np.int64)
    reasons: dict[tuple[Any, str], str] = {}
    for position, name in enumerate(names):
        evaluator = board.evaluator(name, groups, benchmark, scored)
        counts[position] = evaluator.by_group(rows_scored)
        for column, metric in enumerate(chosen):
            values[column, position], why = score(metric, evaluator)
            if why:
                labels = index[position * groups.count + np.array(list(why))]
                cells = ((label, metric.name) for label in labels)
                reasons.update(zip(cells, why.values(), strict=True))
    columns = [metric.name for metric in chosen]
    table = NotedFrame(values.reshape(len(chosen), len(index)).T, index, columns)
    table["n"] = counts.ravel()
    return table.explained(reasons)


def _grouping(rows: Rows, keys: list[str]) -> tuple[Groups, list["pd.Index[Any]"], list[IntArray]]:
    """The groups, each key's distinct labels, and which of those each group has."""
    combined, count = np.zeros(len(rows), dtype=np.int64), 1
    levels: list[pd.Index[Any]] = []
    codes: list[IntArray] = []
    for key in keys:
        row_codes, labels = _labels(rows, one_of("by", key, GROUPINGS))
        combined, present = _compacted(combined * len(labels) + row_codes, count * len(labels))
        earlier, own = np.divmod(present, len(labels))
        levels, codes = [*levels, labels], [*(each[earlier] for each in codes), own]
        count = len(present)
    return Groups(combined, count), levels, codes


def _compacted(codes: IntArray, bound: int) -> tuple[IntArray, IntArray]:
    """The codes renumbered from 0 with none unused, and the old code of each."""
    if bound > len(codes):
        present, renumbered = np.unique(codes, return_inverse=True)
        return renumbered, present
    used = np.bincount(codes, minlength=bound) > 0
    return (np.cumsum(used) - 1)[codes], np.flatnonzero(used)


def _labels(rows: Rows, key: str) -> tuple[IntArray, "pd.Index[Any]"]:
    if key == "series":
        return rows.series, rows.panel.ids
    if key == "h":
        if not rows.h.any():
            raise InputError(
                "These forecasts have no steps to compare. Give each one's origin or h."
            )
        return rows.h, pd.RangeIndex(rows.h.max() + 1)
    if key == "origin" and rows.origin_labels.isna().all():
        raise InputError("These forecasts' origins are unknown. Give them, or h and the history.")
    labels = rows.origin_labels[rows.fold] if key == "origin" else rows.panel.labels[rows.target]
    codes, distinct = labels.factorize(sort=True, use_na_sentinel=False)
    return codes, pd.Index(distinct)
