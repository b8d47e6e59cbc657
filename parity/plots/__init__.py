"""Pictures of forecasts, backtests and diagnoses. Each function returns its matplotlib axes."""

from parity.plots.backtests import plot_backtest, plot_selection
from parity.plots.canvas import save
from parity.plots.diagnostics import plot_acf, plot_diagnosis, plot_stl
from parity.plots.fits import plot_forecast, plot_forecasts, plot_roots

__all__ = [
    "plot_acf",
    "plot_backtest",
    "plot_diagnosis",
    "plot_forecast",
    "plot_forecasts",
    "plot_roots",
    "plot_selection",
    "plot_stl",
    "save",
]
