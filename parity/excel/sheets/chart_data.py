"""Chart data: actuals and forecasts along one path, side by side, for Summary to draw."""

import numpy as np

from parity.arrays import IntArray
from parity.excel.cells import Table
from parity.excel.charts import MOST_LINES, Line, line_chart
from parity.excel.sheets.models import Models
from parity.excel.subject import Subject
from parity.excel.template import Template

MOST_POINTS = 1000


class ChartData(Table):
    def __init__(self, subject: Subject, models: Models, series: int, template: Template) -> None:
        chosen, title = _path(subject, series)
        super().__init__(Table.new_sheet("Chart data", template.captions["chart"]), len(chosen))
        self.labels("Target", subject.period_names[subject.rows.target[chosen]])
        tables = list(models.tables.items())[:MOST_LINES]
        columns = [("Actual", tables[0][1].at("B", "source"), subject.rows.actual)]
        columns += [
            (name, each.at("C", "source"), subject.board.forecast_of(name)) for name, each in tables
        ]
        lines = []
        for number, (name, cell, values) in enumerate(columns):
            # A chart draws the empty text as 0, so a missing value gets no formula.
            letter = self.column(name)
            self.fill(letter, cell, ~np.isnan(values[chosen]), source=chosen + self.first)
            lines.append(
                Line(self.cell(letter, -1), self.whole(letter), number - 1 if number else None)
            )
        self.chart = line_chart(title, self.whole("A"), lines, len(chosen), template)


def _path(subject: Subject, series: int) -> tuple[IntArray, str]:
    """A series' rows at its first step, or those from one origin if they are more."""
    rows = subject.rows
    own = np.flatnonzero(rows.series == series)
    step, folds = rows.h[own].min(), np.bincount(rows.fold[own])
    fold = len(folds) - 1 - folds[::-1].argmax()
    at_step, from_origin = own[rows.h[own] == step], own[rows.fold[own] == fold]
    title = "Actuals and forecasts"
    if subject.fit:
        title = "Actuals and fitted values"
    elif len(from_origin) > len(at_step):
        title += f" from {subject.origin_names[fold]}"
    elif step:
        title += f", {step} step{'s' * int(step > 1)} ahead"
    chosen = max(at_step, from_origin, key=len)
    if len(chosen) > MOST_POINTS:
        title += f" (the last {MOST_POINTS:,})"
    where = f"{subject.series_names[series]}: " * subject.has_many_series
    return chosen[-MOST_POINTS:], where + title
