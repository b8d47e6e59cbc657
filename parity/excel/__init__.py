"""Audit workbooks of live formulas: writing them, and verifying one that has come back."""

from parity.excel.audit import write_excel, write_report
from parity.excel.verify import verify_workbook

__all__ = ["verify_workbook", "write_excel", "write_report"]
