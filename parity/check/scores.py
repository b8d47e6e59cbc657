"""The metrics stage: R scores the forecasts, from its own copy of the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.check.findings import Finding, pooled
from parity.check.judge import judge_numbers
from parity.check.models import not_checked, why_unprovable
from parity.check.reference import Reference, canonical, level_for_r, series_for_r
from parity.check.results import METRICS
from parity.check.tolerances import CLOSED_FORM, score_has_units, typical_size
from parity.data.options import bound_names
from parity.errors import InputError, RUnavailableError
from parity.evaluate import significance
from parity.evaluate.result import Backtest
from parity.metrics.terms import TIE_TOLERANCE
from parity.stats.comparison import TestResult

OWN_REFERENCES = (
    "ME, RMSE, MAE, MPE, MAPE, ACF1, Theil's U and Diebold-Mariano are the forecast package's. "
    "For the other scores and Pesaran-Timmermann, the R reference is this project's own."
)
END_TO_END = "R's recorded scores are of its own forecasts, so each has its model's tolerance."


def judge_scores(
    name: str,
    ours: Sequence[Mapping[Any, Any]],
    theirs: Sequence[Mapping[str, Any]],
    tolerance: float,
    sizes: Sequence[float],
    labels: Sequence[str],
) -> list[Finding]:
    """A finding for each score of one model, over groups of rows that R and Python both scored."""
    findings = []
    for metric in ours[0]:
        kept = [at for at, group in enumerate(theirs) if metric not in group["unsettled"]]
        left = [ours[at][metric] for at in kept]
        right = [theirs[at]["scores"].get(metric, np.nan) for at in kept]
        scale = [sizes[at] for at in kept] if score_has_units(metric) else None
        where = [labels[at] for at in kept].__getitem__
        findings.append(
            judge_numbers(metric, left, right, tolerance, scale, where, stage=METRICS, model=name)
        )
    return [each for each in findings if each.compared]


def unsettled_note(name: str, groups: Sequence[Mapping[str, Any]]) -> list[str]:
    metrics = sorted({metric for group in groups for metric in group["unsettled"]})
    text = (
        f"{name}: {' and '.join(metrics)}, where they divide by a variance that is mere rounding."
    )
    return [text] * bool(metrics)


@dataclass
class ScoreCheck:
    """The scores of a backtest's `chosen` series; if that is all, overall and by step too."""

    backtest: Backtest
    chosen: IntArray
    reference: Reference
    r_scores: dict[str, dict[str, float]] = field(default_factory=dict, init=False)
    notes: list[str] = field(default_factory=list, init=False)
    out_of_scope: list[str] = field(default_factory=list, init=False)

    def findings(
        self, r_forecasts: Mapping[str, FloatArray], tolerances: Mapping[str, float]
    ) -> list[Finding]:
        """R scores Python's forecasts. A replay may only have R's scores of `r_forecasts`."""
        ask, ours = self._question(), self._forecasts()
        theirs = ours | {
            name: table for name, table in r_forecasts.items() if table.shape == ours[name].shape
        }
        if self.reference.is_recording:
            ask(theirs)
        self.notes.append(OWN_REFERENCES)
        try:
            return self._judge(ask(ours), {})
        except RUnavailableError:
            if not self.reference.replayed:
                raise
        findings = self._judge(ask(theirs), tolerances)
        self.notes.append(END_TO_END)
        return findings

    def _groupings(self) -> list[str]:
        rows = self.backtest.rows
        if len(self.chosen) < len(rows.panel):
            return ["series"]
        return ["all", *["h"] * bool(np.ptp(rows.h)), *["series"] * (len(rows.panel) > 1)]

    def _forecasts(self) -> dict[str, FloatArray]:
        backtest = self.backtest
        kept = np.isin(backtest.rows.series, self.chosen)
        names, absent = ["forecast", *bound_names(backtest.levels)], np.full(len(kept), np.nan)
        return {
            model: np.column_stack([columns.get(name, absent)[kept] for name in names])
            for model, columns in backtest.predictions.items()
        }

    def _question(self) -> Callable[[Mapping[str, FloatArray]], dict[str, Any]]:
        """Positions as R counts them: from 1, within each series."""
        rows, panel = self.backtest.rows, self.backtest.panel
        folds = np.flatnonzero(np.isin(rows.windows.series, self.chosen))
        kept, windows = np.isin(rows.series, self.chosen), rows.windows[folds]
        begin, trained = panel.offsets[windows.series], windows.lengths > 0
        arguments = {
            "all_series": [series_for_r(panel, index) for index in self.chosen],
            "folds": {
                "series": np.searchsorted(self.chosen, windows.series) + 1,
                "origin": np.maximum(rows.origin[folds] - begin + 1, 0),
                "train_start": np.where(trained, windows.start - begin + 1, 1),
                "train_end": np.where(trained, windows.stop - begin, 0),
            },
            "rows": {
                "fold": np.searchsorted(folds, rows.fold[kept]) + 1,
                "h": rows.h[kept],
                "target": (rows.target - panel.offsets[rows.series])[kept] + 1,
            },
            "level": level_for_r(self.backtest.levels),
            "by": self._groupings(),
        }

        def ask(forecasts: Mapping[str, FloatArray]) -> dict[str, Any]:
            tables = [canonical(table) for table in forecasts.values()]
            answers = self.reference.ask("score_forecasts", forecasts=tables, **arguments)
            return dict(zip(forecasts, answers, strict=True))

        return ask

    def _judge(self, answers: Mapping[str, Any], inherited: Mapping[str, float]) -> list[Finding]:
        groupings = self._groupings()
        tables = {by: self._our_scores(by) for by in groupings}
        findings = []
        for name, answer in answers.items():
            if reason := why_unprovable(inherited.get(name, CLOSED_FORM), self.reference):
                findings += not_checked([METRICS], reason, name)
                continue
            tolerance = max(inherited.get(name, 0), CLOSED_FORM)
            for by in groupings:
                findings += self._by(by, name, tables[by].loc[[name]], answer[by], tolerance)
            self.out_of_scope += unsettled_note(name, [g for by in groupings for g in answer[by]])
            if "all" in answer:
                self.r_scores[name] = {
                    metric: float(value) for metric, value in answer["all"][0]["scores"].items()
                }
                findings += self._tests(name, answer.get("tests") or {}, tolerance)
        return findings

    def _our_scores(self, by: str) -> pd.DataFrame:
        table = self.backtest.accuracy("all", None if by == "all" else by)
        if by != "series":
            return pd.DataFrame(table)
        wanted = table.index.get_level_values(by).isin(self.backtest.panel.ids[self.chosen])
        return pd.DataFrame(table)[wanted]

    def _by(
        self, by: str, name: str, ours: pd.DataFrame, theirs: Sequence[Any], tolerance: float
    ) -> list[Finding]:
        panel, keys = self.backtest.panel, ours.index.get_level_values(-1)
        sizes = [typical_size(panel.values)] * len(keys)
        if by == "series":
            spans = (panel.offsets[at : at + 2] for at in panel.ids.get_indexer(keys))
            sizes = [typical_size(panel.values[start:stop]) for start, stop in spans]
        labels = ["" if by == "all" else f"{by} {key}" for key in keys]
        findings = judge_scores(name, ours.to_dict("records"), theirs, tolerance, sizes, labels)
        return findings if by == "all" else [_as_one(f"scores by {by}", findings)]

    def _tests(self, name: str, theirs: Mapping[str, Any], tolerance: float) -> Iterator[Finding]:
        backtest = self.backtest
        sample = partial(significance.Sample.of, backtest.rows)
        tests: dict[str, Callable[[], TestResult]] = {
            "DM": lambda: significance.dm_test(backtest, sample(), name, None),
            "PT": lambda: significance.pt_test(
                backtest, sample(int(backtest.rows.h.min())), name, TIE_TOLERANCE
            ),
        }
        for test, answer in theirs.items():
            right = [answer["statistic"], answer["pvalue"]]
            self.r_scores[name] |= dict(zip([test, f"{test}_p"], right, strict=True))
            where = ["statistic", "p-value"].__getitem__
            left = _figures(tests[test])
            yield judge_numbers(
                test, left, right, tolerance, None, where, stage=METRICS, model=name
            )


def _figures(test: Callable[[], TestResult]) -> list[float]:
    """A test's statistic and p-value; both are missing if it refuses."""
    try:
        result = test()
    except InputError:
        return [np.nan, np.nan]
    return [result.statistic, result.pvalue]


def _as_one(quantity: str, findings: Sequence[Finding]) -> Finding:
    """Several scores as one quantity, each element named by its score."""
    renamed = [
        replace(
            each,
            quantity=quantity,
            differences=tuple(
                one._replace(where=f"{each.quantity}, {one.where}") for one in each.differences
            ),
        )
        for each in findings
    ]
    return pooled(renamed)
