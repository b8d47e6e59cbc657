"""The one reader: bytes, then a grid of cells, then a typed table, then series."""
