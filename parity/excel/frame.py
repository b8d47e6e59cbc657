"""The file. openpyxl makes all but the cells: styles, widths, charts and print layout."""

import re
from collections.abc import Sequence
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.properties import PageSetupProperties

from parity.excel.cells import Results, Sheet
from parity.excel.charts import with_points
from parity.excel.fitting import fit
from parity.excel.sheet_xml import extent, sheet_data
from parity.excel.template import Template

_PAGE_WIDTH = 220  # characters, at the smallest size that can be read
_NO_CELLS = re.compile(rb"<sheetData.*</sheetData>", re.DOTALL)


def write(path: Path, sheets: Sequence[Sheet], template: Template, results: Results) -> None:
    """Write a workbook. Before there are results, its cells are all that is needed."""
    book: Any = Workbook()
    book.properties.creator = "parity"
    book.remove(book.active)
    stored = {sheet: results.get(sheet) or [None] * len(sheet.blocks) for sheet in sheets}
    styles = {sheet: [block.style for block in sheet.blocks] for sheet in sheets}
    for sheet in sheets:
        page = book.create_sheet(sheet.name)
        # Two corners, for the size that the sheet declares.
        page.cell(1, 1).value = page.cell(*extent(sheet)).value = 0
        if results:
            styles[sheet] = fit(sheet, stored[sheet], template.styles["formats"])
            _lay_out(sheet, page, template)
            for chart in sheet.charts:
                page.add_chart(with_points(chart, stored))
    style_ids = {
        style: _styled(WriteOnlyCell(book.active), template, *style.split()).style_id
        for style in sorted(set().union(*styles.values()))
    }
    book.save(packed := BytesIO())
    parts = {page.path[1:]: sheet for page, sheet in zip(book, sheets, strict=True)}
    with ZipFile(packed) as frame, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as package:
        for name in frame.namelist():
            if (own := parts.get(name)) is None:
                package.writestr(name, frame.read(name))
                continue
            before, after = _NO_CELLS.split(frame.read(name))
            ids = [style_ids[style] for style in styles[own]]
            with package.open(name, "w") as part:
                part.write(before)
                part.writelines(sheet_data(own, ids, stored[own]))
                part.write(after)


def _styled(cell: Any, template: Template, role: str, kind: str) -> Any:
    look, font = template.styles["roles"][role], template.styles["font"]
    cell.font = Font(
        name=font["name"],
        size=look.get("size", font["size"]),
        color=look["colour"],
        bold=look.get("bold"),
        italic=look.get("italic"),
        underline="single" if look.get("underline") else None,
    )
    if "fill" in look:
        cell.fill = PatternFill("solid", fgColor=look["fill"])
    lines = {key: Side("thin", color=look[key]) for key in ("rule", "divider") if key in look}
    cell.border = Border(bottom=lines.get("rule"), right=lines.get("divider"))
    side = look.get("align", "left" if kind == "text" else "right")
    cell.alignment = Alignment(
        side, "center", wrap_text=look.get("wrap"), indent=int(side == "left")
    )
    cell.number_format = template.styles["formats"][kind]
    return cell


def _lay_out(sheet: Sheet, page: Any, template: Template) -> None:
    page.sheet_view.showGridLines = False
    page.sheet_state = "hidden" if sheet.hidden else "visible"
    page.freeze_panes, page.auto_filter.ref = sheet.frozen_at, sheet.filtered
    for letter, width in sheet.widths.items():
        page.column_dimensions[letter].width = width
    for cells in sheet.merged:
        page.merged_cells.add(cells)
    for cell, place in sheet.links.items():
        page[cell].hyperlink = Hyperlink(cell, location=place.replace("$", ""))
    for cells, condition, role in sheet.highlights:
        look = template.styles["roles"][role]
        overlay = DifferentialStyle(
            Font(color=look["colour"], bold=look.get("bold")),
            fill=PatternFill("solid", bgColor=look["fill"]),
        )
        page.conditional_formatting.add(cells, Rule("expression", formula=[condition], dxf=overlay))
    _set_up_printing(sheet, page)


def _set_up_printing(sheet: Sheet, page: Any) -> None:
    page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    page.page_setup.orientation = "portrait" if len(sheet.charts) > 2 else "landscape"
    page.page_setup.fitToHeight = int(sheet.one_page)
    # Only a table whose frozen columns label its rows can be read across several pages.
    labels = {"B": "A:A", "C": "A:B"}.get((sheet.frozen_at or "A")[0])
    if labels and (pages := ceil(sum(sheet.widths.values()) / _PAGE_WIDTH)) > 1:
        page.page_setup.fitToWidth = pages
        page.print_title_cols = labels
    page.page_margins.left = page.page_margins.right = page.page_margins.top = 0.5
    page.oddFooter.left.text, page.oddFooter.right.text = "&F: &A", "Page &P of &N"
    if sheet.frozen_at:
        page.print_title_rows = "{0}:{0}".format(int(sheet.frozen_at[1:]) - 1)
