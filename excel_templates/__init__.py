"""Workbook styles, captions and blank workbooks."""
