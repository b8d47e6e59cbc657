"""A sheet for each model: actual in B, forecast in C, the errors in D to H, then further terms."""

from functools import cached_property, partial

import numpy as np

from parity.arrays import BoolArray, IntArray
from parity.evaluate.rows import UNKNOWN
from parity.excel.cells import Sheet, SheetNames, Table
from parity.excel.sheets.baselines import BASELINES, ZERO_BY_ROUNDING, Baselines, is_computed
from parity.excel.sheets.data import VALUE, Data
from parity.excel.sheets.folds import Folds
from parity.excel.sheets.inputs import Inputs
from parity.excel.sheets.scored import Scored
from parity.excel.subject import Subject
from parity.excel.template import Template
from parity.excel.terms import Source, Terms
from parity.metrics import terms

FAMILIAR_TERMS = (
    terms.error,
    terms.absolute_error,
    terms.squared_error,
    terms.relative_error,
    terms.absolute_relative_error,
)
STEP = "J"
STALE = "STALE"


class Models:
    """The models' sheets, with the sheets that they share."""

    def __init__(
        self, subject: Subject, data: Data, inputs: Inputs, names: SheetNames, template: Template
    ) -> None:
        self._subject, self._data, self._template = subject, data, template
        self._folds = Folds(subject, data, template)
        self.tables = {
            name: Table(Table.new_sheet(names.claim(name)), len(subject.rows))
            for name in subject.names
        }
        several = len(self.tables) > 1
        self._scored = Scored(subject, list(self.tables.values()), template) if several else None
        self.pooled = self._scored.pooled if self._scored else None
        self.terms = {
            name: Terms(
                table,
                partial(self._source, name),
                inputs.cell,
                subject.series_starts,
                subject.rows.previous,
                self._scored.at(self._scored.flag) if self._scored else "",
                self.pooled,
            )
            for name, table in self.tables.items()
        }
        self.freshness: list[str] = []  # the columns that flag pasted forecasts

    def fill(self, fitted: Source | None = None) -> None:
        """Write the sheets. `fitted` says where a fit's own values are worked out, if they are."""
        for name in self.tables:
            self._add_rows(name)
            self._add_forecasts(name, fitted)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self._subject, self._data, self._template)

    def shared_sheets(self) -> list[Sheet]:
        fits = self.baselines.sheets if self._subject.fits else []
        return [*([self._scored.sheet] if self._scored else []), self._folds.sheet, *fits]

    def _add_rows(self, name: str) -> None:
        subject, data, table = self._subject, self._data, self.tables[name]
        rows = subject.rows
        table.labels("Target", subject.period_names[rows.target])
        actual = data.observation("target")
        table.formulas("Actual", actual, "formula number", target=data.row_of(rows.target))
        table.column("Fitted" if subject.fit else "Forecast")
        for term in FAMILIAR_TERMS:
            self.terms[name].letter(term)
        origins = subject.origin_names[rows.fold]
        table.labels("Origin", np.append("", subject.period_names[:-1]) if subject.fit else origins)
        table.values("Step", np.where(rows.h > 0, rows.h, np.nan), "label count", 8)
        if subject.has_many_series:
            table.labels("Series", subject.series_names[rows.series])

    def _add_forecasts(self, name: str, fitted: Source | None) -> None:
        subject, table = self._subject, self.tables[name]
        python, model = subject.board.forecast_of(name), subject.models.get(name)
        pasted = by_rounding = np.zeros(len(python), dtype=bool)
        if model and subject.origins and is_computed(subject, model):
            pasted = by_rounding = self.baselines.write(
                model, table, "C", STEP, subject.origins, python
            )
            kind = "computed"
        elif fitted:
            table.fill("C", fitted.cell, ~np.isnan(python), **fitted.references)
            kind = "from_workings"
        else:
            table.paste("C", python, style="pasted number")
            transformed = isinstance(model, BASELINES) and model.lambda_ is not None
            kind, pasted = "transformed" if transformed else "pasted", ~np.isnan(python)
        self._add_heading(
            table.sheet, name if subject.fit or not model else f"{name}: {model!r}", kind
        )
        if pasted.any():
            self._add_freshness(table, pasted)
        self._add_remarks(name, by_rounding)

    def _add_heading(self, sheet: Sheet, title: str, kind: str) -> None:
        captions = self._template.captions["model"]
        sheet.heading(title, captions[kind])
        sheet.put("A3", captions["to_data"], "link text", until="C")
        sheet.links["A3"] = self._data.cell(VALUE, int(self._subject.rows.target[0]))
        sheet.heights[3] = 18

    def _add_freshness(self, table: Table, pasted: BoolArray) -> None:
        letter = table.column("Pasted forecast", "formula text", 11)
        edits = self._data.at(self._data.edits, "known")
        table.fill(letter, f'IF({edits}>0,"{STALE}","current")', pasted, known=self._last_known)
        table.sheet.signal(table.area(letter), bad=[STALE])
        self.freshness.append(table.whole(letter))

    def _add_remarks(self, name: str, by_rounding: BoolArray) -> None:
        board, remarks = (
            self._subject.board,
            np.where(by_rounding, ZERO_BY_ROUNDING, "").astype(object),
        )
        if board.run:
            failures, failed = board.run.outcomes[name].failures, np.isnan(board.forecast_of(name))
            folds = board.rows.fold[failed].tolist()
            remarks[failed] = [f"Failed: {failures[fold].cause}." for fold in folds]
        if remarks.any():
            self.tables[name].labels("Remark", remarks)

    @cached_property
    def _last_known(self) -> IntArray:
        """By row: the row of Data that holds the last observation that a forecast may have used."""
        rows, offsets = self._subject.rows, self._subject.panel.offsets
        if self._subject.fit:
            return np.full(len(rows), self._data.last)
        origin, before = rows.origin[rows.fold], np.maximum(rows.target - 1, offsets[rows.series])
        return self._data.row_of(np.where(origin == UNKNOWN, before, origin))

    def _source(self, model: str, column: str) -> Source:
        folds, benchmark = self._folds, self._subject.benchmark
        by_fold = {"fold": folds.rows[self._subject.rows.fold]}
        if column == "benchmark" and benchmark in self.tables:
            return Source("Benchmark forecast", self.tables[benchmark].at("C"))
        if column in ("benchmark", "origin_value"):
            return Source("Value at the origin", folds.at(folds.origin_value, "fold"), by_fold)
        if column in ("scale", "squared_scale"):
            squared = column == "squared_scale"
            header = f"{'RMSSE' if squared else 'MASE'} denominator"
            return Source(header, folds.at(folds.scale(squared), "fold"), by_fold)
        bounds = self._subject.board.predictions[model][column]
        letter = self.tables[model].values(column, bounds, "pasted number")
        return Source(f"Scored {column}", f"{letter}[r]")
