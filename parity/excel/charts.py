"""Native charts in the template's colours."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

from openpyxl.chart import BarChart, LineChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumFmt,
    NumRef,
    NumVal,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.marker import DataPoint
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RichTextProperties,
)
from openpyxl.utils import range_boundaries

from parity.excel.cells import Results
from parity.excel.sheet_xml import writable
from parity.excel.template import Template

MOST_LINES = 8
_POINT = 12_700  # in the drawing's units
_LABELS_ALONG = 8
_FEW_POINTS = 24  # these get markers, or one between two gaps would not show
_CHARACTERS_ALONG, _SLANT = 60, -45 * 60_000  # longer labels than these would run together
_WHOLE_TICKS = 20  # values that span this much get ticks with no decimals


class Line(NamedTuple):
    """The cell with a line's name, its values, and its model's number; None for the actuals."""

    name: str
    values: str
    model: int | None


def _colour(template: Template, model: int | None) -> str:
    colours = template.styles["charts"]
    return str(
        colours["actual"] if model is None else colours["models"][model % len(colours["models"])]
    )


def line_chart(
    title: str, labels: str, lines: Sequence[Line], points: int, template: Template
) -> Any:
    chart: Any = LineChart()
    for line in lines:
        series = _series(chart, labels, line.values)
        series.tx, series.smooth = SeriesLabel(StrRef(line.name)), False
        width = int(_POINT * (1.75 if line.model is None else 1.1))
        colour = _colour(template, line.model)
        stroke = LineProperties(solidFill=colour, w=width)
        series.graphicalProperties = GraphicalProperties(ln=stroke)
        series.marker.symbol = "circle" if points <= _FEW_POINTS else "none"
        series.marker.size, series.marker.spPr = 4, GraphicalProperties(solidFill=colour, ln=stroke)
    chart.legend.position, chart.legend.txPr = "b", _text(template)
    chart.x_axis.tickLblSkip = chart.x_axis.tickMarkSkip = max(1, points // _LABELS_ALONG)
    return _finished(chart, title, template)


def bar_chart(title: str, labels: str, values: str, count: int, template: Template) -> Any:
    chart: Any = BarChart(barDir="bar", gapWidth=60, varyColors=False)
    series = _series(chart, labels, values)
    series.dPt = [
        DataPoint(index, spPr=GraphicalProperties(solidFill=_colour(template, index)))
        for index in range(count)
    ]
    hidden = dict.fromkeys(["showSerName", "showCatName", "showLegendKey", "showPercent"], False)
    series.dLbls = DataLabelList(showVal=True, txPr=_text(template), **hidden)
    chart.legend, chart.x_axis.scaling.orientation, chart.y_axis.scaling.min = None, "maxMin", 0
    _finished(chart, title, template)
    chart.y_axis.delete, chart.y_axis.majorGridlines = True, None
    return chart


def placed(chart: Any, cells: str) -> Any:
    left, top, right, bottom = (int(each or 0) for each in range_boundaries(cells))
    corners = AnchorMarker(col=left - 1, row=top - 1), AnchorMarker(col=right, row=bottom)
    chart.anchor = TwoCellAnchor("twoCell", *corners)
    return chart


def with_points(chart: Any, results: Results) -> Any:
    """Store what a chart draws, for viewers that do not read the cells, and suit its axes to it."""
    numbers: list[float] = []
    for series in chart.series:
        values = _read(series.val.numRef.f, results)
        points = [NumVal(at, v=each) for at, each in enumerate(values) if _is_number(each)]
        series.val.numRef.numCache = NumData(ptCount=len(values), pt=points)
        numbers += filter(_is_number, values)
        if series.tx:
            _store_texts(series.tx.strRef, results)
        labels = _store_texts(series.cat.strRef, results)
    code = "#,##0" if numbers and max(numbers) - min(numbers) >= _WHOLE_TICKS else "General"
    chart.y_axis.numFmt = NumFmt(code, sourceLinked=False)
    is_crowded = sum(map(len, labels)) > _CHARACTERS_ALONG and max(map(len, labels)) > 4
    if chart.tagname == "lineChart" and is_crowded:
        chart.x_axis.txPr.bodyPr.rot = _SLANT
    return chart


def _is_number(value: Any) -> bool:
    return isinstance(value, float) and isfinite(value)


def _store_texts(reference: Any, results: Results) -> list[str]:
    texts = [writable(str(each)) for each in _read(reference.f, results)]
    reference.strCache = StrData(len(texts), [StrVal(*each) for each in enumerate(texts)])
    return texts


def _read(reference: str, results: Results) -> list[Any]:
    """What some cells of one column hold."""
    sheet = next(each for each in results if reference.startswith(each.prefix))
    column, top, _, bottom = (int(each or 0) for each in range_boundaries(reference.split("!")[1]))
    found: dict[int, Any] = {}
    for block, own in zip(sheet.blocks, results[sheet], strict=True):
        if block.column == column:
            part = slice(*block.rows.searchsorted((top, bottom + 1)))
            found.update(zip(block.rows[part].tolist(), (own or block.values)[part], strict=True))
    return [found.get(row) for row in range(top, bottom + 1)]


def _series(chart: Any, labels: str, values: str) -> Any:
    index = len(chart.series)
    categories = AxDataSource(strRef=StrRef(labels))
    chart.series.append(Series(index, index, cat=categories, val=NumDataSource(NumRef(values))))
    return chart.series[-1]


def _font(template: Template, size: int, bold: bool = False) -> Any:
    colour = template.styles["roles"]["section" if bold else "note"]["colour"]
    return CharacterProperties(sz=100 * size, b=bold, solidFill=colour)


def _text(template: Template) -> Any:
    paragraph = Paragraph(ParagraphProperties(defRPr=_font(template, 9)))
    paragraph.r = []
    return RichText(RichTextProperties(), p=[paragraph])


def _finished(chart: Any, title: str, template: Template) -> Any:
    faint = GraphicalProperties(ln=LineProperties(solidFill=template.styles["charts"]["grid"]))
    chart.title, chart.roundedCorners, chart.graphical_properties = (
        writable(title)[:200],
        False,
        faint,
    )
    chart.title.overlay = False
    for paragraph in chart.title.tx.rich.p:
        paragraph.r[0].rPr = _font(template, 11, bold=True)
    for axis in (chart.x_axis, chart.y_axis):
        axis.delete, axis.txPr, axis.spPr = False, _text(template), faint
    chart.x_axis.tickLblPos, chart.y_axis.majorGridlines = "low", ChartLines(faint)
    return chart
