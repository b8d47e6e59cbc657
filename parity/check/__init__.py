"""Tolerances, comparisons and the Report."""
