"""Audit workbooks."""
