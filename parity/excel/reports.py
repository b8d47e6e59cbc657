"""Any Report as a workbook of its own."""

import os
from pathlib import Path

from parity.check.report import Report
from parity.data.limits import within_limit
from parity.errors import InputError
from parity.excel.cells import LAST_ROW
from parity.excel.saving import save, workbook_path
from parity.excel.sheets.report import report_sheet
from parity.excel.template import Template


def write_report(
    report: Report, path: str | os.PathLike[str], *, template: str | os.PathLike[str] | None = None
) -> Path:
    """Write a Report's outcome, its table and its differences to one sheet."""
    if not isinstance(report, Report):
        raise InputError(f"write_report takes a Report, not {type(report).__name__}.")
    target, look = workbook_path(path), Template.load(template)
    rows = len(report.findings) + len(report.differences)
    within_limit("Rows in the report", rows, LAST_ROW - 1000, "Save it with to_json.")
    return save([report_sheet("Report", report, look.captions["report"]["title"])], target, look)
