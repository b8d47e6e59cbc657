"""Comparison tests, diagnostics and decomposition."""
