"""Pictures of a series itself: its components, its autocorrelations, and a whole diagnosis."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from parity.data.options import flag
from parity.errors import InputError
from parity.plots import canvas
from parity.stats import labelled
from parity.stats.autocorrelation import noise_bound
from parity.stats.diagnosis import Diagnosis
from parity.stats.differencing import STRONG_SEASON
from parity.stats.examination import PERSISTENT

COMPONENTS = ["trend", "seasonal", "remainder"]


def plot_stl(y: Any, **options: Any) -> NDArray[Any]:
    """Four panels: the data and its components. `y` is what `stl` returns, or what it takes."""
    is_decomposed = isinstance(y, pd.DataFrame) and set(y.columns) == set(COMPONENTS)
    if is_decomposed and options:
        raise InputError(f"y is already decomposed. Pass {', '.join(options)} to stl instead.")
    parts = y if is_decomposed else labelled.stl(y, **options)
    panels = canvas.stacked_panels(4, 1.5, share_time=True)
    _draw_series(panels[0], parts.index, parts.to_numpy().sum(axis=1), "data")
    for ax, name in zip(panels[1:], COMPONENTS, strict=True):
        _draw_series(ax, parts.index, parts[name].to_numpy(), name)
    canvas.set_title(panels[0], "STL decomposition")
    panels[0].figure.align_ylabels()
    return panels


def plot_acf(
    y: Any,
    lag_max: int | None = None,
    *,
    partial: bool = False,
    gaps: str = "error",
    ax: Axes | None = None,
) -> Axes:
    """The autocorrelations from lag 1, with the band that holds 95% of white noise's."""
    panel = labelled.one_series("plot_acf", y, gaps)
    measure = labelled.pacf if flag("partial", partial) else labelled.acf
    correlations = measure(panel, lag_max, na_action="pass").loc[1:]
    ax = canvas.one_panel(ax, height=3.4)
    title = f"{'Partial autocorrelation' if partial else 'Autocorrelation'} of "
    count = int(np.count_nonzero(~np.isnan(panel.values)))
    _draw_correlations(ax, correlations, count, title + canvas.plain(panel.ids[0]))
    return ax


def plot_diagnosis(diagnosis: Diagnosis, series: Any = None) -> NDArray[Any]:
    """One series with its correlations and components, or an overview of many."""
    if series is not None:
        diagnosis = diagnosis[series]
    return _overview(diagnosis.table) if len(diagnosis) > 1 else _portrait(diagnosis)


def _portrait(diagnosis: Diagnosis) -> NDArray[Any]:
    found, parts, ccf = diagnosis.examination, diagnosis.components, diagnosis.ccf
    over_time = ["data", *([] if parts is None else COMPONENTS)]
    by_lag = ["acf", "pacf", *([] if ccf is None else ["ccf"])]
    layout: list[Any] = [*([name] * len(by_lag) for name in over_time), by_lag]
    figure, axes = plt.subplot_mosaic(
        layout,
        figsize=(canvas.WIDTH + 1, 3.6 + 1.4 * len(over_time)),
        height_ratios=[1.6, *[1] * (len(over_time) - 1), 1.5],
        layout="constrained",
    )
    panels = {name: canvas.styled(axes[name]) for name in [*over_time, *by_lag]}
    _draw_series(panels["data"], found.labels, found.values, "data")
    canvas.set_title(panels["data"], canvas.plain(found.name))
    if parts is not None:
        for name in COMPONENTS:
            _draw_series(panels[name], parts.index, parts[name].to_numpy(), name)
            panels[name].sharex(panels["data"])
        of = "the logarithm" if found.findings.decomposition == "log" else "the data"
        canvas.set_title(panels["trend"], f"Periodic STL of {of}")
    _draw_correlations(panels["acf"], diagnosis.acf.loc[1:], found.count, "Autocorrelation")
    _draw_correlations(panels["pacf"], diagnosis.pacf, found.count, "Partial autocorrelation")
    if ccf is not None and found.other is not None:
        shared = int(found.labels.isin(found.other.labels).sum())
        _draw_correlations(panels["ccf"], ccf, shared, "Cross-correlation")
        panels["ccf"].set_xlabel("steps by which the other leads")
    figure.align_ylabels()
    return np.array(list(panels.values()))


def _overview(table: pd.DataFrame) -> NDArray[Any]:
    _, panels = plt.subplots(1, 2, figsize=(canvas.WIDTH + 1, 4.4), layout="constrained")
    left, right = map(canvas.styled, panels)
    guide: dict[str, Any] = {"color": canvas.GUIDE_COLOUR, "linestyle": "--", "linewidth": 1}
    trend, season = table["trend_strength"].dropna(), table["seasonal_strength"].fillna(0)
    season = season.loc[trend.index]
    if len(trend) <= len(canvas.COLOURS):
        for name, x, y, colour in zip(trend.index, trend, season, canvas.COLOURS, strict=False):
            left.plot(x, y, "o", label=canvas.plain(name), color=colour)
        canvas.add_legend(left)
    else:
        left.plot(trend, season, ".", color=canvas.COLOURS[0], alpha=0.4, rasterized=True)
    left.axhline(STRONG_SEASON, **guide)
    left.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel="strength of trend")
    left.set_ylabel("strength of season (0 without a period)")
    canvas.set_title(left, f"{len(trend):,} of {len(table):,} series examined")
    right.hist(table["acf1"].dropna(), np.linspace(-1, 1, 41).tolist(), color=canvas.COLOURS[0])
    right.axvline(PERSISTENT, **guide)
    right.set(xlabel="autocorrelation at lag 1", ylabel="series")
    right.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    canvas.set_title(right, "Persistence: high past the dashed line")
    return np.array([left, right])


def _draw_series(ax: Axes, labels: "pd.Index[Any]", values: Any, name: str) -> None:
    colour = canvas.DATA_COLOUR if name == "data" else canvas.COLOURS[0]
    canvas.draw_line(ax, canvas.time_axis(ax, labels), values, color=colour, linewidth=0.9)
    ax.set_ylabel(name)


def _draw_correlations(ax: Axes, correlations: "pd.Series[float]", count: int, title: str) -> None:
    bound = min(noise_bound(max(count, 1)), 1)
    ax.axhspan(-bound, bound, color=canvas.COLOURS[0], alpha=0.12, linewidth=0)
    ax.axhline(0, color=canvas.GUIDE_COLOUR, linewidth=0.8)
    ax.vlines(correlations.index, 0, correlations.to_numpy(), color=canvas.COLOURS[0])
    canvas.whole_ticks(ax)
    ax.set_xlabel("lag")
    canvas.set_title(ax, title)
