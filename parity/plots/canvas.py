"""What all plots share: axes, colours, safe text, the time axis, and saving."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from parity.arrays import FloatArray, IntArray
from parity.atomic import replacing
from parity.errors import InputError

WIDTH = 9.0
DATA_COLOUR = "#222222"
GUIDE_COLOUR = "#777777"
# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F00")
DASHES = ("-", "--", ":", "-.")
SERIES_BY_DEFAULT = 4
MOST_SERIES = 24
LONGEST_NAME = 40
MOST_POINTS = 4_000  # about what a picture can resolve
EARLIEST_DATED_YEAR = 1000  # R's series start in year 1, where matplotlib's dates have no room
SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
DOTS_PER_INCH = 130


def save(axes: Axes | NDArray[Any], path: str | os.PathLike[str]) -> None:
    """Write the whole figure that `axes` belong to. The file is either complete or untouched."""
    extension = picture_format(path)
    with replacing(path) as scratch:
        figure = np.ravel(np.asarray(axes))[0].figure
        figure.savefig(scratch, format=extension, dpi=DOTS_PER_INCH)


def picture_format(path: str | os.PathLike[str]) -> str:
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        endings = ", ".join(f".{each}" for each in FORMATS)
        raise InputError(f"Cannot tell the picture format of {path}. End it in one of {endings}.")
    return extension


def draw_each_series(
    ids: "pd.Index[Any]", series: Any, ax: Axes | None, draw: Callable[[Axes, int], None]
) -> Axes | NDArray[Any]:
    """Call `draw(axes, position)` for the named series or the first few, a panel for each."""
    if series is None:
        chosen = list(range(min(len(ids), 1 if ax else SERIES_BY_DEFAULT)))
    else:
        chosen = _positions(series, ids, 1 if ax else MOST_SERIES)
    panels = np.array([one_panel(ax)]) if len(chosen) == 1 else stacked_panels(len(chosen), 2.1)
    for panel, position in zip(panels, chosen, strict=True):
        draw(panel, position)
    add_legend(next((panel for panel in panels if panel.lines), panels[0]))
    if series is None and len(chosen) < len(ids):
        panels[-1].set_xlabel(f"The first {len(chosen)} of {len(ids):,} series")
    return panels if len(panels) > 1 else cast(Axes, panels[0])


def _positions(series: Any, ids: "pd.Index[Any]", most: int) -> list[int]:
    names = list(series) if isinstance(series, list | pd.Index | np.ndarray) else [series]
    if not 0 < len(names) <= most:
        raise InputError(f"This plot has room for 1 to {most} series, not {len(names)}.")
    if unknown := [name for name in names if name not in ids]:
        raise InputError(f'There is no series {unknown[0]!r}. The first is "{ids[0]}".')
    return [cast(int, ids.get_loc(name)) for name in names]


def one_panel(ax: Axes | None, height: float = 4.2, width: float = WIDTH) -> Axes:
    """The caller's axes, or those of a new figure."""
    return ax or styled(plt.subplots(figsize=(width, height), layout="constrained")[1])


def stacked_panels(count: int, height: float, share_time: bool = False) -> NDArray[Any]:
    size = (WIDTH, 0.8 + count * height)
    _, grid = plt.subplots(count, figsize=size, sharex=share_time, layout="constrained")
    return np.array([styled(ax) for ax in np.ravel(grid)])


def styled(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e8e8e8", linewidth=0.7)
    ax.set_axisbelow(True)
    return ax


def line_style(position: int) -> dict[str, Any]:
    """A colour for the model at this position, and dashes once the colours run out."""
    round_, colour = divmod(position, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[round_ % len(DASHES)]}


def plain(name: object) -> str:
    """A name that matplotlib shows as it is, on one line of bounded length."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > LONGEST_NAME:
        text = f"{text[: LONGEST_NAME // 2]}…{text[1 - LONGEST_NAME // 2 :]}"
    # Two dollar signs would start a formula, and a legend drops a name with a leading underscore.
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def set_title(ax: Axes, title: str) -> None:
    ax.set_title(title, loc="left", fontsize=11)


def add_legend(ax: Axes) -> None:
    """Beside the plot, where it hides no data."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)


def whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def time_axis(ax: Axes, labels: "pd.Index[Any]") -> NDArray[Any]:
    """Set the axis up for these labels, and return their coordinates."""
    if isinstance(labels, pd.TimedeltaIndex):
        return _elapsed(ax, labels)
    if isinstance(labels, pd.PeriodIndex) and labels.freqstr.startswith("Y"):
        labels = labels.year
    elif isinstance(labels, pd.PeriodIndex) and labels[0].year < EARLIEST_DATED_YEAR:
        starts = labels.asfreq("h", how="S")
        labels = starts.year + (starts.day_of_year - 1 + starts.hour / 24) / 366
    if isinstance(labels, pd.PeriodIndex):
        times = labels.asfreq("s", how="S").asi8.astype("datetime64[s]")
    elif isinstance(labels, pd.DatetimeIndex):
        times = labels.tz_localize(None).to_numpy()
    else:
        whole_ticks(ax)
        return labels.to_numpy()
    locator = AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    ax.set_xmargin(0.01)
    return np.asarray(times)


def _elapsed(ax: Axes, labels: pd.TimedeltaIndex) -> FloatArray:
    """In the unit that the axis already has, or else in the largest of which several pass."""
    seconds: FloatArray = np.asarray(labels.total_seconds())
    if ax.get_xlabel() not in SECONDS_IN:
        fitting = (unit for unit, size in SECONDS_IN.items() if np.ptp(seconds) >= 3 * size)
        ax.set_xlabel(next(fitting, "seconds"))
    return seconds / SECONDS_IN[ax.get_xlabel()]


def draw_line(ax: Axes, times: NDArray[Any], values: FloatArray, **style: Any) -> None:
    """A line of any length. A value with no neighbour gets a dot, or it would not show."""
    shown = outline(values)
    times, values = times[shown], values[shown]
    known = np.pad(np.isfinite(values), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    if alone.any() and not style.get("marker"):
        style.update(marker="o", markersize=4, markevery=alone.tolist())
    style.setdefault("color", DATA_COLOUR)
    style.setdefault("linewidth", 1.1)
    ax.plot(times, values, **style)


def outline(values: FloatArray) -> IntArray:
    """The positions worth drawing: all, or the ends and each stretch's lowest and highest."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    size = -(-2 * len(values) // MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    missing, starts = np.isnan(stretches), np.arange(0, len(values), size)
    lowest = np.where(missing, np.inf, stretches).argmin(axis=1)
    highest = np.where(missing, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.concatenate([starts + lowest, starts + highest, [0, len(values) - 1]]))
