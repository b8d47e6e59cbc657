"""Plain R scripts: what the Python is checked against."""
