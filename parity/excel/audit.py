"""The audit workbook: which sheets it has, and in what order."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from parity.check.hashes import data_hash
from parity.check.report import Report
from parity.data.limits import within_limit
from parity.errors import InputError
from parity.excel import seal
from parity.excel.cells import HEADER_ROW, LAST_ROW, Sheet, SheetNames, literal
from parity.excel.charts import Line, bar_chart, line_chart
from parity.excel.saving import save, workbook_path
from parity.excel.sheets.chart_data import MOST_LINES, ChartData
from parity.excel.sheets.data import Data
from parity.excel.sheets.inputs import Inputs
from parity.excel.sheets.models import Models
from parity.excel.sheets.notes import notes_sheet
from parity.excel.sheets.reconciliation import Reconciliation, figures_of
from parity.excel.sheets.report import report_sheet
from parity.excel.sheets.scores import Breakdown, by_series, by_step
from parity.excel.sheets.significance import Test
from parity.excel.sheets.summary import Summary
from parity.excel.subject import Subject
from parity.excel.template import Template
from parity.metrics.terms import TIE_TOLERANCE

MAX_MODELS = 100  # a formula that names every model's sheet must fit in 8,192 characters
_FIXED_SHEETS = (
    *("Summary", "By step", "By series", "Inputs", "Forecast", "Data", "Test", "Losses", "Scored"),
    *("Folds", "Fits", "Chart data", "Reconciliation", "R check", "Notes", seal.NAME),
)
_NO_CHECK = "Not checked. No check against R came with this export."


def write_excel(
    source: Any,
    path: str | os.PathLike[str],
    *,
    check: Report | None = None,
    costs: Any = (),
    metrics: Any = (),
    benchmark: str | None = None,
    origin: Any = None,
    series: Any = None,
    h: Any = None,
    tie_tolerance: float = TIE_TOLERANCE,
    template: str | os.PathLike[str] | None = None,
) -> Path:
    """Write a Backtest or a Fit as a workbook of live formulas, once they are shown to equal Python.

    `check` is its Report from `check_r`. `costs` get input cells, and `metrics` are further scores.
    ETS and the networks are worked out at one `origin` of one `series`: by default the last origin
    of the first. `h` is how far a Fit forecasts. `template` is a folder of styles and captions.
    """
    target, look = workbook_path(path), Template.load(template)
    subject = Subject.of(source, metrics, costs, benchmark, tie_tolerance)
    _require_room(subject)
    _require_own_check(subject, check)
    return save(_sheets(subject, check, look), target, look)


def write_report(
    report: Report, path: str | os.PathLike[str], *, template: str | os.PathLike[str] | None = None
) -> Path:
    """Write any Report as a workbook."""
    if not isinstance(report, Report):
        raise InputError(f"write_report takes a Report, not {type(report).__name__}.")
    target, look = workbook_path(path), Template.load(template)
    rows = len(report.findings) + len(report.differences)
    within_limit("Rows in the report", rows, LAST_ROW - 1000, "Save it with to_json.")
    return save([report_sheet("Report", report, " against ".join(report.sides))], target, look)


def _require_room(subject: Subject) -> None:
    room, rows = LAST_ROW - HEADER_ROW, subject.rows
    fewer = "Export fewer series or models, or keep the tables as CSV."
    within_limit("Models in a workbook", len(subject.names), MAX_MODELS, "Export them in groups.")
    narrower = f"Use fewer origins (folds, step) or steps (h=[1, 12]). {fewer}"
    within_limit("Forecasts of a model, against Excel's rows", len(rows), room, narrower)
    shorter = f"Drop the oldest history. {fewer}"
    within_limit("Observations, against Excel's rows", len(subject.panel.values), room, shorter)
    scores = len(subject.names) * int(subject.series_starts.sum())
    within_limit("Models times series, against Excel's rows", scores, room, fewer)


def _require_own_check(subject: Subject, check: Any) -> None:
    if check is None:
        return
    if not isinstance(check, Report):
        raise InputError(f"check takes the Report from check_r, not {type(check).__name__}.")
    same_data = check.about.get("data_hash") == data_hash(subject.panel)
    if not (
        same_data and subject.fit.method in check.title
        if subject.fit
        else check.belongs_to(subject.board)
    ):
        raise InputError(
            "check is a report on other data or other forecasts, and would vouch for these falsely. "
            "Pass check_r() of what is being exported."
        )


def _sheets(subject: Subject, check: Report | None, template: Template) -> list[Sheet]:
    names, data, inputs = SheetNames(_FIXED_SHEETS), Data(subject, template), Inputs(template)
    models = Models(subject, data, inputs, names, template)
    summary = Summary(subject, models, template)
    test = None
    if subject.fit:
        summary.add_fit()
    else:
        test = Test(subject, models, inputs, template, summary.cells["RelMAE"], summary.counts)
        summary.add_test(test)
    inputs.echo([summary.sheet.prefix + cell for cell in summary.verdicts])
    steps = by_step(subject, models, template) if np.ptp(subject.rows.h) else None
    breakdowns = [steps, by_series(subject, models, template) if subject.has_many_series else None]
    figures = figures_of(subject, summary, test, check)
    reconciliation = Reconciliation(figures, template)
    in_r = (
        [report_sheet("R check", check, template.captions["report"]["title"])]
        if check is not None
        else []
    )

    summary.start_checks(data)
    summary.add_check("Reconciliation", reconciliation.status(), reconciliation.cell("A", 0))
    outcome = _NO_CHECK if check is None else check.headline
    summary.add_check("R check", literal(outcome), in_r[0].prefix + "A4" if in_r else None)
    chart_data = ChartData(subject, models, template)
    summary.add_charts(chart_data.chart, _comparison(subject, summary, template))
    if steps:
        summary.add_charts(_errors_by_step(steps, template), None)
    summary.finish()
    for table in (data, *models.tables.values()):
        table.allow_filtering()
    return [
        summary.sheet,
        *(each.sheet for each in breakdowns if each),
        *[inputs.sheet] * inputs.is_used,
        data.sheet,
        *(each.sheet for each in models.tables.values()),
        reconciliation.sheet,
        *in_r,
        notes_sheet(subject, template),
        *([test.sheet, test.losses.sheet] if test else []),
        *models.shared_sheets(),
        chart_data.sheet,
    ]


def _comparison(subject: Subject, summary: Summary, template: Template) -> Any:
    if subject.fit:
        return None
    title, names = "Average error (MAE): shorter is better", summary.table.whole("A")
    return bar_chart(title, names, summary.span("MAE"), len(subject.names), template)


def _errors_by_step(steps: Breakdown, template: Template) -> Any:
    def span(letter: str, start: int) -> str:
        return f"{steps.cell(letter, start)}:${letter}${steps.first + start + steps.groups - 1}"

    starts = list(range(0, len(steps.rows), steps.groups))[:MOST_LINES]
    lines = [
        Line(steps.cell("A", start), span(steps.letters["MAE"], start), model)
        for model, start in enumerate(starts)
    ]
    return line_chart("Average error (MAE) by step", span("B", 0), lines, steps.groups, template)
