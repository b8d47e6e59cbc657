"""What a workbook is about: a backtest, or a fit seen as one-step forecasts of its own data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.check.tolerances import CLOSED_FORM, typical_size
from parity.data.panel import Panel
from parity.data.windows import Windows
from parity.errors import InputError
from parity.evaluate.result import Backtest
from parity.evaluate.rows import UNKNOWN, Rows
from parity.excel.formulas import degree
from parity.metrics.catalogue import catalogue
from parity.metrics.costs import Cost
from parity.metrics.expression import Constant, Expression
from parity.metrics.metric import Caveat, Metric
from parity.metrics.plain import window_scales
from parity.metrics.scoring import resolve_metrics
from parity.metrics.terms import benchmark_error
from parity.models.base import Model
from parity.models.baselines import LinearTrend, Mean
from parity.models.fit import Fit

HEADLINE_SCORES = ("ME", "MAE", "RMSE", "MPE", "MAPE", "MASE", "RelMAE", "direction")
NEEDS_BACKTEST = Caveat(Constant(1.0), "undefined: needs a backtest")
_NOISE = 1e-12
_ROUNDING = 1e-14  # of a sum of observations, relative to their size


class Origins(NamedTuple):
    """By row: where a model stood, how far it looked, and which fit gave it its parameters."""

    position: IntArray
    step: IntArray
    fit: IntArray


@dataclass(frozen=True, eq=False)
class Subject:
    """`models`, `fits` and `origins` are absent for forecasts that were made elsewhere."""

    board: Backtest
    metrics: list[Metric]
    costs: list[list[Metric]]
    benchmark: str | None
    tie_tolerance: float
    models: Mapping[str, Model]
    fits: Windows | None = None
    origins: Origins | None = None
    fit: Fit | None = None

    @staticmethod
    def of(
        source: Any, metrics: Any, costs: Any, benchmark: str | None, tie_tolerance: float
    ) -> "Subject":
        if not isinstance(source, Backtest | Fit):
            raise InputError(
                f"write_excel takes a Backtest or a Fit, not {type(source).__name__}. For a table "
                "of forecasts use Backtest.from_frame, and for a Report use its to_excel."
            )
        board = _in_sample(source) if isinstance(source, Fit) else source
        board.forecast_of(benchmark)
        extra, priced = _listed(metrics), _listed(costs)
        if stray := [each for each in priced if not _can_rank(each)]:
            raise InputError(
                "costs takes Trading, Payoff, AsymmetricCost, or a Metric of which lower or higher "
                f"is better, not {stray[0]!r}. Other scores go to metrics=."
            )
        chosen = resolve_metrics([*HEADLINE_SCORES, *extra, *priced], board.levels, tie_tolerance)
        groups = [resolve_metrics(cost, board.levels, tie_tolerance) for cost in priced]
        costed = {each.name for group in groups for each in group}.difference(HEADLINE_SCORES)
        chosen = [each for each in chosen if each.name not in costed]
        subject = Subject(board, chosen, groups, benchmark, tie_tolerance, {})
        if isinstance(source, Fit):
            return subject._of_fit(source)
        if board.run is None:
            return subject
        plan, rows = board.run.plan, board.rows
        origins = Origins(rows.origin[rows.fold], rows.h, plan.fit[rows.fold])
        return replace(subject, models=board.run.models, fits=plan.fits, origins=origins)

    def _of_fit(self, fit: Fit) -> "Subject":
        rows, known = self.board.rows, catalogue((), self.tie_tolerance)
        unjudged = [known[name] for name in ("RelMAE", "direction")]
        metrics = [
            replace(each, definition=Constant(0.0), caveats=(NEEDS_BACKTEST,))
            if each in unjudged
            else each
            for each in self.metrics
        ]
        origins = Origins(rows.target - 1, rows.h, rows.fold)
        models = dict.fromkeys(self.names, fit.model)
        fits = Windows.whole(fit.panel)
        return replace(self, metrics=metrics, models=models, fits=fits, origins=origins, fit=fit)

    @property
    def rows(self) -> Rows:
        return self.board.rows

    @property
    def panel(self) -> Panel:
        return self.board.panel

    @property
    def names(self) -> list[str]:
        return list(self.board.predictions)

    @property
    def all_metrics(self) -> list[Metric]:
        listed = [*self.metrics, *(each for group in self.costs for each in group)]
        return list({each.name: each for each in listed}.values())

    @property
    def has_many_series(self) -> bool:
        return len(self.panel) > 1

    @cached_property
    def series_starts(self) -> BoolArray:
        """By row: whether it is the first of its series."""
        return np.diff(self.rows.series, prepend=-1).astype(bool)

    @cached_property
    def series_names(self) -> Any:
        return as_text(self.panel.ids)

    @cached_property
    def period_names(self) -> Any:
        return as_text(self.panel.labels)

    @cached_property
    def origin_names(self) -> Any:
        return as_text(self.rows.origin_labels)

    @cached_property
    def sizes(self) -> FloatArray:
        """By series: the size against which anything in the data's units is judged."""
        pieces = np.split(self.panel.values, self.panel.offsets[1:-1])
        return np.array([typical_size(piece) for piece in pieces])

    @cached_property
    def tolerance(self) -> float:
        """How closely scores must agree. Data that barely moves leaves fewer digits in an error."""
        rows, values = self.rows, self.panel.values
        whole, lags = Windows.whole(self.panel), np.ones(len(self.panel), dtype=np.int64)
        moves = np.append(
            rows.window_scales[0], window_scales(values, whole.start, whole.stop, lags)[0]
        )
        sizes = np.append(self.sizes[rows.windows.series], self.sizes)
        leverage = sizes[moves > 0] / moves[moves > 0]
        return max(CLOSED_FORM, _ROUNDING * float(leverage.max(initial=0)))

    def allowed(self, metric: Metric, values: FloatArray, size: Any = None) -> FloatArray:
        """How far a spreadsheet's scores may lie from these, which are by model and then group.

        It is infinite for a score that divides by mere rounding, such as the ACF1 of a perfect fit.
        """
        if not isinstance(metric.definition, Expression):
            return np.zeros(len(values))
        unit = (typical_size(self.panel.values) if size is None else size) ** degree(
            metric.definition
        )
        sizes = np.where(np.isinf(values), 0, np.abs(values))
        allowed: FloatArray = self.tolerance * np.fmax(sizes, unit)
        parts, groups = set(metric.definition.walk()), len(values) // len(self.names)
        if benchmark_error in parts and self._hits_but_for_rounding(self.benchmark, groups > 1):
            return np.full(len(values), np.inf)
        if metric.name == "ACF1":
            allowed[[self._errs_alike(name) for name in self.names]] = np.inf
        return allowed

    def _relative_errors(self, name: str | None) -> FloatArray:
        """On scored rows, for a model whose formulas round otherwise than Python; else none."""
        if not isinstance(self.models.get(name or ""), Mean | LinearTrend):
            return np.empty(0)
        errors = (self.rows.actual - self.board.forecast_of(name)) / self.sizes[self.rows.series]
        return np.compress(self.board.scored & ~np.isnan(errors), errors)

    def _hits_but_for_rounding(self, name: str | None, anywhere: bool) -> bool:
        hits = np.abs(self._relative_errors(name)) < _NOISE
        return bool(hits.any() and (anywhere or hits.all()))

    def _errs_alike(self, name: str) -> bool:
        errors = self._relative_errors(name)
        return bool(len(errors) and np.ptp(errors) < _NOISE)

    def scores(self, metrics: list[Metric], by: str | None = None) -> "Scores":
        table = self.board.accuracy(
            metrics, by, benchmark=self.benchmark, tie_tolerance=self.tie_tolerance
        )
        return Scores(table, table.attrs.get("reasons", {}))


class Scores(NamedTuple):
    table: pd.DataFrame
    reasons: Mapping[tuple[Any, str], str]

    def shown(self, metric: Metric) -> list[float | str]:
        """A score in each row, or the reason why there is none."""
        pairs = zip(self.table.index, self.table[metric.name].tolist(), strict=True)
        return [self.reasons.get((label, metric.name), value) for label, value in pairs]


def as_text(labels: "pd.Index[Any]") -> Any:
    """An array of strings. Periods are text in a workbook, where dates before 1900 would break."""
    codes, distinct = labels.factorize()
    return np.array([*distinct.astype(str), "unknown"], dtype=object)[codes]


def header_of(metric: Metric) -> str:
    """As a reader would write it: "Direction", "Hit rate", "RelMAE"."""
    words = metric.name.replace("_", " ")
    return words.capitalize() if words.islower() else words


def is_a_tally(metric: Metric) -> bool:
    """Whether it counts trades, of which more is neither better nor worse."""
    return metric.name.endswith("trades")


def _can_rank(cost: Any) -> bool:
    return isinstance(cost, Cost) or (isinstance(cost, Metric) and cost.better != "zero")


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _in_sample(fit: Fit) -> Backtest:
    """One fold, whose training window is the whole series: R's training accuracy."""
    panel, fitted = fit.panel, fit.fitted.to_numpy()
    targets = np.arange(len(fitted))
    origin, steps = np.array([UNKNOWN]), np.ones_like(targets)
    rows = Rows(panel, origin, pd.Index([None]), Windows.whole(panel), steps - 1, steps, targets)
    forecasts = {"forecast": np.where(np.isinf(fitted), np.nan, fitted)}
    return Backtest(rows, {fit.method: forecasts}, np.empty(0))
