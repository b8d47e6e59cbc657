"""The Selection: each series' ranking, its winner, and that winner's forecasts."""

import warnings
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import IntArray
from parity.data.horizon import series_by_steps
from parity.data.options import as_levels
from parity.errors import InputError, ParityWarning
from parity.evaluate.ahead import joined_tables, long_table
from parity.evaluate.contest import Contest
from parity.evaluate.engine import forecast_batch
from parity.evaluate.result import Backtest
from parity.evaluate.winners import Winners
from parity.metrics.tables import some_of
from parity.models.base import Model
from parity.models.batch import Request
from parity.models.fit import MODEL_DEFAULT, Fit


class Selection:
    """What `select` found. With many series, each answer is given by series."""

    def __init__(self, contest: Contest, winners: Winners, steps: IntArray, asked: int) -> None:
        self.contest, self.winners = contest, winners
        self.panel, self.steps, self.folds_asked = contest.panel, steps, asked
        self.metric = contest.metrics[0].name

    @property
    def winner(self) -> Any:
        """The name of the candidate that forecasts."""
        return self._by_series("winner")

    @property
    def folds(self) -> Any:
        """How many folds really ran."""
        return self._by_series("folds")

    @property
    def period(self) -> Any:
        return self._by_series("period")

    def _by_series(self, column: str) -> Any:
        values = self.table[column]
        return values.tolist()[0] if len(self.panel) == 1 else values

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a series: its winner, the method that ran, the period, the folds, and any note."""
        found, everyone = self.winners, range(len(self.panel))
        notes = found.notes | {series: why.message for series, why in found.failures.items()}
        columns = {
            "winner": [found.winners[s].name if s in found.winners else None for s in everyone],
            "method": [found.methods[s] if s in found.winners else None for s in everyone],
            "period": self.panel.periods,
            "folds": self.contest.folds,
            "note": [notes.get(series, "") for series in everyone],
        }
        return pd.DataFrame(columns, self.panel.ids.rename("series"))

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The candidates that were scored, from the best."""
        order = self.contest.order()
        series, place = np.nonzero(order >= 0)
        candidates = order[series, place]
        names = [metric.name for metric in self.contest.metrics]
        scores = self.contest.scores[series, candidates]
        table = pd.DataFrame(scores, self._index(series, candidates), names)
        return table.assign(rank=place + 1, folds=self.contest.folds[series])

    @cached_property
    def rejected(self) -> pd.DataFrame:
        """The candidates that could not be scored, each with its cause and reason."""
        pairs = sorted(self.contest.rejected)
        series, candidates = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        reasons = [self.contest.rejected[pair] for pair in pairs]
        return pd.DataFrame(reasons, self._index(series, candidates), ["cause", "reason"])

    def _index(self, series: IntArray, candidates: IntArray) -> "pd.Index[Any]":
        names = pd.Index(list(self.contest.candidates), name="model")[candidates]
        if len(self.panel) == 1:
            return names
        return pd.MultiIndex.from_arrays([self.panel.ids[series].rename("series"), names])

    @property
    def fit(self) -> Fit:
        """The winner, fitted to the whole series."""
        self._require_one_series("fit")
        name, estimates, _ = self.winners.winners[0]
        return Fit(self.contest.candidates[name], self.panel, estimates)

    @property
    def backtest(self) -> Backtest:
        """The folds that ranked the candidates."""
        self._require_one_series("backtest")
        return self.contest.backtests[0]

    def _require_one_series(self, name: str) -> None:
        if len(self.panel) > 1:
            raise InputError(f"Selection.{name} is for one series. Select that series alone.")

    def forecast(self, h: Any = None, level: Any = MODEL_DEFAULT) -> pd.DataFrame:
        """The winner's forecasts, by default for the steps it was chosen on; long, if of many."""
        h = self.steps if h is None else h
        if len(self.panel) == 1:
            return self.fit.forecast(h, level)
        levels = as_levels(Model.default_level if level is MODEL_DEFAULT else level)
        tables, failures = [], []
        for members, steps in series_by_steps(self.panel, h):
            request = Request.at_the_end(self.panel, steps, levels).of(members)
            outcome = forecast_batch(self.winners, self.panel, request)
            about = self.table[["winner", "method"]].iloc[members].to_numpy().T
            own = self.panel.take(members)
            tables.append(long_table(own, members, outcome.columns(levels, "mean"), steps, *about))
            won = self.winners.winners
            failures += [why for row, why in outcome.failures.items() if members[row] in won]
        if failures:
            note = f"The winners of {len(failures):,} series failed. First: {failures[0].message}"
            warnings.warn(note, ParityWarning, stacklevel=2)
        return joined_tables(tables, self.panel)

    def plot(self, **options: Any) -> Any:
        """Draw the ranking, and return the matplotlib axes."""
        from parity.plots import plot_selection

        return plot_selection(self, **options)

    @property
    def notes(self) -> list[str]:
        """What did not go as asked."""
        notes, ids = [], self.panel.ids
        folds = self.contest.folds
        if len(fewer := np.flatnonzero((folds > 0) & (folds < self.folds_asked))):
            ran = folds[0] if len(self.panel) == 1 else "fewer"
            notes.append(
                f"There is room for {ran} of the {self.folds_asked} folds asked for in "
                f"{some_of(list(ids[fewer]))}."
            )
        failures = {series: why.message for series, why in self.winners.failures.items()}
        for what, texts in (("with a note", self.winners.notes), ("with no winner", failures)):
            count = f"{len(texts):,} series {what}. First: " * (len(self.panel) > 1)
            notes += [count + text for text in list(texts.values())[:1]]
        return notes

    def describe(self) -> str:
        """The outcome, in a sentence."""
        if len(self.panel) > 1:
            return f"Winners of {len(self.panel):,} series, by {self.metric}:"
        return (
            f"Winner: {self.winner}, {self.fit.method}, by {self.metric} over {self.folds} "
            f"fold{'s' * (self.folds > 1)} at horizon {self.steps[-1]}, with period {self.period}."
        )

    def _shown(self) -> tuple[pd.DataFrame, list[str]]:
        if len(self.panel) > 1:
            return self.table["winner"].value_counts().to_frame("series"), self.notes
        reasons = [f"Rejected {name}: {why}" for name, why in self.rejected["reason"].items()]
        return self.ranking, reasons + self.notes

    def __repr__(self) -> str:
        table, lines = self._shown()
        return "\n".join([self.describe(), table.to_string(), *lines])

    def _repr_html_(self) -> str:
        table, lines = self._shown()
        first, *rest = (f"<p>{escape(line)}</p>" for line in [self.describe(), *lines])
        return "".join([first, table.to_html(), *rest])
