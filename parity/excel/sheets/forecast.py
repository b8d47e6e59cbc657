"""Forecast: a fit's forecasts from the end of its data."""

import numpy as np
import pandas as pd

from parity.excel.cells import Table
from parity.excel.charts import Line, line_chart
from parity.excel.sheets.baselines import Baselines, is_computed
from parity.excel.sheets.workings import Workings
from parity.excel.subject import Origins, Subject, as_text
from parity.excel.template import Template


class Forecast(Table):
    def __init__(
        self,
        subject: Subject,
        python: pd.DataFrame,
        baselines: Baselines,
        workings: Workings | None,
        template: Template,
    ) -> None:
        super().__init__(Table.new_sheet("Forecast", template.captions["forecast"]), len(python))
        steps, means, model = (
            np.arange(len(python)) + 1,
            python["mean"].to_numpy(),
            subject.models[subject.names[0]],
        )
        self.labels("Target", as_text(python.index))
        step, letter = self.values("Step", steps, "label count", 8), self.column("Forecast")
        if workings:
            self.fill(letter, workings.ahead.at(workings.forecast))
        elif is_computed(subject, model):
            end = np.full_like(steps, len(subject.panel.values) - 1)
            baselines.write(model, self, letter, step, Origins(end, steps, 0 * steps), means)
        else:
            self.paste(letter, means, style="pasted number")
        lines = [Line(self.cell(letter, -1), self.whole(letter), None)]
        for number, name in enumerate(python.columns[1:]):
            header = f"{'Lower' if name.startswith('lo') else 'Upper'} {name[2:]}%"
            bound = self.values(header, python[name].to_numpy(), "pasted number")
            lines.append(Line(self.cell(bound, -1), self.whole(bound), number // 2))
        self.chart = line_chart("Forecast", self.whole("A"), lines, len(steps), template)
