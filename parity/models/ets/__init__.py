"""Exponential smoothing: R's `ets`, `ses`, `holt` and `hw`.

The models, their estimation and the automatic choice are those of Hyndman, Koehler, Ord and Snyder,
Forecasting with Exponential Smoothing (2008), and Hyndman and Khandakar (2008).
"""

from parity.models.ets.model import ETS
from parity.models.ets.shorthands import SES, Holt, HoltWinters

__all__ = ["ETS", "SES", "Holt", "HoltWinters"]
