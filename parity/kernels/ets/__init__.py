"""Exponential smoothing in state-space form (Hyndman, Koehler, Ord and Snyder, 2008)."""
