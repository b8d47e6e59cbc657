"""Reconciliation: each score by Python, by R and by the workbook, with a live pass or fail."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

import numpy as np

from parity.check.findings import DIFFERENT
from parity.check.report import Report
from parity.excel.cells import Table, first_that_holds, if_numbers
from parity.excel.sheets.significance import Test
from parity.excel.sheets.summary import Summary
from parity.excel.subject import NEEDS_BACKTEST, Subject, header_of
from parity.excel.template import Template
from parity.metrics.terms import TIE_TOLERANCE

PASS, FAIL = "pass", "FAIL"
NOT_IN_R = "not checked"


class Figure(NamedTuple):
    """One score. `r` is None where R gave none; `r_allowed` covers what the R check allows."""

    model: str
    name: str
    cell: str
    python: float | str
    allowed: float
    r: float | None = None
    r_allowed: float = 0.0
    r_differs: bool = False


def figures_of(
    subject: Subject, summary: Summary, test: Test | None, check: Report | None
) -> list[Figure]:
    """Every overall score, and the test's figures, by model. What rounding decides is left out."""
    columns = {}  # by the name in R: the header, and by model the cell, the value and the limit
    for metric in subject.all_metrics:
        if NEEDS_BACKTEST not in metric.caveats:
            allowed = subject.allowed(metric, summary.python.table[metric.name].to_numpy())
            cells, python = summary.cells[metric.name], summary.python.shown(metric)
            columns[metric.name] = header_of(metric), cells, python, allowed
    if test and test.is_comparable:
        for header, in_r, column in (("DM statistic", "DM", "DM"), ("p-value", "DM_p", "p")):
            cells = [test.cell(test.letters[column], at) for at in range(len(test.rows))]
            columns[in_r] = header, cells, test.shown(column), test.allowed(column)
    return [
        _with_r(Figure(model, header, cells[at], python[at], allowed[at]), name, subject, check)
        for at, model in enumerate(subject.names)
        for name, (header, cells, python, allowed) in columns.items()
        if isfinite(allowed[at])
    ]


def _with_r(figure: Figure, name: str, subject: Subject, check: Report | None) -> Figure:
    if check is None or not _r_was_asked_the_same(subject, name):
        return figure
    model = next(iter(check.scores), "") if subject.fit else figure.model
    findings = [each for each in check.findings if (each.model, each.quantity) == (model, name)]
    # A recording holds R's scores of its own forecasts, which have their model's tolerance.
    tolerance = next((each.tolerance for each in findings), None) or 0
    widening = 1 if name.startswith("DM") else tolerance / subject.tolerance
    return figure._replace(
        r=check.scores.get(model, {}).get(name),
        r_allowed=figure.allowed * widening,
        r_differs=any(each.verdict == DIFFERENT for each in findings),
    )


def _r_was_asked_the_same(subject: Subject, name: str) -> bool:
    """R always scores against the naive forecast, with the default rule for ties."""
    if name in ("RelMAE", "R2_oos", "DM", "DM_p"):
        naive = subject.rows.origin_value
        return np.array_equal(subject.board.forecast_of(subject.benchmark), naive, equal_nan=True)
    return subject.tie_tolerance == TIE_TOLERANCE or "direction" not in name


class Reconciliation(Table):
    def __init__(self, figures: Sequence[Figure], template: Template) -> None:
        captions = template.captions["reconciliation"]
        super().__init__(Table.new_sheet("Reconciliation", captions), len(figures))
        self.labels("Model", [each.model for each in figures])
        self.labels("Score", [each.name for each in figures])
        self.values("Python", [_short(each.python) for each in figures], "pasted precise", 19)
        self.values("R", list(map(_from_r, figures)), "pasted precise", 19)
        self.column("Workbook", "formula precise", 19)
        for index, each in enumerate(figures):
            kind = f'LEFT({each.cell},FIND(":",{each.cell}&":")-1)'
            self.compute("E", index, f"IF(ISNUMBER({each.cell}),{each.cell},{kind})")
            self.sheet.links[f"E{self.rows[index]}"] = each.cell
        for side, letter in (("Python", "C"), ("R", "D")):
            gap = if_numbers([f"{letter}[r]", "E[r]"], f"ABS(E[r]-{letter}[r])")
            self.formulas(f"Gap to {side}", gap, "formula gap")
        limits = np.array([(each.allowed, max(each.allowed, each.r_allowed)) for each in figures])
        self.values("Allowed to Python", limits[:, 0], "pasted gap")
        self.values("Allowed to R", limits[:, 1], "pasted gap")
        cases = [
            ("IF(ISNUMBER(F[r]),SIGN(F[r]-H[r])>0,C[r]<>E[r])", f'"{FAIL}"'),
            (
                f'IF(ISNUMBER(G[r]),SIGN(G[r]-I[r])>0,AND(D[r]<>E[r],D[r]<>"{NOT_IN_R}"))',
                f'"{FAIL}"',
            ),
        ]
        self.result = self.formulas("Result", first_that_holds(cases, f'"{PASS}"'), "formula text")
        self.sheet.signal(self.area(self.result), good=[PASS], bad=[FAIL])
        self.allow_filtering()
        self._in_r = sum(each.r is not None for each in figures)

    def status(self) -> str:
        """The formula of a sentence for Summary."""
        failures, total = f'COUNTIF({self.whole(self.result)},"{FAIL}")', len(self.rows)
        in_r = ", and R's" if self._in_r == total else f", and R's on the {self._in_r} that it gave"
        passed = f"Pass: all {total} figures equal Python's{in_r if self._in_r else ''}."
        failed = f'"Fail: "&{failures}&" of {total} figures differ from those at export."'
        return f'IF({failures}=0,"{passed}",{failed})'


def _short(score: float | str) -> float | str:
    """Such as "infinite", without the reason."""
    return score.partition(":")[0] if isinstance(score, str) else score


def _from_r(figure: Figure) -> float | str:
    if figure.r is None:
        return NOT_IN_R
    if isfinite(figure.r):
        return figure.r
    # Python's word for a score that is no number stands for R's only if the two were found equal.
    agreed = isinstance(figure.python, str) and not figure.r_differs
    return _short(figure.python) if agreed else str(figure.r)
