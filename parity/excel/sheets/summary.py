"""Summary: the verdict, the scores, the checks and the charts, on one page."""

from collections.abc import Sequence
from typing import Any

from parity.evaluate import significance as words
from parity.excel.cells import Sheet, Table, first_that_holds, literal, phrase
from parity.excel.charts import placed
from parity.excel.sheets.data import Data
from parity.excel.sheets.models import STALE, Models
from parity.excel.sheets.report import HEADLINE_SIGNALS, paragraphs
from parity.excel.sheets.scores import COUNT_HEADER, fill_overall
from parity.excel.sheets.significance import Test
from parity.excel.sheets.workings import TIED, UNTIED
from parity.excel.subject import HEADLINE_SCORES, Subject
from parity.excel.template import Template
from parity.metrics.catalogue import catalogue, rows_scored
from parity.metrics.metric import Metric

VERDICT_ROW = 4
COUNT, EDGE = "J", "K"
CHART_ROWS = 15
_ACROSS = len(HEADLINE_SCORES)
_CHECK_SIGNALS = {
    "good": [*HEADLINE_SIGNALS["good"], "Pass", "Unchanged", TIED],
    "doubt": HEADLINE_SIGNALS["doubt"],
    "bad": [*HEADLINE_SIGNALS["bad"], "Fail", "Edited", UNTIED],
}


class Summary:
    """It is written from the top down. `cells` has each score's cell for each model."""

    def __init__(self, subject: Subject, models: Models, template: Template) -> None:
        self._subject, self._models, self._captions = subject, models, template.captions
        self.python = subject.scores(subject.all_metrics)
        self.cells: dict[str, list[str]] = {}
        longest = max(map(len, subject.names))
        widths: dict[str, float] = {"A": min(max(longest + 12, 20), 36), EDGE: 42}
        self.sheet = Sheet("Summary", widths=widths, one_page=True)
        self.sheet.heading(self._captions["summary"]["title"], _description(subject))
        self._rankings = [group[0] for group in subject.costs]
        if (
            subject.fit is None
            and len(subject.names) > 1
            and self.python.table["RelMAE"].isna().all()
        ):
            self._rankings.insert(0, catalogue()["MAE"])  # with no benchmark, say at least this
        self.verdicts = [f"A{VERDICT_ROW + line}" for line in range(1 + len(self._rankings))]
        self._row = VERDICT_ROW + len(self.verdicts) + 1
        self.sheet.heights[self._row - 1] = 8
        self._add_scores()

    def _section(self, key: str) -> None:
        captions = self._captions["summary"]
        self.sheet.put(f"A{self._row}", captions[key], "section text")
        if note := captions.get(f"{key}_note"):
            self.sheet.put(f"C{self._row}", note, "note text")
        self.sheet.heights[self._row] = 22
        self._row += 1

    def _add_scores(self) -> None:
        subject = self._subject
        self._section("scores")
        top = self._row + 1
        self.counts = [
            f"{self.sheet.prefix}${COUNT}${top + at}" for at in range(len(subject.names))
        ]
        self.table = self._add_table(subject.metrics[:_ACROSS])
        self.table.column(COUNT_HEADER, "formula count", 9)
        for index, terms in enumerate(self._models.terms.values()):
            self.table.compute(COUNT, index, terms.reduced(rows_scored, terms.overall))
        self.sheet.expect(COUNT, self.table.rows, self.python.table["n"].tolist())
        for start in range(_ACROSS, len(subject.metrics), _ACROSS):
            self._add_table(subject.metrics[start : start + _ACROSS], "Further scores")
        if subject.costs:
            self._section("costs")
        priced = [metric for group in subject.costs for metric in group]
        for start in range(0, len(priced), _ACROSS):
            self._add_table(priced[start : start + _ACROSS], "Costs")
        for cell, metric in zip(self.verdicts[1:], self._rankings, strict=True):
            self._add_verdict(cell, self._best_by(metric), 26)

    def _add_table(self, metrics: Sequence[Metric], corner: str = "Model") -> Table:
        table = Table(self.sheet, len(self._subject.names), self._row)
        table.labels(corner, self._subject.names, "link text")
        self.sheet.heights |= dict.fromkeys(table.rows.tolist(), 18)
        table.make_room("A", self._subject.names)
        for row, model in zip(table.rows, self._models.tables.values(), strict=True):
            self.sheet.links[f"A{row}"] = model.cell("A", 0)
        counts = [cell.removeprefix(self.sheet.prefix) for cell in self.counts]
        for metric in metrics:
            letter = fill_overall(table, metric, counts, self._subject, self._models, self.python)
            self.cells[metric.name] = [table.cell(letter, at) for at in range(len(counts))]
        self.sheet.heights |= {table.header_row: 30, table.last + 1: 8}
        self._row = table.last + 2
        return table

    def span(self, name: str) -> str:
        """One score's cells for all models."""
        return f"{self.cells[name][0]}:{self.cells[name][-1].removeprefix(self.sheet.prefix)}"

    def _best_by(self, metric: Metric) -> str:
        scores = self.span(metric.name).removeprefix(self.sheet.prefix)
        best = f"{'MAX' if metric.better == 'higher' else 'MIN'}({scores})"
        position = f"MATCH({best},{scores},0)"
        parts = {
            "score": literal(metric.name.replace("_", " ")),
            "best": f"INDEX({self.table.own('A')},{position})",
        }
        parts["ties"] = f"COUNTIF({scores},{best})"
        cases = [
            (f"COUNT({scores})=0", phrase("By {score}, no model can be scored.", **parts)),
            (f"{parts['ties']}>1", phrase("By {score}, {ties} models tie for best.", **parts)),
        ]
        return first_that_holds(cases, phrase("By {score}, {best} is best.", **parts))

    def _add_verdict(self, cell: str, formula: str, height: float) -> None:
        self.sheet.compute(cell, formula, "verdict text", until=EDGE)
        self.sheet.heights[int(cell[1:])] = height

    def add_test(self, test: Test) -> None:
        self._add_verdict(self.verdicts[0], test.headline(), 40)
        if test.is_comparable:
            self.sheet.expect("A", VERDICT_ROW, test.python.attrs["notes"][:1])
        self.table.column("Verdict", "formula text")
        for index, row in enumerate(self.table.rows):
            self.table.compute(EDGE, index, test.cell(test.words, index))
            self.sheet.links[f"{EDGE}{row}"] = test.cell(test.words, index)
        self.sheet.signal(self.table.area(EDGE), good=[words.BEATS], bad=[words.LOSES])

    def add_fit(self) -> None:
        """A fit has no verdict. This says how large its errors are, and why that is not one."""
        mae, name = self.cells["MAE"][0], self.table.cell("A", 0)
        digits = f"MAX(0,3-INT(LOG10(MAX({mae},1E-12))))"  # LibreOffice gives 15 decimals at most
        size = f'IF({mae}=0,"0",FIXED({mae},{digits}))'
        missed = phrase("{name} misses by {size} on average. ", name=name, size=size)
        caution = literal(self._captions["summary"]["in_sample"])
        self._add_verdict(self.verdicts[0], f'IF(ISNUMBER({mae}),{missed},"")&{caution}', 44)

    def add_check(self, label: str, formula: str, place: str | None, height: float = 18) -> None:
        """A line that is green, amber or red by its first word."""
        row = self._row
        self.sheet.put(f"A{row}", label, "link text" if place else "label text")
        self.sheet.compute(f"B{row}", formula, "score text", until=EDGE)
        self.sheet.signal(f"B{row}", **_CHECK_SIGNALS)
        self.sheet.heights[row] = height
        if place:
            self.sheet.links[f"A{row}"] = place
        self._row += 1

    def start_checks(self, data: Data) -> None:
        self._section("checks")
        edits = f"SUM({data.whole(data.edited)})"
        self._unedited = f"{edits}=0"
        stale = "+".join(f'COUNTIF({cells},"{STALE}")' for cells in self._models.freshness)
        wording = "Edited: {edits} of the observations changed after export."
        if stale:
            wording += " Pasted forecasts did not follow, and {stale} of them are stale."
        edited = phrase(wording, edits=edits, stale=f"({stale})")
        unchanged = '"Unchanged: every observation is as it was exported."'
        self.add_check("Data", f"IF({self._unedited},{unchanged},{edited})", data.cell("C", 0))

    def add_r_check(self, outcome: str, agreed: bool, place: str | None) -> None:
        """R's agreement does not extend to observations that were edited afterwards."""
        lapsed = '"Not checked: Python and R agreed on the data as it was before the edits."'
        formula = (
            f"IF({self._unedited},{literal(outcome)},{lapsed})" if agreed else literal(outcome)
        )
        self.add_check("R check", formula, place, 30 if len(outcome) > 145 else 18)

    def add_charts(self, wide: Any, narrow: Any | None) -> None:
        self.sheet.heights[self._row] = 8
        top, bottom = self._row + 1, self._row + CHART_ROWS
        split = "H" if narrow else EDGE
        self.sheet.charts.append(placed(wide, f"A{top}:{split}{bottom}"))
        if narrow:
            self.sheet.charts.append(placed(narrow, f"I{top}:{EDGE}{bottom}"))
        self._row = bottom + 1

    def finish(self) -> None:
        board = self._subject.board
        self.sheet.heights[self._row] = 8
        self._row += 1
        if cautions := [*_left_out(self._subject), *board.problems(), *board.cautions()]:
            self._section("cautions")
            self._row = paragraphs(self.sheet, self._row, cautions, EDGE)
        self._section("legend")
        legend = self._captions["legend"]
        for row, role in enumerate(("input", "formula", "pasted"), self._row):
            self.sheet.put(f"A{row}", legend[role], f"{role} text")
            self.sheet.put(f"B{row}", legend[f"{role}_note"], "note text")


def _left_out(subject: Subject) -> list[str]:
    count = int((~subject.board.scored_overall).sum())
    return [
        f"{count:,} of {len(subject.rows):,} rows are left out of every model's overall scores, "
        "because the actual or some model's forecast was missing at export."
    ] * bool(count)


def _description(subject: Subject) -> str:
    if subject.fit is None:
        return subject.board.describe()
    names = subject.period_names
    span = f"{len(names):,} observations, {names[0]} to {names[-1]}"
    return f"{subject.fit.method} on {subject.panel.name(0)}: {span}."
