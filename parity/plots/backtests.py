"""Pictures of a backtest: its forecasts, its scores, and what trading on it would have earned."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from parity.arrays import IntArray
from parity.data.options import one_of
from parity.errors import InputError
from parity.evaluate.result import Backtest
from parity.evaluate.scores import NAIVE
from parity.metrics.costs import Trading
from parity.metrics.metric import Metric
from parity.metrics.scoring import resolve_metrics, score
from parity.plots import canvas

if TYPE_CHECKING:
    from parity.evaluate.selection import Selection

MOST_PATHS = 12  # with more origins than this, whole paths tangle, and one step is drawn
LEAST_CONTEXT = 24  # observations before the first target
MOST_MARKERS = 40


def plot_backtest(bt: Backtest, kind: str = "forecasts", **options: Any) -> Any:
    """Draw "forecasts", "steps", "scores" or "profit". docs/diagnostics.md lists their options."""
    draw = _KINDS[one_of("kind", kind, _KINDS)]
    known = list(inspect.signature(draw).parameters)[1:]
    for option in options:
        one_of(f'An option of the plot "{kind}"', option, known)
    return draw(bt, **options)


def plot_selection(selection: "Selection", *, ax: Axes | None = None) -> Axes:
    """The candidates' scores for one series; for many, how often each candidate won."""
    if len(selection.panel) > 1:
        wins = selection.table["winner"].value_counts()
        ax = _draw_bars(ax, wins, np.ones(len(wins), dtype=bool), "series won")
        canvas.whole_ticks(ax)
        title = f"Winners of {len(selection.panel):,} series"
    else:
        metric = selection.contest.metrics[0]
        scores = selection.ranking[metric.name]
        ax = _draw_bars(ax, scores, scores.index == selection.winner, _caption(metric))
        title = f"{canvas.plain(selection.panel.ids[0])}: {canvas.plain(selection.winner)} wins"
    canvas.set_title(ax, f"{title}, by {canvas.plain(selection.metric)} from past origins")
    return ax


def _forecasts(
    bt: Backtest, series: Any = None, models: Any = None, h: Any = None, ax: Axes | None = None
) -> Axes | NDArray[Any]:
    names = _models(bt, models)
    if h is not None:
        one_of("h", h, np.unique(bt.rows.h).tolist())
    return canvas.draw_each_series(
        bt.panel.ids, series, ax, lambda panel, each: _draw_series(panel, bt, each, names, h)
    )


def _draw_series(ax: Axes, bt: Backtest, series: int, models: list[str], h: int | None) -> None:
    rows, panel = bt.rows, bt.panel
    own, name = np.flatnonzero(rows.series == series), canvas.plain(panel.ids[series])
    if not len(own):
        canvas.set_title(ax, f"{name}: no forecasts")
        return
    paths, what = _paths(bt, own, h)
    first, stop = rows.target[own].min(), rows.target[own].max() + 1
    start = max(panel.offsets[series], first - max(LEAST_CONTEXT, (stop - first) // 4))
    times = canvas.time_axis(ax, panel.labels[start:stop])
    canvas.draw_line(ax, times, panel.values[start:stop], label="actual", linewidth=1.5)
    for position, model in enumerate(models):
        for number, path in enumerate(paths):
            style = canvas.line_style(position) | {"label": "" if number else canvas.plain(model)}
            canvas.draw_line(
                ax, times[rows.target[path] - start], bt.forecast_of(model)[path], **style
            )
    canvas.set_title(ax, f"{name}: {what}")


def _paths(bt: Backtest, own: IntArray, h: int | None) -> tuple[list[IntArray], str]:
    """The rows that each line runs through, and what the lines show."""
    steps, folds = bt.rows.h[own], bt.rows.fold[own]
    by_origin = np.split(own, np.flatnonzero(np.diff(folds))[:MOST_PATHS] + 1)
    if h is None and steps.min() < steps.max() and len(by_origin) <= MOST_PATHS:
        return by_origin, f"forecasts from {len(by_origin)} origin{'s' * (len(by_origin) > 1)}"
    h = h or int(steps.max())
    return [own[steps == h]], f"forecasts {h} step{'s' * (h > 1)} ahead" if h else "forecasts"


def _steps(bt: Backtest, metric: Any = "MAE", models: Any = None, ax: Axes | None = None) -> Axes:
    chosen, names = _metric(bt, metric), _models(bt, models)
    scores = bt.accuracy([chosen], by="h")[chosen.name]
    ax = canvas.one_panel(ax)
    for position, model in enumerate(names):
        own = scores.loc[model]
        style = canvas.line_style(position) | {"marker": "o" if len(own) <= MOST_MARKERS else ""}
        label = canvas.plain(model) + ("" if np.isfinite(own).any() else " (no score)")
        canvas.draw_line(ax, own.index.to_numpy(), own.to_numpy(), label=label, **style)
    canvas.whole_ticks(ax)
    ax.set(xlabel="steps ahead", ylabel=canvas.plain(chosen.name))
    canvas.set_title(ax, f"{_caption(chosen)} by step")
    canvas.add_legend(ax)
    return ax


def _scores(
    bt: Backtest, metric: Any = None, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    if metric is None:
        metric = "MAE" if np.isnan(bt.forecast_of(benchmark)).all() else "RelMAE"
    chosen, rival = _metric(bt, metric), benchmark or NAIVE
    scores = bt.accuracy([chosen], benchmark=benchmark)[chosen.name]
    mark = score(chosen, bt.evaluator(rival, benchmark=benchmark))[0][:1]
    losses = chosen.loss(scores.to_numpy())
    order = np.argsort(losses, kind="stable")
    is_better = losses[order] < chosen.loss(mark)
    ax = _draw_bars(ax, scores.iloc[order], is_better, _caption(chosen))
    title = f"{canvas.plain(chosen.name)} by model"
    if np.isfinite(mark[0]):
        ax.axvline(mark[0], color=canvas.DATA_COLOUR, linestyle="--", linewidth=1)
        who = "blue" if is_better.any() else "none"
        title += f": {who} is better than {canvas.plain(rival)} (dashed)"
    canvas.set_title(ax, title)
    return ax


def _draw_bars(ax: Axes | None, scores: "pd.Series[Any]", stressed: Any, caption: str) -> Axes:
    """A bar a model, from the top down. A score that is not a number is written out."""
    values = scores.to_numpy()
    ax = canvas.one_panel(ax, height=1.5 + 0.35 * len(values))
    colours = np.where(stressed, canvas.COLOURS[0], "#b5b5b5").tolist()
    bars = ax.barh(range(len(values)), np.where(np.isfinite(values), values, 0), color=colours)
    texts = ["undefined" if np.isnan(value) else canvas.number(value) for value in values]
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    ax.bar_label(bars, texts, padding=4, fontsize=9, bbox=backing)
    ax.set_yticks(range(len(values)), map(canvas.plain, scores.index))
    ax.set(xlabel=caption, xmargin=0.12)
    ax.yaxis.set_inverted(True)
    ax.grid(False, axis="y")
    return ax


def _profit(
    bt: Backtest, trading: Trading | None = None, models: Any = None, ax: Axes | None = None
) -> Axes:
    trading, names = trading or Trading(), _models(bt, models)
    if not isinstance(trading, Trading):
        raise InputError(f"trading must be such as Trading(cost=0.01), not {trading!r}.")
    if np.isnan(bt.rows.origin_value).all():
        raise InputError("Profit needs the value at each origin. Give the origins and the history.")
    dates, labels = bt.panel.labels[bt.rows.target].factorize(sort=True)
    ax = canvas.one_panel(ax)
    times = canvas.time_axis(ax, pd.Index(labels))
    ax.axhline(0, color=canvas.GUIDE_COLOUR, linewidth=0.8)
    for position, model in enumerate(names):
        profits = bt.evaluator(model).by_row(trading.profit())
        balance = np.bincount(dates, np.nan_to_num(profits)).cumsum()
        label = f"{canvas.plain(model)}: {canvas.number(balance[-1])}"
        canvas.draw_line(ax, times, balance, label=label, **canvas.line_style(position))
    terms = f"threshold {trading.threshold:g}, cost {trading.cost:g} a trade"
    canvas.set_title(ax, f"Cumulative profit ({terms})")
    ax.set_ylabel("in the data's units")
    canvas.add_legend(ax)
    return ax


def _models(bt: Backtest, models: Any) -> list[str]:
    if models is None:
        return list(bt.predictions)
    names = [models] if isinstance(models, str) else models
    return [one_of("Each model", name, bt.predictions) for name in names]


def _metric(bt: Backtest, metric: Any) -> Metric:
    return resolve_metrics([metric], bt.levels)[0]


def _caption(metric: Metric) -> str:
    better = "nearer zero" if metric.better == "zero" else metric.better
    return f"{canvas.plain(metric.name)} ({better} is better)"


_KINDS: dict[str, Callable[..., Any]] = {
    "forecasts": _forecasts,
    "steps": _steps,
    "scores": _scores,
    "profit": _profit,
}
