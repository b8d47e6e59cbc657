"""A backtest against R, stage by stage."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.check import cuts
from parity.check.findings import Finding, pooled_by_quantity
from parity.check.hashes import backtest_hash, data_hash
from parity.check.models import (
    MODEL_STAGES,
    later_than,
    not_checked,
    nudged,
    why_unprovable,
    with_r_spread,
)
from parity.check.reference import NO_ANSWER, Reference, level_for_r, model_for_r, series_for_r
from parity.check.report import Report
from parity.check.results import DATA, FAILED, METRICS, STAGES, WINDOWS, Case, FitResult, Results
from parity.check.scores import ScoreCheck
from parity.check.tolerances import tolerance_of
from parity.data.options import bound_names
from parity.evaluate.result import Backtest
from parity.models.base import Model

FITS_PER_CALL = 40  # series are handed out whole, in calls of about this many fits
R_SECONDS_PER_ORIGIN = 0.002
R_SLOWDOWN = 20  # roughly; it only decides how many workers are worth starting

RResults = Mapping[str, Mapping[int, Results]]  # by model, then by series


@dataclass(eq=False)
class BacktestCheck:
    """`chosen` are the series to check, in ascending order."""

    backtest: Backtest
    chosen: IntArray
    reference: Reference
    nudge: bool

    def report(self, sample_note: str | None) -> Report:
        backtest, scores = self.backtest, ScoreCheck(self.backtest, self.chosen, self.reference)
        findings: list[Finding] = []
        try:
            findings += self._data_and_windows()
            theirs = self._run_models()
            findings += self._judge_models(theirs)
            findings += scores.findings(self._r_forecasts(theirs), self._tolerances)
        except NO_ANSWER as error:
            findings += later_than(findings, self._nothing(error))
        findings.sort(key=lambda each: STAGES.index(each.stage))
        about = self.reference.about() | {"data_hash": data_hash(backtest.panel)}
        about["backtest_hash"] = backtest_hash(backtest)
        if sample_note:
            about["sample"] = list(map(str, backtest.panel.ids[self.chosen]))
        notes = [sample_note, *self._failures(), *self.reference.notes(), *scores.notes]
        return Report(
            f"Check against R. {backtest.describe()}",
            findings,
            out_of_scope=[*self._out_of_scope(), *scores.out_of_scope],
            notes=[*filter(None, notes)],
            about=about,
            scores=scores.r_scores,
        )

    @cached_property
    def _models(self) -> dict[str, Model]:
        """Those that R has too."""
        models = self.backtest.run.models if self.backtest.run else {}
        return {name: model for name, model in models.items() if model.r_family}

    @cached_property
    def _tolerances(self) -> dict[str, float]:
        return {name: tolerance_of(model) for name, model in self._models.items()}

    def _out_of_scope(self) -> list[str]:
        why = "R has no such model" if self.backtest.run else "They were made elsewhere"
        return [
            f"{name}'s forecasts. {why}, so only their metrics were checked."
            for name in self.backtest.predictions
            if name not in self._models
        ]

    def _failures(self) -> list[str]:
        failed = self.backtest.failures.groupby("model", sort=False)["folds"].sum()
        text = "{} failed in {:,} folds. Those agree only if R fails there too."
        return [text.format(name, count) for name, count in failed.items() if name in self._models]

    def _nothing(self, reason: Exception) -> Iterator[Finding]:
        yield from not_checked([DATA, WINDOWS] if self.backtest.split else [DATA], reason)
        for name in self.backtest.predictions:
            yield from not_checked(MODEL_STAGES if name in self._models else [], reason, name)
            yield from not_checked([METRICS], reason, name)

    def _series(self, index: int, model: Model | None = None) -> dict[str, Any]:
        panel = self.backtest.panel
        series = series_for_r(panel, index, model is not None and model.takes_xreg)
        if self._first_origins is not None:
            series["first_origin"] = int(self._first_origins[index])
        return series

    @cached_property
    def _first_origins(self) -> IntArray | None:
        panel, split = self.backtest.panel, self.backtest.split
        if split is None or split.first_origin is None:
            return None
        return panel.last_at_or_before(split.first_origin) - panel.offsets[:-1] + 1

    @cached_property
    def _split(self) -> dict[str, Any] | None:
        if self.backtest.split is None:
            return None
        options = vars(self.backtest.split) | {"first_origin": None}
        return {name: value for name, value in options.items() if value is not None}

    def _data_and_windows(self) -> list[Finding]:
        all_series = [self._series(index) for index in self.chosen]
        answer = self.reference.ask("cut_each", all_series=all_series, split=self._split)
        findings = cuts.judge_data(self.backtest.panel, self.chosen, answer)
        if self._split is None:
            return findings
        return findings + cuts.judge_windows(self.backtest, self.chosen, answer)

    def _question(self, model: Model, all_series: list[dict[str, Any]]) -> dict[str, Any]:
        level = level_for_r(self.backtest.levels)
        return {"all_series": all_series, "split": self._split, "level": level} | {
            "model": model_for_r(model)
        }

    def _run_models(self) -> RResults:
        if not self._models:
            return {}
        plan = self.backtest.own_run("A check").plan
        fits = plan.fits[np.isin(plan.fits.series, self.chosen)]
        series, counts = np.unique(fits.series, return_counts=True)
        slots = (np.cumsum(counts) - counts) // FITS_PER_CALL
        batches = np.split(series, np.flatnonzero(np.diff(slots)) + 1)
        seconds = {name: model.seconds(fits).sum() for name, model in self._models.items()}
        names = sorted(seconds, key=lambda name: -seconds[name])  # the longest job starts first
        jobs = [(name, batch.tolist()) for name in names for batch in batches]
        questions = [
            self._question(model, [self._series(index, model) for index in batch])
            for model, batch in ((self._models[name], batch) for name, batch in jobs)
        ]
        origins = np.isin(plan.windows.series, self.chosen).sum() * len(names)
        total = R_SLOWDOWN * sum(seconds.values()) + R_SECONDS_PER_ORIGIN * origins
        answers = self.reference.ask_all("backtest_each", questions, total)
        results: dict[str, dict[int, Results]] = {name: {} for name in self._models}
        for (name, batch), answer in zip(jobs, answers, strict=True):
            results[name].update(zip(batch, map(Results.from_r, answer), strict=True))
        return results

    def _judge_models(self, theirs: RResults) -> list[Finding]:
        findings: list[Finding] = []
        for name, by_series in theirs.items():
            if reason := why_unprovable(self._tolerances[name], self.reference):
                findings += not_checked(MODEL_STAGES, reason, name)
                continue
            for index, case, ours in self._cases(name, list(by_series)):
                own = case.judge(ours, by_series[index])
                if self.nudge:
                    rerun = partial(self._rerun_nudged, name, index)
                    own = with_r_spread(own, case, by_series[index], rerun)
                findings += own
        return pooled_by_quantity(findings)

    def _rerun_nudged(self, name: str, index: int) -> list[Results]:
        model = self._models[name]
        questions = [self._question(model, [each]) for each in nudged(self._series(index, model))]
        answers = self.reference.ask_all("backtest_each", questions)
        return [Results.from_r(answer[0]) for answer in answers]

    def _cases(self, name: str, series: list[int]) -> Iterator[tuple[int, Case, Results]]:
        """Python's side comes from the tables that the user reads."""
        backtest, panel = self.backtest, self.backtest.panel
        rows = cuts.rows_of(backtest.forecasts, panel, self.chosen, name)
        fits = cuts.rows_of(cuts.fits_of(backtest), panel, self.chosen, name)
        forecasts = rows[["forecast", *bound_names(backtest.levels)]].to_numpy(dtype=float)
        results = _fit_results(fits)
        which = ["series"] * (len(panel) > 1)
        spans = (self._spans(table, series) for table in (rows, fits))
        for index, own_rows, own_fits in zip(series, *spans, strict=True):
            case = Case(
                name,
                self._tolerances[name],
                panel.values[slice(*panel.offsets[index : index + 2])],
                backtest.levels,
                partial(cuts.name_row, fits, [*which, "origin"], own_fits.start),
                partial(cuts.name_row, rows, [*which, "origin", "h"], own_rows.start),
            )
            yield index, case, Results(results[own_fits], forecasts[own_rows])

    def _spans(self, table: pd.DataFrame, series: list[int]) -> list[slice]:
        members = self.backtest.panel.ids.get_indexer(pd.Index(table["series"]))
        starts, stops = np.searchsorted(members, series), np.searchsorted(members, series, "right")
        return list(map(slice, starts, stops))

    def _r_forecasts(self, theirs: RResults) -> dict[str, FloatArray]:
        return {
            name: np.concatenate([each.forecasts for each in by_series.values()])
            for name, by_series in theirs.items()
        }


def _fit_results(fits: pd.DataFrame) -> list[FitResult]:
    columns = (fits[name] for name in ("status", "method", "params", "reason"))
    return [
        FitResult(FAILED, {}, reason) if status == FAILED else FitResult(method, params)
        for status, method, params, reason in zip(*columns, strict=True)
    ]
