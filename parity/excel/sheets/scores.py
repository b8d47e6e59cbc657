"""Tables of scores: overall, by step and by series."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.excel.cells import Highlight, Sheet, Table
from parity.excel.charts import MOST_LINES, Line, line_chart
from parity.excel.sheets.models import STEP, Models
from parity.excel.subject import Scores, Subject, header_of, is_a_tally
from parity.excel.template import Template
from parity.excel.terms import Scope, is_by_row
from parity.metrics.catalogue import rows_scored
from parity.metrics.expression import Expression, Reduction
from parity.metrics.metric import Metric

MOST_STEPS = 60  # each step's scores look through every row
MOST_LINKS = 10_000
COUNT_HEADER = "Rows scored"
_SHARES = ("direction", "coverage", "hit_rate")
_IN_PERCENT = ("MPE", "MAPE", "sMAPE")


def style_of(metric: Metric) -> str:
    role = "score" if isinstance(metric.definition, Expression) else "pasted"
    if is_a_tally(metric):
        return f"{role} count"
    if metric.name in _IN_PERCENT:
        return f"{role} in_percent"
    return f"{role} {'percent' if any(part in metric.name for part in _SHARES) else 'number'}"


def _width_for(scores: Sequence[float | str]) -> int:
    return 22 if any(isinstance(each, str) for each in scores) else 13


def fill_overall(
    table: Table,
    metric: Metric,
    counts: Sequence[str],
    subject: Subject,
    models: Models,
    python: Scores,
) -> str:
    """A column with a row a model, in which each score links to its terms."""
    letter, shown = table.column(header_of(metric), style_of(metric)), python.shown(metric)
    table.sheet.widths[letter] = max(table.sheet.widths[letter], _width_for(shown))
    table.make_room(letter, shown)
    if not isinstance(metric.definition, Expression):
        table.paste(letter, shown)
        return letter
    reduced = [part.operand for part in metric.definition.walk() if isinstance(part, Reduction)]
    for index, terms in enumerate(models.terms.values()):
        table.compute(letter, index, terms.score(metric, terms.overall, counts[index]))
        if reduced:
            place = terms.table.cell(terms.letter(reduced[0]), 0)
            table.sheet.links[f"{letter}{table.rows[index]}"] = place
    allowed = subject.allowed(metric, python.table[metric.name].to_numpy())
    table.sheet.expect(letter, table.rows, shown, allowed)
    if len(table.rows) > 1 and metric.better != "zero" and not is_a_tally(metric):
        first, best = f"{letter}{table.first}", "MAX" if metric.better == "higher" else "MIN"
        is_best = f"AND(ISNUMBER({first}),{first}={best}({table.own(letter)}))"
        table.sheet.highlights.append(Highlight(table.area(letter), is_best, "good"))
    return letter


class Breakdown(Table):
    """A row for each model and group."""

    def __init__(self, sheet: Sheet, subject: Subject, models: Models, groups: int) -> None:
        super().__init__(sheet, len(subject.names) * groups)
        self._subject, self._models, self.groups = subject, models, groups
        self.metrics = [each for each in subject.all_metrics if is_by_row(each)]
        self.letters: dict[str, str] = {}
        self.labels("Model", np.array(subject.names, dtype=object).repeat(groups))
        sheet.frozen_at = f"C{self.first}"

    def add_scores(
        self, scopes: Sequence[Scope], python: Scores, sizes: FloatArray | None, **spans: IntArray
    ) -> None:
        """`scopes` has an entry for each model, and each span an entry for each group."""
        references = {name: np.tile(rows, len(scopes)) for name, rows in spans.items()}
        own = np.arange(len(scopes))[:, None] == (self.rows - self.first) // self.groups
        models = list(zip(self._models.terms.values(), scopes, own, strict=True))
        count = self.column(COUNT_HEADER, "formula count", 10)
        for terms, scope, where in models:
            self.fill(count, terms.reduced(rows_scored, scope), where, **references)
        for metric in self.metrics:
            letter = self.letters[metric.name] = self.column(header_of(metric), style_of(metric))
            for terms, scope, where in models:
                self.fill(letter, terms.score(metric, scope, f"{count}[r]"), where, **references)
            allowed = self._subject.allowed(metric, python.table[metric.name].to_numpy(), sizes)
            self.sheet.expect(letter, self.rows, shown := python.shown(metric), allowed)
            self.sheet.widths[letter] = _width_for(shown)
            self.make_room(letter, shown)
        self.allow_filtering()


def by_series(subject: Subject, models: Models, template: Template) -> Breakdown:
    firsts = np.flatnonzero(subject.series_starts)
    sheet = Table.new_sheet("By series", template.captions["series"])
    table = Breakdown(sheet, subject, models, len(firsts))
    series = np.tile(subject.rows.series[firsts], len(subject.names))
    is_linked = len(series) <= MOST_LINKS
    table.labels("Series", subject.series_names[series], "link text" if is_linked else "label text")
    if is_linked:
        places = (
            each.cell("A", first) for each in models.tables.values() for first in firsts.tolist()
        )
        sheet.links |= {f"B{row}": place for row, place in zip(table.rows, places, strict=True)}
    scopes = [Scope(each.between("{0}")) for each in models.tables.values()]
    python, lasts = (
        subject.scores(table.metrics, "series"),
        np.append(firsts[1:], len(subject.rows)) - 1,
    )
    table.add_scores(
        scopes, python, subject.sizes[series], first=firsts + table.first, last=lasts + table.first
    )
    return table


def by_step(subject: Subject, models: Models, template: Template) -> Breakdown:
    steps, firsts = np.unique(subject.rows.h, return_index=True)
    captions, shown = dict(template.captions["steps"]), np.arange(len(steps))
    one_row_each = len(steps) == len(subject.rows) and not models.pooled
    if len(steps) > MOST_STEPS and not one_row_each:
        shown = np.linspace(0, len(steps) - 1, MOST_STEPS).round().astype(np.int64)
        captions["note"] += f" {MOST_STEPS} evenly spaced steps of {len(steps):,} are shown."
    table = Breakdown(Table.new_sheet("By step", captions), subject, models, len(shown))
    table.values("Step", np.tile(steps[shown], len(subject.names)), "label count", 8)
    scopes = [
        Scope(terms.table.between("{0}", "only", "only"))
        if one_row_each
        else Scope(
            terms.overall.span, ((terms.table.whole(STEP), "B[r]"), *terms.overall.conditions)
        )
        for terms in models.terms.values()
    ]
    python = subject.scores(table.metrics, "h")
    kept = python.table.index.get_level_values("h").isin(steps[shown])
    table.add_scores(
        scopes, python._replace(table=python.table[kept]), None, only=firsts[shown] + table.first
    )
    return table


def errors_by_step(steps: Breakdown, template: Template) -> Any:
    """A chart with a line for each model."""

    def span(letter: str, start: int) -> str:
        return f"{steps.cell(letter, start)}:${letter}${steps.first + start + steps.groups - 1}"

    starts = range(0, len(steps.rows), steps.groups)[:MOST_LINES]
    lines = [
        Line(steps.cell("A", start), span(steps.letters["MAE"], start), model)
        for model, start in enumerate(starts)
    ]
    return line_chart("Average error (MAE) by step", span("B", 0), lines, steps.groups, template)
