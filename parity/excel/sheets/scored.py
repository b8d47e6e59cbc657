"""Scored: the rule that models are compared on the rows that all of them forecast."""

from collections.abc import Sequence

import numpy as np

from parity.excel.cells import Table
from parity.excel.subject import Subject
from parity.excel.template import Template


class Scored(Table):
    """Its rows run alongside those of the models' sheets."""

    def __init__(self, subject: Subject, models: Sequence[Table], template: Template) -> None:
        rows, starts = subject.rows, subject.series_starts
        super().__init__(Table.new_sheet("Scored", template.captions["scored"]), len(rows))
        self.labels("Target", subject.period_names[rows.target])
        self.labels("Origin", subject.origin_names[rows.fold])
        self.labels("Series", subject.series_names[rows.series])
        forecasts = ",".join(model.at("C") for model in models)
        given = self.formulas("Models with a forecast", f"COUNT({forecasts})", "formula count")
        needed = self.column("Models that forecast this series", "formula count")
        ever = "+".join(f"SIGN(COUNT({model.between('C', 'r')}))" for model in models)
        last = self.rows[np.searchsorted(rows.series, rows.series, side="right") - 1]
        self.fill(needed, ever, starts, last=last)
        self.fill(needed, f"{needed}[above]", ~starts)
        is_scored = f"IF(AND(ISNUMBER({models[0].at('B')}),{given}[r]={needed}[r]),1,0)"
        self.flag = self.formulas("Scored", is_scored, "formula count")
        self.sheet.expect(self.flag, self.rows, subject.board.scored * 1.0)
        self.pooled = None
        if not np.array_equal(subject.board.scored, subject.board.scored_overall):
            self.pooled = (self, self._add_pooling(needed, models))

    def _add_pooling(self, needed: str, models: Sequence[Table]) -> str:
        """A series on which some model failed throughout is scored by itself, but not pooled."""
        anywhere = self.column("Models that forecast any series", "formula count")
        self.compute(anywhere, 0, "+".join(f"SIGN(COUNT({each.whole('C')}))" for each in models))
        self.fill(anywhere, f"${anywhere}${self.first}", self.rows > self.first)
        is_pooled = f"IF({needed}[r]={anywhere}[r],1,0)"
        return self.formulas("In the overall scores", is_pooled, "formula count")
