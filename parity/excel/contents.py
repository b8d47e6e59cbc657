"""Which sheets an audit workbook has, and in what order."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray
from parity.check.report import Report
from parity.excel import seal
from parity.excel.cells import Sheet, SheetNames, Table
from parity.excel.charts import bar_chart
from parity.excel.sheets.chart_data import ChartData
from parity.excel.sheets.data import Data
from parity.excel.sheets.ets import ETSWorkings
from parity.excel.sheets.forecast import Forecast
from parity.excel.sheets.inputs import Inputs
from parity.excel.sheets.models import Models
from parity.excel.sheets.network import NetworkWorkings
from parity.excel.sheets.notes import notes_sheet
from parity.excel.sheets.reconciliation import Reconciliation, figures_of
from parity.excel.sheets.report import report_sheet
from parity.excel.sheets.scores import by_series, by_step, errors_by_step
from parity.excel.sheets.significance import Test
from parity.excel.sheets.summary import Summary
from parity.excel.sheets.workings import Case, Workings, case_of_fit, cases_of_backtest
from parity.excel.subject import Subject
from parity.excel.template import Template
from parity.models.ets.model import Smoothing
from parity.models.networks.training import NetworkModel

_FIXED_SHEETS = (
    *("Summary", "By step", "By series", "Inputs", "Forecast", "Data", "Test", "Losses", "Scored"),
    *("Folds", "Fits", "Chart data", "Reconciliation", "R check", "Notes", seal.NAME),
)
_NO_CHECK = "Not checked. No check against R came with this export."


class Contents:
    """The sheets that every audit has. Each of the two public methods adds the rest."""

    def __init__(self, subject: Subject, check: Report | None, template: Template) -> None:
        self._subject, self._check, self._template = subject, check, template
        self._names = SheetNames(_FIXED_SHEETS)
        self._data, self._inputs = Data(subject, template), Inputs(template)
        self._models = Models(subject, self._data, self._inputs, self._names, template)

    def of_backtest(self, folds: IntArray) -> list[Sheet]:
        """The models are worked out at the last of `folds`."""
        subject, models, template = self._subject, self._models, self._template
        cases = cases_of_backtest(subject, folds, models.tables) if subject.board.run else ()
        workings = list(self._workings(cases))
        models.fill()
        summary = Summary(subject, models, template)
        test = Test(
            subject, models, self._inputs, template, summary.cells["RelMAE"], summary.counts
        )
        summary.add_test(test)
        steps = by_step(subject, models, template) if np.ptp(subject.rows.h) else None
        series = by_series(subject, models, template) if subject.has_many_series else None
        title, names = "Average error (MAE): shorter is better", summary.table.whole("A")
        charts = [bar_chart(title, names, summary.span("MAE"), len(subject.names), template)]
        charts += [errors_by_step(steps, template)] if steps else []
        path = ChartData(subject, models, int(subject.rows.windows.series[folds[0]]), template)
        return self._finished(summary, filter(None, [steps, series]), workings, path, charts, test)

    def of_fit(self, forecast: pd.DataFrame, regressors: FloatArray | None) -> list[Sheet]:
        subject, models = self._subject, self._models
        workings = list(self._workings([case_of_fit(subject, forecast, regressors)]))
        own = next(iter(workings), None)
        models.fill(own.fitted if own else None)
        ahead = Forecast(subject, forecast, models.baselines, own, self._template)
        summary = Summary(subject, models, self._template)
        summary.add_fit()
        path = ChartData(subject, models, 0, self._template)
        return self._finished(summary, [ahead], workings, path, [ahead.chart], None)

    def _workings(self, cases: Iterable[Case]) -> Iterator[Workings]:
        captions = self._template.captions
        for case in cases:
            if isinstance(case.model, Smoothing):
                name = self._names.claim(case.name, " workings")
                yield ETSWorkings(case, self._subject, self._data, name, captions["ets"]["note"])
            elif isinstance(case.model, NetworkModel):
                name = self._names.claim(case.name, " workings")
                yield NetworkWorkings(case, self._data, name, captions["network"]["note"])

    def _finished(
        self,
        summary: Summary,
        results: Iterable[Table],
        workings: list[Workings],
        path: ChartData,
        charts: list[Any],
        test: Test | None,
    ) -> list[Sheet]:
        subject, models, template, check = self._subject, self._models, self._template, self._check
        self._inputs.echo([summary.sheet.prefix + cell for cell in summary.verdicts])
        reconciliation = Reconciliation(figures_of(subject, summary, test, check), template)
        in_r = (
            []
            if check is None
            else [report_sheet("R check", check, template.captions["report"]["r_title"])]
        )
        summary.start_checks(self._data)
        summary.add_check("Reconciliation", reconciliation.status(), reconciliation.cell("A", 0))
        agreed = check is not None and check.ok
        summary.add_r_check(_outcome(check), agreed, in_r[0].prefix + "A4" if in_r else None)
        for each in workings:
            summary.add_check(each.sheet.name, each.status, each.status)
        summary.add_charts(path.chart, charts[0])
        for chart in charts[1:]:
            summary.add_charts(chart, None)
        summary.finish()
        return [
            summary.sheet,
            *(each.sheet for each in results),
            *[self._inputs.sheet] * self._inputs.is_used,
            self._data.sheet,
            *(each.sheet for each in models.tables.values()),
            *(each.sheet for each in workings),
            reconciliation.sheet,
            *in_r,
            notes_sheet(subject, template),
            *([test.sheet, test.losses.sheet] if test else []),
            *models.shared_sheets(),
            path.sheet,
        ]


def _outcome(check: Report | None) -> str:
    if check is None:
        return _NO_CHECK
    is_replay: bool = check.about.get("answers", "live") != "live"
    replay = " R's answers were replayed from a recording." * is_replay
    return check.headline + replay + " Some results are out of scope." * bool(check.out_of_scope)
