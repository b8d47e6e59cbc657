"""One fit against R, stage by stage."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.check.cuts import judge_data
from parity.check.findings import Finding
from parity.check.hashes import data_hash, fit_hash
from parity.check.models import (
    MODEL_STAGES,
    later_than,
    not_checked,
    nudged,
    why_unprovable,
    with_r_spread,
)
from parity.check.reference import (
    NO_ANSWER,
    Reference,
    canonical,
    level_for_r,
    model_for_r,
    series_for_r,
)
from parity.check.report import Report
from parity.check.results import DATA, FAILED, METRICS, STATISTICS, Case, FitResult, Results
from parity.check.scores import judge_scores, unsettled_note
from parity.check.tolerances import CLOSED_FORM, tolerance_of
from parity.data.panel import Panel
from parity.data.validate import future_regressors
from parity.errors import InputError, RUnavailableError
from parity.models.base import Model
from parity.models.fit import Fit


def fit_question(
    model: Model, panel: Panel, steps: IntArray, levels: FloatArray, xreg: Any = None
) -> dict[str, Any]:
    """The arguments of R's fit_series."""
    series = series_for_r(panel, with_xreg=True)
    if (ahead := future_regressors(panel, xreg, int(steps[-1]))) is not None:
        series["xreg"] = np.vstack([series["xreg"], ahead[0]])
    return {
        "series": series,
        "model": model_for_r(model),
        "steps": steps,
        "level": level_for_r(levels),
    }


@dataclass(eq=False)
class FitCheck:
    """A fit, with the forecasts of `steps` at `levels`. `xreg` holds the regressors ahead."""

    fit: Fit
    steps: IntArray
    levels: FloatArray
    xreg: Any
    reference: Reference
    nudge: bool = False

    def __post_init__(self) -> None:
        self.name = type(self.fit.model).__name__
        self.notes: list[str] = []
        self.scores: dict[str, dict[str, float]] = {}
        self.out_of_scope: list[str] = []
        known = self.fit.panel.xreg
        if known is not None and self.xreg is None:
            rows = known[np.arange(-self.steps[-1], 0) % len(known)]
            self.xreg = pd.DataFrame(rows, columns=list(self.fit.panel.xreg_names))
            self.notes.append("With no xreg given, both sides forecast from the last regressors.")

    def report(self) -> Report:
        fit, panel = self.fit, self.fit.panel
        in_r = fit.model.r_family is not None
        if not in_r:
            self.out_of_scope.append(
                f"{self.name}'s parameters and forecasts. R has no such model, so only its "
                "metrics on the training data were checked."
            )
        findings: list[Finding] = []
        try:
            cuts = self.reference.ask("cut_each", all_series=[series_for_r(panel)])
            findings += judge_data(panel, np.zeros(1, dtype=np.int64), cuts)
            theirs = (
                Results.from_r(self.reference.ask("fit_series", **self.question)) if in_r else None
            )
            findings += self.judge(theirs) if theirs else []
            findings += self._metrics(theirs)
        except NO_ANSWER as error:
            findings += later_than(findings, self._nothing(error, in_r))
        return Report(
            f"Check against R. {fit.method} {self._provenance} {panel.name(0)}.",
            findings,
            out_of_scope=self.out_of_scope,
            notes=[*self.notes, *self.reference.notes()],
            about=self.reference.about()
            | {"data_hash": data_hash(panel), "fit_hash": fit_hash(fit)},
            scores=self.scores,
        )

    @cached_property
    def question(self) -> dict[str, Any]:
        fit = self.fit
        question = fit_question(fit.model, fit.panel, self.steps, self.levels, self.xreg)
        if fit.trained_on is not fit.panel:
            question["trained_on"] = series_for_r(fit.trained_on, with_xreg=True)
        if self.fit.loaded:
            question["params"] = fit.params.to_dict()
        return question

    def judge(self, theirs: Results) -> list[Finding]:
        """The chosen model, the parameters and the forecasts."""
        if reason := why_unprovable(self.case.tolerance, self.reference):
            return not_checked(MODEL_STAGES, reason, self.name)
        findings = self.case.judge(self._results(), theirs)
        return with_r_spread(findings, self.case, theirs, self._rerun) if self.nudge else findings

    @cached_property
    def case(self) -> Case:
        panel = self.fit.panel
        return Case(
            self.name,
            tolerance_of(self.fit.model),
            panel.values,
            self.levels,
            name_fit=lambda _: "",
            name_row=lambda at: f"h {self.steps[at]}",
            name_observation=panel.label,
        )

    @property
    def _provenance(self) -> str:
        if self.fit.loaded:
            return "with given parameters, applied to"
        return (
            "fitted to" if self.fit.trained_on is self.fit.panel else "fitted earlier, applied to"
        )

    def _results(self) -> Results:
        fit, forecasts = self.fit, np.full((len(self.steps), 1 + 2 * len(self.levels)), np.nan)
        try:
            table = fit.forecast(self.steps.tolist(), self.levels.tolist(), xreg=self.xreg)
        except InputError as error:
            return Results([FitResult(FAILED, {}, str(error))], forecasts)
        forecasts[:, : table.shape[1]] = table
        if table["mean"].isna().all():  # R's side counts this as a failure too
            return Results([FitResult(FAILED, {}, "no finite forecast")], forecasts)
        statistics = {name: it for name in STATISTICS if (it := getattr(fit, name)) is not None}
        params = {str(name): value for name, value in fit.params.items()}
        return Results([FitResult(fit.method, params)], forecasts, statistics)

    def _rerun(self) -> list[Results]:
        which = "trained_on" if "trained_on" in self.question else "series"
        questions = [self.question | {which: each} for each in nudged(self.question[which])]
        return list(map(Results.from_r, self.reference.ask_all("fit_series", questions)))

    def _metrics(self, theirs: Results | None) -> list[Finding]:
        """R scores Python's fitted values. A replay may only have R's scores of its own."""
        fitted: FloatArray = np.asarray(self.fit.fitted, dtype=np.float64)
        if theirs is None and np.isnan(fitted).all():
            advice = f"{self.name} has no fitted values to score. Check a backtest of it instead."
            return not_checked([METRICS], advice, self.name)
        own = theirs.statistics.get("fitted") if theirs else None
        if own is not None and self.reference.is_recording:
            self._score(own)
        try:
            groups, tolerance = self._score(fitted), CLOSED_FORM
        except RUnavailableError:
            if own is None or not self.reference.replayed:
                raise
            if reason := why_unprovable(self.case.tolerance, self.reference):
                return not_checked([METRICS], reason, self.name)
            groups, tolerance = self._score(own), max(self.case.tolerance, CLOSED_FORM)
        self.out_of_scope += unsettled_note(self.name, groups)
        ours = [{str(name): value for name, value in self.fit.accuracy().items()}]
        self.scores[self.name] = {
            name: float(groups[0]["scores"][name]) for name in [*ours[0], "n"]
        }
        return judge_scores(self.name, ours, groups, tolerance, [self.case.size], [""])

    def _score(self, fitted: FloatArray) -> Any:
        series, finite = series_for_r(self.fit.panel), np.where(np.isinf(fitted), np.nan, fitted)
        return [self.reference.ask("score_fitted", series=series, fitted=canonical(finite))]

    def _nothing(self, reason: Exception, in_r: bool) -> Iterator[Finding]:
        yield from not_checked([DATA], reason)
        yield from not_checked([*(MODEL_STAGES if in_r else ()), METRICS], reason, self.name)
