"""The Backtest: what scores, tests, plots, the R check and the workbook all read."""

from collections.abc import Mapping
from functools import cached_property
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from parity.arrays import BoolArray, FloatArray, IntArray
from parity.data.options import real_number
from parity.data.panel import Panel
from parity.data.split import Split
from parity.errors import InputError
from parity.evaluate import scores, significance
from parity.evaluate.folds import FAILURE_COLUMNS, Run
from parity.evaluate.rows import Rows
from parity.evaluate.scores import Scoreboard
from parity.metrics.tables import NotedFrame
from parity.metrics.terms import TIE_TOLERANCE
from parity.stats.comparison import TestResult


class Backtest(Scoreboard):
    """Forecasts from past origins beside what happened. `run` and `split` are None for
    forecasts that were made elsewhere."""

    def __init__(
        self,
        rows: Rows,
        predictions: Mapping[str, Mapping[str, FloatArray]],
        levels: FloatArray,
        run: Run | None = None,
        split: Split | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(rows, predictions, levels)
        self.run = run
        self.split = split
        self.n_jobs = n_jobs  # for reruns, since a user's function may not be thread-safe

    @classmethod
    def from_frame(cls, forecasts: pd.DataFrame, history: Any = None, **options: Any) -> Self:
        """Forecasts made elsewhere, wide or long. See `parity.evaluate.imported.read_forecasts`."""
        from parity.evaluate.imported import read_forecasts

        return cls(*read_forecasts(forecasts, history, **options))

    @property
    def panel(self) -> Panel:
        return self.rows.panel

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """A row a forecast, by series, model, origin and h. A failed fold's forecasts are NaN."""
        rows, names = self.rows, sorted(self.predictions)
        model, row = self._long_order()
        table = {
            "series": self.panel.ids[rows.series[row]],
            "model": pd.Index(names)[model],
            "origin": rows.origin_labels[rows.fold[row]],
            "target": self.panel.labels[rows.target[row]],
            "h": rows.h[row],
            "actual": rows.actual[row],
        }
        for column in self.predictions[names[0]]:
            table[column] = np.stack([self.predictions[name][column] for name in names])[model, row]
        return pd.DataFrame(table, copy=False)

    def _long_order(self) -> tuple[IntArray, IntArray]:
        """For each line of `forecasts`: its model among the sorted names, and its row."""
        order = np.argsort(np.tile(self.rows.series, len(self.predictions)), kind="stable")
        return np.divmod(order, len(self.rows))

    @cached_property
    def folds(self) -> pd.DataFrame:
        """A row a fit: the origins it served, its training span, method, status and parameters."""
        return self.own_run("folds").folds()

    @property
    def failures(self) -> pd.DataFrame:
        """Failed folds, counted by model and cause."""
        return self.run.failures() if self.run else pd.DataFrame(columns=FAILURE_COLUMNS)

    def own_run(self, purpose: str) -> Run:
        if self.run is None:
            raise InputError(
                f"{purpose} needs the models, and these forecasts were made elsewhere. "
                "Use backtest() to make them here."
            )
        return self.run

    def problems(self) -> list[str]:
        """Failures and substitutions, a sentence for each kind."""
        return self.run.problems() if self.run else []

    def accuracy(
        self,
        metrics: Any = None,
        by: Any = None,
        *,
        benchmark: str | None = None,
        tie_tolerance: float = TIE_TOLERANCE,
    ) -> NotedFrame:
        """Scores by model, then by "h", "series", "origin", "target" or a list of those.

        `metrics` holds names, "all", costs, Metrics or functions. `n` counts the rows scored: those
        with an actual and every model's forecast. `benchmark` is a model's name, or by default the
        naive forecast. `attrs["reasons"]` says why a score is not finite, by (row, column).
        """
        return scores.accuracy(self, metrics, by, benchmark, tie_tolerance)

    def dm_test(
        self,
        model: str,
        benchmark: str | None = None,
        *,
        h: int | None = None,
        series: Any = None,
        alternative: str = "two.sided",
        power: float = 2,
        varestimator: str = "acf",
    ) -> TestResult:
        """Diebold-Mariano against a model or the naive forecast. Negative favours `model`.

        `h` and `series` pick one step or one series. Otherwise each origin's steps are averaged,
        and among many series each one's mean loss difference counts as one independent value.
        """
        sample = significance.Sample.of(self.rows, h, series)
        return significance.dm_test(
            self, sample, model, benchmark, alternative, power, varestimator
        ).warned()

    def pt_test(
        self,
        model: str,
        *,
        h: int | None = None,
        series: Any = None,
        tie_tolerance: float = TIE_TOLERANCE,
    ) -> TestResult:
        """Pesaran-Timmermann on one series and one step, allowing for overlapping forecasts."""
        sample = significance.Sample.of(self.rows, h, series)
        return significance.pt_test(self, sample, model, tie_tolerance)

    def verdict(
        self, benchmark: str | None = None, *, alpha: float = 0.05, power: float = 2
    ) -> NotedFrame:
        """In plain words, whether each model beats the benchmark, allowing for their number."""
        return significance.verdict(self, benchmark, alpha, power)

    def final_trial(self, model: str, metrics: Any = None, by: Any = None) -> NotedFrame:
        """One model's scores on the holdout, refitted at each origin and with frozen parameters."""
        from parity.evaluate.reruns import final_trial

        return final_trial(self, model, metrics, by)

    def holdout_backtest(self, model: str, refit: bool | int = True) -> "Backtest":
        """The forecasts behind one row of `final_trial`, to plot, check or export."""
        from parity.evaluate.reruns import holdout_backtest

        return holdout_backtest(self, model, refit)

    def seed_spread(self, model: str, seeds: Any = 10, metrics: Any = None) -> NotedFrame:
        """One model's scores under other seeds: a count (1, 2, ...) or a list of them."""
        from parity.evaluate.reruns import seed_spread

        return seed_spread(self, model, seeds, metrics)

    def wild_forecasts(self, reach: float = 1.0) -> pd.DataFrame:
        """Forecasts that lie outside their training window's range by over `reach` such ranges."""
        reach, (model, row) = real_number("reach", reach, least=0), self._long_order()
        wild = np.stack([self._is_wild(name, reach) for name in sorted(self.predictions)])
        least, greatest = self.rows.window_scales[2:, self.rows.fold[row]]
        return self.forecasts.assign(train_min=least, train_max=greatest)[wild[model, row]]

    def _is_wild(self, model: str, reach: float) -> BoolArray:
        least, greatest = self.rows.window_scales[2:, self.rows.fold]
        forecast = self.predictions[model]["forecast"]
        with np.errstate(invalid="ignore"):
            # Rounding must not make a constant series' forecasts wild.
            margin = reach * (greatest - least) + 1e-8 * np.abs(greatest)
            wild: BoolArray = (least <= greatest) & (
                (forecast < least - margin) | (forecast > greatest + margin)
            )
        return wild

    def cautions(self) -> list[str]:
        """A sentence for each model with wild forecasts."""
        counts = {name: int(self._is_wild(name, 1.0).sum()) for name in self.predictions}
        return [
            f"{name} has {count:,} of {len(self.rows):,} forecasts far outside anything in their "
            "training window."
            for name, count in counts.items()
            if count
        ]

    def plot(self, kind: str = "forecasts", **options: Any) -> Any:
        """Draw "forecasts", "steps", "scores" or "profit", and return the matplotlib axes."""
        from parity.plots import plot_backtest

        return plot_backtest(self, kind=kind, **options)

    def describe(self) -> str:
        """The backtest's size, in a sentence."""
        rows, steps = self.rows, np.unique(self.rows.h)
        span = f"step {steps[0]}" if len(steps) == 1 else f"steps {steps[0]} to {steps[-1]}"
        where = self.panel.name(0) if len(self.panel) == 1 else f"{len(self.panel):,} series"
        if not steps[0]:
            return f"Backtest of {where}: {len(rows):,} forecasts a model, origins unknown."
        folds = f"{len(rows.origin):,} origin{'s' * (len(rows.origin) > 1)}"
        return f"Backtest of {where}: {folds}, {span}, {len(rows):,} forecasts a model."

    def __repr__(self) -> str:
        return "\n".join(
            [self.describe(), repr(self.accuracy()), *self.problems(), *self.cautions()]
        )

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(line)}</p>" for line in [*self.problems(), *self.cautions()])
        return f"<p>{escape(self.describe())}</p>{self.accuracy()._repr_html_()}{notes}"
