"""Finding, installing and calling R."""
