"""Pictures of fitted models and their forecasts."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import NDArray

from parity.data.options import whole_number
from parity.data.validate import as_panel
from parity.errors import InputError
from parity.models.fit import MODEL_DEFAULT, Fit
from parity.plots import canvas

LEAST_HISTORY = 150
HORIZONS_OF_HISTORY = 8
MOST_NAMED_LEVELS = 5


def plot_forecast(
    fit: Fit,
    h: Any = None,
    level: Any = MODEL_DEFAULT,
    *,
    xreg: Any = None,
    include: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The last `include` observations and a fan of forecasts. The rest is as in `fit.forecast`."""
    forecasts, history = fit.forecast(h, level, xreg=xreg), fit.y
    ax = canvas.one_panel(ax)
    _draw_history(ax, history, include, len(forecasts))
    _draw_fan(ax, forecasts)
    canvas.set_title(ax, f"{canvas.plain(history.name)}: forecasts from {canvas.plain(fit.method)}")
    canvas.add_legend(ax)
    return ax


def plot_forecasts(
    y: Any,
    forecasts: pd.DataFrame,
    *,
    series: Any = None,
    include: int | None = None,
    ax: Axes | None = None,
    **reading: Any,
) -> Axes | NDArray[Any]:
    """The long table that `forecast(y, ...)` returns: a fan for one model, or a line for each.

    `reading` takes `id`, `time`, `value` and `gaps`, as `forecast` does.
    """
    panel = as_panel(y, **reading)
    if not {"series", "model", "target", "mean", "method"} <= set(
        getattr(forecasts, "columns", ())
    ):
        raise InputError("forecasts must be the long table that forecast(y, models, h) returns.")

    def draw(ax: Axes, position: int) -> None:
        one, name = panel.take(np.array([position])), panel.ids[position]
        own = forecasts[forecasts["series"] == name].set_index("target")
        _draw_history(ax, pd.Series(one.values, one.labels), include, own.index.nunique())
        title = (
            f"{canvas.plain(name)}: {'forecasts' if own['mean'].notna().any() else 'no forecast'}"
        )
        if own["model"].nunique() > 1:
            for place, (model, table) in enumerate(own.groupby("model", sort=False)):
                _draw_mean(ax, table, canvas.plain(model), place)
        elif own["mean"].notna().any():
            _draw_fan(ax, own)
            title += f" from {canvas.plain(own['method'].iloc[0])}"
        canvas.set_title(ax, title)

    return canvas.draw_each_series(panel.ids, series, ax, draw)


def _draw_history(ax: Axes, y: "pd.Series[float]", include: int | None, steps: int) -> None:
    if include is None:
        include = max(LEAST_HISTORY, HORIZONS_OF_HISTORY * steps)
    history = y.iloc[-whole_number("include", include) :]
    values = np.asarray(history, dtype=np.float64)
    canvas.draw_line(ax, canvas.time_axis(ax, history.index), values, label="observed")


def _draw_mean(ax: Axes, forecasts: pd.DataFrame, label: str, position: int) -> None:
    times, style = canvas.time_axis(ax, forecasts.index), canvas.line_style(position)
    mean = np.asarray(forecasts["mean"], dtype=np.float64)
    canvas.draw_line(ax, times, mean, label=label, linewidth=1.6, **style)


def _draw_fan(ax: Axes, forecasts: pd.DataFrame) -> None:
    _draw_mean(ax, forecasts, "forecast", 0)
    times = canvas.time_axis(ax, forecasts.index)
    levels = [name.removeprefix("lo") for name in forecasts.columns if name.startswith("lo")]
    for rank, level in enumerate(levels):
        lower, upper = (forecasts[side + level].to_numpy() for side in ("lo", "hi"))
        is_named = len(levels) <= MOST_NAMED_LEVELS or rank in (0, len(levels) - 1)
        _draw_band(ax, times, lower, upper, rank / len(levels), f"{level}%" * is_named)


def _draw_band(
    ax: Axes, times: NDArray[Any], lower: Any, upper: Any, paleness: float, label: str
) -> None:
    """Wider bands are paler, and lie behind the narrower."""
    colour = tuple(np.array([0.55, 0.74, 0.88]) + paleness * np.array([0.38, 0.22, 0.1]))
    style: dict[str, Any] = {"color": colour, "label": label, "zorder": 1.9 - paleness}
    if len(times) == 1:
        ax.vlines(times, lower, upper, linewidth=6, **style)
    else:
        shown = np.union1d(canvas.outline(lower), canvas.outline(upper))
        ax.fill_between(times[shown], lower[shown], upper[shown], linewidth=0, **style)


def plot_roots(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """An ARIMA fit's inverse roots. One near the unit circle makes the model barely stable."""
    if fit.roots is None:
        raise InputError(f"{fit.method} has no AR or MA roots. Fit ARIMA or AutoARIMA.")
    ax = canvas.one_panel(ax, height=5, width=6.6)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=canvas.GUIDE_COLOUR))
    for part, marker, colour in zip(("ar", "ma"), "ox", canvas.COLOURS, strict=False):
        if len(inverse := 1 / np.asarray(fit.roots[part], dtype=complex)):
            label = f"{part.upper()}, largest {np.abs(inverse).max():.3f}"
            ax.scatter(inverse.real, inverse.imag, color=colour, marker=marker, label=label)
    if not ax.collections:
        ax.text(0, 0, "no AR or MA terms", ha="center", color=canvas.GUIDE_COLOUR)
    ax.set(aspect="equal", xlabel="real part", ylabel="imaginary part")
    ax.autoscale_view()
    canvas.set_title(ax, f"Inverse roots of {canvas.plain(fit.method)}")
    canvas.add_legend(ax)
    return ax
