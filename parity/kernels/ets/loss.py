"""The estimation criteria, for a pack of models that run side by side in vector lanes."""

import math
from typing import Any, TypeAlias

import numpy as np

from parity.arrays import FloatArray
from parity.kernels.ets.lanes import LANES, Lanes, if_number, if_positive, split_exponent
from parity.kernels.ets.record import (
    ALPHA,
    BETA,
    GAMMA,
    INNOVATION_SIZE,
    INNOVATION_SQUARE,
    LIKELIHOOD,
    MAX_LOOKAHEAD,
    MAX_PERIOD,
    MEAN_SQUARE,
    PHI,
)
from parity.kernels.ets.recursion import advance, carry, with_season
from parity.kernels.jit import inlined, step
from parity.kernels.vectors import filled, load, store

PERFECT_FIT = -1e10  # the floor of the likelihood criterion
LOG_2 = math.log(2.0)
# The first simplex is a tenth of the level wide, and must shrink to the weights' range. From about
# this level on, its vertices then come so close that R ranks them by the rounding of its sum of
# logarithms. So there we form that sum too.
LARGE_LEVEL = 1e6

_LOG_2_HEAD = 6.93147180369123816490e-01  # short enough that its multiples are exact
_LOG_2_TAIL = 1.90821492927058770002e-10
_ROOT_HALF = math.sqrt(0.5)

Pack: TypeAlias = Any
PACK = np.dtype(
    (
        np.record,
        [
            ("weights", float, (4, LANES)),
            ("level", float, LANES),
            ("trend", float, LANES),
            ("seasons", float, (MAX_PERIOD, LANES)),
            ("relative", float, LANES),  # whether the criterion takes relative errors
            ("compounds", float, LANES),
            ("scales", float, LANES),
            ("length", float, LANES),
            ("large", float, LANES),  # whether the likelihood takes `logs` instead of the product
            # What a run leaves.
            ("misses", float, (MAX_LOOKAHEAD, LANES)),  # summed, by step ahead
            ("defined", float, LANES),  # the steps before a growth rate turned negative
            ("fraction", float, LANES),  # the product of the fitted values is this
            ("exponent", float, LANES),  # times two to this
            ("logs", float, LANES),  # the logarithm of that product, summed term by term
            # What the lanes share.
            ("criterion", np.int64),
            ("lookahead", np.int64),  # the steps ahead that the criterion averages
            ("cycle", np.int64),  # the period of the lanes that have a season
            ("longest", np.int64),
            ("any_compound", np.bool_),
            ("any_ratio", np.bool_),
            ("any_large", np.bool_),
        ],
    ),
    align=True,
)


@step
def run_pack(pack: Pack, actuals: FloatArray, rare: bool | None) -> None:
    """Run every lane over its column of `actuals`, which is NaN past the lane's length.

    `rare` is None unless a trend compounds or the criterion is "amse" or "mae". Leaving those out
    of the compiled loop keeps its states in registers.
    """
    weights = (
        load(pack.weights, ALPHA * LANES, LANES),
        load(pack.weights, BETA * LANES, LANES),
        load(pack.weights, GAMMA * LANES, LANES),
        load(pack.weights, PHI * LANES, LANES),
    )
    form = (load(pack.compounds, 0, LANES), load(pack.scales, 0, LANES))
    level, trend = load(pack.level, 0, LANES), load(pack.trend, 0, LANES)
    length, takes_relative = load(pack.length, 0, LANES), load(pack.relative, 0, LANES)
    misses = exponent = filled(0.0, LANES)
    fraction, defined = filled(1.0, LANES), length
    any_ratio, any_compound, cycle, slot = pack.any_ratio, rare, pack.cycle, 0
    averages, any_large = pack.criterion == MEAN_SQUARE, pack.any_large
    store(pack.logs, 0, misses)
    if rare is not None:
        any_compound = pack.any_compound
        for ahead in range(pack.lookahead):
            store(pack.misses, ahead * LANES, misses)

    for time in range(pack.longest):
        if rare is not None:
            _add_later_misses(pack, actuals, time, level, trend)
        actual = load(actuals, time * LANES, LANES)
        state = (level, trend, load(pack.seasons, slot * LANES, LANES))
        fitted, miss, relative, state = advance(
            actual, state, weights, form, any_ratio, any_compound
        )
        level, trend, season = state
        store(pack.seasons, slot * LANES, season)
        slot = slot + 1 if slot + 1 < cycle else 0
        if any_ratio:
            miss = if_number(actual, if_positive(takes_relative, relative, miss), 0.0)
            # One logarithm of a running product replaces a logarithm for each value.
            factor = if_positive(length - time, fitted, 1.0)
            fraction, grown = split_exponent(fraction * factor)
            exponent = exponent + grown
            if any_large:
                store(pack.logs, 0, load(pack.logs, 0, LANES) + _log_size(factor))
        size = miss * miss
        if rare is not None:
            if pack.criterion == INNOVATION_SIZE:
                size = if_positive(miss, miss, 0.0 - miss)
            if any_compound:
                size = if_positive(form[0], if_number(fitted, size, 0.0), size)
                broke_at = if_positive(form[0] * (defined - time), time, defined)
                defined = if_number(fitted, defined, broke_at)
        if averages:
            # R keeps a running mean. On large numbers, its last bit is what ranks the vertices.
            misses = if_positive(defined - time, (misses * time + size) / (time + 1), misses)
        else:
            misses = misses + size

    store(pack.misses, 0, misses)
    store(pack.defined, 0, defined)
    store(pack.fraction, 0, fraction)
    store(pack.exponent, 0, exponent)


@inlined
def _log_size(values: Lanes) -> Lanes:
    """log |values|, from the series of atanh. Far from 1, it nearly always rounds as `log` does."""
    fraction, exponent = split_exponent(if_positive(values, values, 0.0 - values))
    exponent = if_positive(fraction - _ROOT_HALF, exponent, exponent - 1.0)
    fraction = if_positive(fraction - _ROOT_HALF, fraction, 2.0 * fraction)
    ratio = (fraction - 1.0) / (fraction + 1.0)
    series = filled(0.0, LANES)
    for power in range(21, 0, -2):
        series = series * (ratio * ratio) + 2.0 / power
    return exponent * _LOG_2_HEAD + (ratio * series + exponent * _LOG_2_TAIL)


@inlined
def _add_later_misses(
    pack: Pack, actuals: FloatArray, time: int, level: Lanes, trend: Lanes
) -> None:
    """Add the squared errors of the forecasts from here, for steps 2 to `lookahead`."""
    reach = increment = phi = load(pack.weights, PHI * LANES, LANES)
    for ahead in range(1, min(pack.lookahead, pack.longest - time)):
        # R's sum for a damped trend is phi + phi + phi^2 + ... here.
        reach, increment = reach + increment, increment * phi
        _, base = carry(level, trend, reach, load(pack.compounds, 0, LANES), pack.any_compound)
        season = load(pack.seasons, (time + ahead) % pack.cycle * LANES, LANES)
        miss = load(actuals, (time + ahead) * LANES, LANES) - with_season(
            base, season, load(pack.scales, 0, LANES)
        )
        total = load(pack.misses, ahead * LANES, LANES) + if_number(miss, miss * miss, 0.0)
        store(pack.misses, ahead * LANES, total)


@inlined
def loss_of(pack: Pack, lane: int) -> float:
    """A lane's criterion after `run_pack`."""
    length, defined, misses = pack.length[lane], pack.defined[lane], pack.misses[0, lane]
    if pack.criterion == LIKELIHOOD:
        if defined < length:
            return math.inf
        if misses == 0.0:
            return PERFECT_FIT
        loss: float = length * math.log(misses)
        if pack.large[lane]:
            loss += 2 * pack.logs[lane]
        elif pack.relative[lane] and math.isfinite(loss):
            loss += 2 * (math.log(abs(pack.fraction[lane])) + LOG_2 * pack.exponent[lane])
        return loss
    if pack.criterion >= INNOVATION_SQUARE:
        return float(misses / length) if defined == length else math.inf
    # R's mean squares cover only the steps before a growth rate turns negative.
    if pack.criterion == MEAN_SQUARE:
        return float(misses)
    loss = 0.0
    for ahead in range(pack.lookahead if defined else 0):
        count = length - ahead
        if count > 0:
            loss += pack.misses[ahead, lane] / (count if count < defined else defined)
    return float(loss / pack.lookahead)
