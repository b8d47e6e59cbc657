"""Public series."""
