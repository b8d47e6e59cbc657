"""All of a workbook but its cells, made with openpyxl: styles, widths, charts and print layout."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.properties import PageSetupProperties

from parity.excel.cells import FIRST_ROW, HEADER_ROW, Sheet
from parity.excel.sheet_xml import extent, sheet_data
from parity.excel.template import Template

# The format of a column of numbers whose largest is below each bound.
_SIZES = {1e-3: "scientific", 1e3: "number", 1e7: "thousands", 1e11: "millions"}
_PAGE_WIDTH = 220  # characters, at the smallest size that can be read
_NO_CELLS = re.compile(rb"<sheetData.*</sheetData>", re.DOTALL)


class Frame:
    def __init__(self, sheets: Sequence[Sheet], template: Template) -> None:
        self._sheets, self._styles = sheets, template.styles
        book: Any = Workbook()
        book.properties.creator = "parity"
        book.remove(book.active)
        for sheet in sheets:
            self._lay_out(sheet, book.create_sheet(sheet.name))
        used = {tuple(block.style.split()) for sheet in sheets for block in sheet.blocks}
        used |= {
            (role, size) for role, kind in used if kind == "number" for size in _SIZES.values()
        }
        self._style_ids = {
            f"{role} {kind}": self._styled(WriteOnlyCell(book.active), role, kind).style_id
            for role, kind in sorted(used)
        }
        self._packed = BytesIO()
        book.save(self._packed)
        self._parts = {page.path[1:]: sheet for page, sheet in zip(book, sheets, strict=True)}

    def save(self, path: Path, results: Mapping[Sheet, Sequence[Any]]) -> None:
        """Write the workbook. `results` holds, by sheet and block, what the formulas give."""
        with (
            ZipFile(self._packed) as frame,
            ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as package,
        ):
            for name in frame.namelist():
                if (sheet := self._parts.get(name)) is None:
                    package.writestr(name, frame.read(name))
                    continue
                before, after = _NO_CELLS.split(frame.read(name))
                own = results.get(sheet) or [None] * len(sheet.blocks)
                styles = [self._style_ids[style] for style in _sized_styles(sheet, own)]
                with package.open(name, "w") as part:
                    part.write(before)
                    part.writelines(sheet_data(sheet, styles, own))
                    part.write(after)

    def _styled(self, cell: Any, role: str, kind: str) -> Any:
        look, font = self._styles["roles"][role], self._styles["font"]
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
        cell.number_format = self._styles["formats"][kind]
        return cell

    def _lay_out(self, sheet: Sheet, page: Any) -> None:
        # Two corners, for the size that the sheet declares.
        page.cell(1, 1).value = page.cell(*extent(sheet)).value = 0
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
            look = self._styles["roles"][role]
            overlay = DifferentialStyle(
                Font(color=look["colour"], bold=look.get("bold")),
                fill=PatternFill("solid", bgColor=look["fill"]),
            )
            page.conditional_formatting.add(
                cells, Rule("expression", formula=[condition], dxf=overlay)
            )
        for chart in sheet.charts:
            page.add_chart(chart)
        _set_up_printing(sheet, page)


def _set_up_printing(sheet: Sheet, page: Any) -> None:
    page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", int(sheet.one_page)
    if not sheet.one_page and (pages := ceil(sum(sheet.widths.values()) / _PAGE_WIDTH)) > 1:
        page.page_setup.fitToWidth = pages
        page.print_title_cols = "A:A"
    page.page_margins.left = page.page_margins.right = page.page_margins.top = 0.5
    page.oddFooter.left.text, page.oddFooter.right.text = "&F: &A", "Page &P of &N"
    if sheet.frozen_at and sheet.frozen_at[1:] == str(FIRST_ROW):
        page.print_title_rows = f"{HEADER_ROW}:{HEADER_ROW}"


def _sized_styles(sheet: Sheet, results: Sequence[Any]) -> list[str]:
    """Each block's style, with as many decimals as suit the numbers in its column."""
    largest: dict[int, float] = defaultdict(float)
    for block, own in zip(sheet.blocks, results, strict=True):
        if block.style.endswith(" number"):
            numbers = [each for each in own or block.values if isinstance(each, float)]
            largest[block.column] = np.fmax.reduce(np.abs(numbers), initial=largest[block.column])
    sizes = {
        column: next((name for bound, name in _SIZES.items() if size < bound), "scientific")
        for column, size in largest.items()
        if size
    }
    return [
        block.style.replace(" number", f" {sizes.get(block.column, 'number')}")
        for block in sheet.blocks
    ]
