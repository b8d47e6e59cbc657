"""Running one of a backtest's models again: on the holdout, or under other seeds."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from parity.data.options import one_of, whole_number
from parity.data.split import Split
from parity.errors import InputError, ParityWarning
from parity.evaluate.backtest import run_backtest
from parity.evaluate.result import Backtest
from parity.metrics.tables import NotedFrame
from parity.models.base import Model


def _setup(backtest: Backtest, name: str, purpose: str) -> tuple[Model, Split]:
    models = backtest.own_run(purpose).models
    assert backtest.split is not None
    return models[one_of("model", name, models)], backtest.split


def _rerun(backtest: Backtest, models: Mapping[str, Model], split: Split) -> Backtest:
    result = run_backtest(backtest.panel, models, split, backtest.levels, backtest.n_jobs)
    for problem in result.problems():
        warnings.warn(problem, ParityWarning, stacklevel=4)
    return result


def holdout_backtest(backtest: Backtest, name: str, refit: bool | int) -> Backtest:
    model, split = _setup(backtest, name, "A final trial")
    if not split.holdout:
        raise InputError("A final trial needs held-out data. Pass holdout= to backtest.")
    trial = Split(split.steps, split.window, gap=split.gap, refit=refit, tail=split.holdout)
    return _rerun(backtest, {name: model}, trial)


def final_trial(backtest: Backtest, name: str, metrics: Any, by: Any) -> NotedFrame:
    refitted, frozen = (holdout_backtest(backtest, name, refit) for refit in (True, False))
    sides = {"refitted": refitted.predictions[name], "frozen": frozen.predictions[name]}
    table = Backtest(refitted.rows, sides, backtest.levels).accuracy(metrics, by)
    table.index.names = ["parameters", *table.index.names[1:]]
    return table


def seed_spread(backtest: Backtest, name: str, seeds: Any, metrics: Any) -> NotedFrame:
    model, split = _setup(backtest, name, "A spread over seeds")
    if not isinstance(seeds, Iterable):
        seeds = range(1, whole_number("seeds", seeds, most=10_000) + 1)
    seeds = list(dict.fromkeys(seeds))
    if not seeds:
        raise InputError("seeds is empty. Give a count, or a list of seeds.")
    models = {f"seed {seed}": model.with_options(seed=seed) for seed in seeds}
    table = _rerun(backtest, models, split).accuracy(metrics)
    table.index = pd.Index(seeds, name="seed")
    table.attrs["notes"] += [
        f"{metric}: {scores.min():.4g} to {scores.max():.4g}, median {scores.median():.4g}."
        for metric, scores in table.drop(columns="n").dropna(axis=1).items()
    ]
    return table
