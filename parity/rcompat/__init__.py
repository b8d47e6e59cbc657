"""R's building blocks."""
