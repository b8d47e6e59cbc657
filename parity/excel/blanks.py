"""The two blank workbooks that work with no Python, and copying the templates out."""

import os
from pathlib import Path

import numpy as np

from parity.atomic import replacing
from parity.errors import InputError
from parity.excel.cells import Sheet, Table, if_numbers
from parity.excel.charts import Line, line_chart, placed
from parity.excel.saving import save
from parity.excel.sheets.ets import Recursion, add_reach
from parity.excel.sheets.inputs import Inputs
from parity.excel.sheets.models import FAMILIAR_TERMS
from parity.excel.sheets.scores import COUNT_HEADER, style_of
from parity.excel.subject import HEADLINE_SCORES, header_of
from parity.excel.template import SHIPPED, TEMPLATE_FILES, Template
from parity.excel.terms import Source, Terms
from parity.metrics.catalogue import catalogue, rows_scored
from parity.metrics.expression import Setting
from parity.models.ets.settings import Form

ROWS = 1000
STEPS = 24
_EMPTY = np.full(ROWS, np.nan)
_TREND_WEIGHTS = {
    "alpha": ("How fast the level adapts (alpha, 0 to 1)", 0.5),
    "beta": ("How fast the trend adapts (beta, 0 to alpha)", 0.1),
    "phi": ("The share of the trend that lasts a period (phi)", 0.9),
}


def _scores(template: Template) -> list[Sheet]:
    captions, inputs = template.captions, Inputs(template)
    history = Table(Table.new_sheet("History", captions["blank_history"]), ROWS)
    history.values("Period", _EMPTY, "input text")
    history.values("Value", _EMPTY, "input number")
    lag = inputs.cell(Setting("Seasonal period, for MASE (12 for months)", 1))
    place = f"ROWS($B${history.first}:B[r])"
    before = f"INDEX({history.own('B')},{place}-{lag})"
    change = if_numbers(["B[r]", before], f"ABS(B[r]-{before})")
    changes = history.formulas(
        "Absolute change at the seasonal lag", f'IF({place}>{lag},{change},"")'
    )
    scale = history.column("MASE denominator")
    history.compute(scale, 0, f'IFERROR(AVERAGE({history.own(changes)}),"")')

    table = Table(Table.new_sheet("Forecasts", captions["blank_forecasts"]), ROWS)
    for header in ("Period", "Actual", "Forecast"):
        table.values(header, _EMPTY, "input text" if header == "Period" else "input number")

    def source(name: str) -> Source:
        if name == "scale":
            return Source("MASE denominator", history.cell(scale, 0))
        return Source("Naive forecast", f"{origin}[r]")

    terms = Terms(table, source, inputs.cell, table.rows == table.first, np.arange(ROWS) - 1)
    for term in FAMILIAR_TERMS:
        terms.letter(term)
    origin = table.values("Value at the origin", _EMPTY, "input number")

    summary = Table(Table.new_sheet("Summary", captions["blank_scores"]), 1)
    summary.labels("Model", ["Your forecast"])
    metrics = [catalogue()[name] for name in HEADLINE_SCORES]
    for metric in metrics:
        formula = terms.score(metric, terms.overall, "J[r]")
        summary.fill(summary.column(header_of(metric), style_of(metric), 16), formula)
    summary.formulas(COUNT_HEADER, terms.reduced(rows_scored, terms.overall), "formula count")
    summary.sheet.heights[summary.first] = 72
    _add_warning(
        summary.sheet, "A7", "J", [(table, "B"), (table, "C"), (table, origin), (history, "B")]
    )
    for row, metric in enumerate(metrics, 9):
        summary.sheet.put(f"A{row}", header_of(metric), "note text")
        summary.sheet.put(f"B{row}", metric.description, "note text")
    return [summary.sheet, table.sheet, history.sheet, inputs.sheet]


def _damped_trend(template: Template) -> list[Sheet]:
    captions, inputs = template.captions, Inputs(template)
    weights = {name: inputs.cell(Setting(*each)) for name, each in _TREND_WEIGHTS.items()}
    table = Table(Table.new_sheet("Series", captions["blank_series"]), ROWS + 1)
    running = table.rows > table.first
    for header, style in (("Period", "input text"), ("Value", "input number")):
        table.paste(table.column(header, style), np.append(np.nan, _EMPTY), running)
    table.sheet.put(f"A{table.first}", "start")
    left = table.column("Values from here on", "formula count")
    table.fill(left, f"IF(ISNUMBER(B[r]),1,0)+N({left}[below])", running, below=table.rows + 1)
    form = Form("A", "A", "N", damped=True)
    states = Recursion(table, "B", form, weights, 1, f'IF({left}[r]>0,{{}},"")')
    level, trend = (
        inputs.cell(Setting(f"Starting {each}", np.nan)) for each in ("level (l)", "trend (b)")
    )
    table.compute(states.level, 0, f"IF(ISNUMBER({level}),{level},N(B{table.first + 1}))")
    table.compute(states.trend, 0, f"N({trend})")

    ahead = Table(Table.new_sheet("Forecast", captions["blank_trend"]), STEPS)
    steps = np.arange(STEPS) + 1
    length = f'COUNTIF({table.whole(left)},">0")'
    ahead.formulas("Period number", f"{length}+B[r]", "formula count")
    ahead.values("Step", steps, "label count", 8)
    reach = add_reach(ahead, weights["phi"])
    last_level, last_trend = (
        f"INDEX({table.whole(each)},{length}+1)" for each in (states.level, states.trend)
    )
    letter = ahead.formulas("Forecast", f'IF({length}>0,{last_level}+{last_trend}*{reach}[r],"")')
    _add_warning(ahead.sheet, "F4", "M", [(table, "B")])
    line = Line(ahead.cell(letter, -1), ahead.whole(letter), None)
    ahead.sheet.charts.append(
        placed(line_chart("Forecast", ahead.whole("B"), [line], STEPS, template), "F6:M24")
    )
    return [ahead.sheet, table.sheet, inputs.sheet]


def _add_warning(sheet: Sheet, cell: str, until: str, columns: list[tuple[Table, str]]) -> None:
    """Numbers that were pasted as text, or beneath the formulas, would be passed over unseen."""
    unread = "+".join(
        f"COUNTA({table.cell(letter, 0)}:${letter}${100 * ROWS})-COUNT({table.whole(letter)})"
        for table, letter in columns
    )
    warning = f'"Left out: "&({unread})&" pasted cells are text, or lie past the {ROWS:,} rows."'
    sheet.compute(
        cell, f'IF({unread}>0,{warning},"Nothing pasted is left out.")', "score text", until
    )
    sheet.signal(cell, bad=["Left out"], good=["Nothing"])


BLANKS = {"score_a_forecast.xlsx": _scores, "damped_trend.xlsx": _damped_trend}


def write_blanks(folder: Path) -> list[Path]:
    """Generate the blank workbooks that the package ships."""
    template = Template.load()
    return [
        save(sheets(template), folder / name, template, sealed=False)
        for name, sheets in BLANKS.items()
    ]


def copy_templates(folder: str | os.PathLike[str], overwrite: bool = False) -> list[Path]:
    """Copy out the styles, the captions and the blank workbooks. An edited copy is never lost."""
    folder = Path(folder).expanduser()
    contents = {folder / name: (SHIPPED / name).read_bytes() for name in (*TEMPLATE_FILES, *BLANKS)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        edited = [
            path for path, own in contents.items() if path.exists() and path.read_bytes() != own
        ]
    except OSError as error:
        raise InputError(
            f"Cannot use the folder {folder}: {error.strerror}. Choose another."
        ) from error
    if edited and not overwrite:
        raise InputError(
            f"{edited[0]} is there already, and differs. Nothing was copied. Choose another "
            "folder, or move that file away."
        )
    for path, content in contents.items():
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return list(contents)
