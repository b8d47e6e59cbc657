"""The record of a run: which fits were made, what they estimated, and which failed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.split import Plan
from parity.evaluate.engine import Outcome, run_model
from parity.models.base import Model
from parity.models.batch import TOO_SHORT, Failure
from parity.models.shortfalls import NO_INTERVALS, lacks_intervals

FAILURE_COLUMNS = ["model", "cause", "folds", "series", "example"]


@dataclass(frozen=True, eq=False)
class Run:
    """Models, the origins they were run at, and what each gave."""

    models: Mapping[str, Model]
    panel: Panel
    plan: Plan
    outcomes: Mapping[str, Outcome]

    @staticmethod
    def of(
        models: Mapping[str, Model],
        panel: Panel,
        plan: Plan,
        steps: IntArray,
        levels: FloatArray,
        future_xreg: FloatArray | None = None,
    ) -> "Run":
        outcomes = {
            name: run_model(name, model, panel, plan, steps, levels, future_xreg)
            for name, model in models.items()
        }
        return Run(models, panel, plan, outcomes)

    def folds(self) -> pd.DataFrame:
        """A row a fit, by series, model and time; and a row for each series that was skipped."""
        tables = [self._fits_of(name) for name in self.models]
        if self.plan.skipped:
            tables += [self._skipped(name) for name in self.models]
        table = pd.concat(tables, ignore_index=True)
        table = table.sort_values(["series", "model"], kind="stable", ignore_index=True)
        return table.assign(series=self.panel.ids[table["series"].to_numpy()])

    def _fits_of(self, name: str) -> pd.DataFrame:
        plan, outcome, labels = self.plan, self.outcomes[name], self.panel.labels
        fits, served = plan.fits, np.bincount(plan.fit)
        last = np.cumsum(served) - 1
        status = np.full(len(fits), "ok", dtype=object)
        reason = np.full(len(fits), "", dtype=object)
        reason[list(outcome.notes)] = list(outcome.notes.values())
        empty = np.bincount(plan.fit, np.isnan(outcome.mean).all(axis=1)) == served
        for origin, failure in reversed(list(outcome.failures.items())):
            fit = plan.fit[origin]
            status[fit], reason[fit] = "failed" if empty[fit] else "partial", failure.message
        return pd.DataFrame(
            {
                "series": fits.series,
                "model": name,
                "origin": labels[plan.origin[last - served + 1]],
                "last_origin": labels[plan.origin[last]],
                "train_start": labels[fits.start],
                "train_end": labels[fits.stop - 1],
                "n_train": fits.lengths,
                "method": list(outcome.methods),
                "status": status,
                "reason": reason,
                "params": list(outcome.parameters()),
            }
        )

    def _skipped(self, name: str) -> pd.DataFrame:
        series = np.array(list(self.plan.skipped))
        last = self.panel.labels[self.panel.offsets[series + 1] - 1]
        return pd.DataFrame(
            {
                "series": series,
                "model": name,
                "origin": last,
                "last_origin": last,
                "train_start": self.panel.labels[self.panel.offsets[series]],
                "train_end": last,
                "n_train": 0,
                "method": "",
                "status": "failed",
                "reason": list(self.plan.skipped.values()),
                "params": [{} for _ in series],
            }
        )

    def failures(self) -> pd.DataFrame:
        """Failed folds by model and cause, with the first message of each kind."""
        return pd.DataFrame(self._failures(), columns=FAILURE_COLUMNS)

    def _failures(self) -> list[tuple[Any, ...]]:
        summary = []
        series = self.plan.windows.series
        skipped = [(index, Failure(TOO_SHORT, why)) for index, why in self.plan.skipped.items()]
        for name, outcome in self.outcomes.items():
            failed = [(series[origin], why) for origin, why in outcome.failures.items()] + skipped
            for cause, folds in Counter(why.cause for _, why in failed).items():
                alike = [(index, why.message) for index, why in failed if why.cause == cause]
                summary.append((name, cause, folds, len(dict(alike)), alike[0][1]))
        return summary

    def problems(self) -> list[str]:
        """A sentence for each model's failures by cause, and for what it did not do as asked."""
        total = len(self.plan.origin) + len(self.plan.skipped)
        sentences = [
            f"{name} failed in {folds:,} of {total:,} folds ({cause}). First: {example}"
            for name, cause, folds, _, example in self._failures()
        ]
        sentences += [
            f"{name} {NO_INTERVALS}"
            for name, outcome in self.outcomes.items()
            if outcome.lower.size and lacks_intervals(outcome.mean, outcome.lower)
        ]
        return sentences + [
            f"{name}, in {len(outcome.notes):,} of {len(outcome.methods):,} fits. First: "
            f"{next(iter(outcome.notes.values()))}"
            for name, outcome in self.outcomes.items()
            if outcome.notes
        ]
