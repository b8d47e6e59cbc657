"""Cost functions: what a forecast's errors and directions are worth."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from operator import add
from typing import Any

import pandas as pd

from parity.data.options import real_number
from parity.errors import InputError
from parity.metrics.catalogue import NEEDS_ORIGIN
from parity.metrics.expression import (
    Expression,
    Running,
    Setting,
    Term,
    largest,
    maximum,
    mean,
    total,
)
from parity.metrics.metric import Caveat, Metric
from parity.metrics.terms import (
    TIE_TOLERANCE,
    actual,
    actual_direction,
    error,
    forecast,
    forecast_direction,
    movement,
    origin_value,
)

DIRECTIONS = {"up": 1, "flat": 0, "down": -1}


@dataclass(frozen=True)
class Cost(ABC):
    """One or more metrics with settings. `name` tells two of a kind apart in one table."""

    name: str = field(default="", kw_only=True)

    @abstractmethod
    def metrics(self, tie_tolerance: float = TIE_TOLERANCE) -> tuple[Metric, ...]:
        """Its scores. The first ranks models."""

    def _label(self, text: str) -> str:
        return f"{self.name} {text}".strip()

    def _setting(self, text: str, value: float) -> Setting:
        return Setting(self._label(text), float(value))


@dataclass(frozen=True)
class AsymmetricCost(Cost):
    """The mean cost of an error: `over` a unit forecast too much, and `under` a unit too little."""

    over: float = 1
    under: float = 1

    def __post_init__(self) -> None:
        real_number("over", self.over, least=0)
        real_number("under", self.under, least=0)

    def metrics(self, tie_tolerance: float = TIE_TOLERANCE) -> tuple[Metric, ...]:
        over = self._setting("Cost of a unit too much", self.over) * maximum(-error, 0)
        under = self._setting("Cost of a unit too little", self.under) * maximum(error, 0)
        cost = (over + under).named(self._label("Cost"))
        text = "The average cost of an error, priced apart for too much and too little."
        return (Metric(self._label("asymmetric_cost"), mean(cost), "lower", text),)


@dataclass(frozen=True)
class Payoff(Cost):
    """The mean payoff of a table: rows are the predicted, columns the actual up, flat and down.

    `table` is 3 x 3 in that order, a DataFrame or nested dict with those labels, or a dict keyed by
    (predicted, actual). A labelled table pays 0 for any pair that it leaves out.
    """

    table: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", _three_by_three(self.table))

    def metrics(self, tie_tolerance: float = TIE_TOLERANCE) -> tuple[Metric, ...]:
        predicted, happened = forecast_direction(tie_tolerance), actual_direction(tie_tolerance)
        cells = [
            self._setting(f"Payoff: predicted {said}, actual {was}", self.table[row][column])
            * predicted.equals(DIRECTIONS[said])
            * happened.equals(DIRECTIONS[was])
            for (row, said), (column, was) in product(enumerate(DIRECTIONS), repeat=2)
        ]
        payoff = reduce(add, cells).named(self._label("Payoff"))
        text = "The average payoff of a forecast, by predicted and actual direction."
        return (Metric(self._label("payoff"), mean(payoff), "higher", text, (NEEDS_ORIGIN,)),)


def _three_by_three(table: Any) -> tuple[tuple[float, ...], ...]:
    if isinstance(table, pd.DataFrame):
        numbered = all(isinstance(axis, pd.RangeIndex) for axis in table.axes)
        table = table.to_numpy() if numbered else table.to_dict("index")
    if isinstance(table, Mapping):
        table = _rows_from_labels(table)
    try:
        rows = tuple(tuple(real_number("A payoff", cell) for cell in row) for row in table)
    except TypeError:
        rows = ()
    if [len(row) for row in rows] != [3, 3, 3]:
        raise InputError(
            "A payoff table is 3 by 3: rows for predicted up, flat and down, and columns for the "
            f"actual ones. Got {table!r}."
        )
    return rows


def _rows_from_labels(table: Mapping[Any, Any]) -> list[list[Any]]:
    cells: dict[Any, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, Mapping)
        cells |= {(key, was): cell for was, cell in value.items()} if nested else {key: value}
    if unknown := [pair for pair in cells if pair not in set(product(DIRECTIONS, repeat=2))]:
        raise InputError(
            f'A payoff table is keyed by (predicted, actual), each "up", "flat" or "down", '
            f"not by {unknown[0]!r}."
        )
    return [[cells.get((said, was), 0) for was in DIRECTIONS] for said in DIRECTIONS]


@dataclass(frozen=True)
class Trading(Cost):
    """Bet one unit on each forecast's direction, from the value at the origin until the target.

    There is no trade unless the forecast change exceeds `threshold`. Each trade costs `cost`.
    Both are in the data's units.
    """

    threshold: float = 0
    cost: float = 0

    def __post_init__(self) -> None:
        real_number("threshold", self.threshold, least=0)
        real_number("cost", self.cost, least=0)

    def position(self, tie_tolerance: float = TIE_TOLERANCE) -> Term:
        """1 for long, -1 for short, 0 for no trade."""
        threshold = self._setting("No-trade threshold", self.threshold)
        predicted = forecast_direction(tie_tolerance)
        # A change that equals the threshold but for rounding does not exceed it.
        beyond = movement(forecast, origin_value + predicted * threshold, tie_tolerance)
        return (predicted * beyond.equals(predicted)).named(self._label("Position"))

    def profit(self, tie_tolerance: float = TIE_TOLERANCE) -> Term:
        """Each row's profit after costs."""
        net = self._gain(tie_tolerance) - self._fee() * abs(self.position(tie_tolerance))
        return net.named(self._label("Profit"))

    def _fee(self) -> Setting:
        return self._setting("Cost of a trade", self.cost)

    def _gain(self, tie_tolerance: float) -> Expression:
        gain = self.position(tie_tolerance) * (actual - origin_value)
        return gain.named(self._label("Gain before costs"))

    def metrics(self, tie_tolerance: float = TIE_TOLERANCE) -> tuple[Metric, ...]:
        label, position = self._label, self.position(tie_tolerance)
        gain, profit = self._gain(tie_tolerance), self.profit(tie_tolerance)
        won = (position * actual_direction(tie_tolerance) > 0).named(label("Won"))
        trades, wins = total(abs(position).named(label("Traded"))), total(won)
        winnings = total((gain * won).named(label("Gain if won")))
        mean_win, mean_loss = winnings / wins, (winnings - total(gain)) / (trades - wins)
        balance = Running("sum", profit).named(label("Running profit"))
        peak = Running("max", balance).named(label("Peak profit"))
        drawdown = (peak - balance).named(label("Drawdown"))
        idle = Caveat(trades.equals(0), "undefined: no trade was made")
        one_sided = Caveat((wins * (trades - wins)).equals(0), "undefined: needs a win and a loss")
        return (
            Metric(
                label("profit"),
                total(profit),
                "higher",
                "The total profit of betting one unit on each forecast's direction, after costs.",
                (NEEDS_ORIGIN,),
            ),
            Metric(label("trades"), trades, "higher", "The number of trades.", (NEEDS_ORIGIN,)),
            Metric(
                label("hit_rate"),
                wins / trades,
                "higher",
                "The share of trades in the right direction.",
                (NEEDS_ORIGIN, idle),
            ),
            Metric(
                label("max_drawdown"),
                largest(drawdown),
                "lower",
                "The deepest fall of a series' running profit from an earlier peak.",
                (NEEDS_ORIGIN,),
            ),
            Metric(
                label("break_even_hit_rate"),
                (mean_loss + self._fee()) / (mean_win + mean_loss),
                "lower",
                "The hit rate at which trades of the average winning and losing size just cover "
                "their costs.",
                (NEEDS_ORIGIN, idle, one_sided),
            ),
        )
