"""Estimation: many Nelder-Mead searches, whose trial points are evaluated together.

Each lane works on one record, and takes the next when its search ends. A lane's arithmetic is its
own, so a result does not depend on what shares the pack.
"""

import math

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.kernels.ets.lanes import LANES
from parity.kernels.ets.loss import LARGE_LEVEL, PACK, Pack, loss_of, run_pack
from parity.kernels.ets.record import (
    INNOVATION_SIZE,
    MEAN_SQUARE,
    MEAN_SQUARE_AHEAD,
    PHI,
    Record,
    Records,
)
from parity.kernels.ets.region import RootTest, is_allowed, root_test
from parity.kernels.jit import inlined, kernel
from parity.kernels.nelder_mead import FAILED, FINISHED, SEARCH, Search, begin, tell

IDLE = -1
# Without a season, the zeros that stand for one rotate too, so that no step waits for the last.
CYCLE_WITHOUT_SEASON = 4


def estimate(
    values: FloatArray, records: Records, order: IntArray, nmse: int, lowest_weight: float
) -> None:
    """Move the records in `order` from their start to their estimates. A failure has level NaN.

    They share one criterion, and those with a season share its period. `lowest_weight` is the
    least value that alpha or gamma can take.
    """
    packs = np.zeros(1, PACK)
    pack, period = packs[0], records["period"].max()
    pack.criterion = records["criterion"][0]
    pack.lookahead = nmse if pack.criterion == MEAN_SQUARE_AHEAD else 1
    pack.cycle = period if period > 1 else CYCLE_WITHOUT_SEASON
    actuals = np.full(((records["stop"] - records["start"]).max(), LANES), np.nan)
    searches, tenants = np.empty(LANES, SEARCH), np.full(LANES, IDLE)
    # What an argument of None stands for is not compiled.
    rare = pack.criterion in (MEAN_SQUARE_AHEAD, INNOVATION_SIZE) or records["compounds"].any()
    test = root_test(period, lowest_weight) if period > 1 else None
    _run_searches(
        values, records, order, packs, actuals, searches, tenants, test, bool(rare) or None
    )


@kernel
def _run_searches(
    values: FloatArray,
    records: Records,
    order: IntArray,
    packs: Records,
    actuals: FloatArray,
    searches: Records,
    tenants: IntArray,
    test: RootTest | None,
    rare: bool | None,
) -> None:
    pack, taken = packs[0], 0
    while True:
        tenants_changed = False
        for lane in range(LANES):
            search = searches[lane]
            loss = math.inf if tenants[lane] == IDLE else loss_of(pack, lane)
            # Go on until the lane holds a point that is worth a run, or no record is left.
            while tenants[lane] != IDLE or taken < len(order):
                if tenants[lane] == IDLE:
                    tenants[lane], taken, tenants_changed = order[taken], taken + 1, True
                    _move_in(records[tenants[lane]], search, values, pack, actuals, lane)
                else:
                    tell(search, loss)
                record, loss = records[tenants[lane]], math.inf
                has_valid_seasons = _adopt_trial(record, search)
                if search.stage >= FINISHED:
                    if search.stage == FAILED:
                        record.level = math.nan
                    tenants[lane], tenants_changed = IDLE, True
                    _vacate(pack, actuals, lane)
                elif has_valid_seasons and is_allowed(record, test):
                    _place(record, pack, lane)
                    break
        if tenants_changed:
            _take_stock(pack)
        if pack.longest == 0:
            return
        run_pack(pack, actuals, rare)


@inlined
def _move_in(
    record: Record, search: Search, values: FloatArray, pack: Pack, actuals: FloatArray, lane: int
) -> None:
    """Give a record a lane, and start its search. The coordinates are in R's order."""
    for time in range(record.stop - record.start):
        actuals[time, lane] = values[record.start + time]
    takes_response = record.criterion == MEAN_SQUARE or record.criterion == MEAN_SQUARE_AHEAD
    pack.length[lane] = record.stop - record.start
    pack.relative[lane] = 0.0 if takes_response else record.relative
    pack.large[lane] = pack.relative[lane] if abs(record.level) > LARGE_LEVEL else 0.0
    pack.compounds[lane], pack.scales[lane] = record.compounds, record.scales
    at = 0
    for each in range(4):
        search.trial[at] = record.weights[each]
        at += record.free[each]
    search.trial[at], search.trial[at + 1] = record.level, record.trend
    for season in range(1, record.period):
        search.trial[record.dimension - season] = record.seasons[season]
    begin(search, record.dimension)


@inlined
def _adopt_trial(record: Record, search: Search) -> bool:
    """Copy the trial point into the record. False if it has a negative seasonal factor."""
    at = 0
    for each in range(4):
        if record.free[each]:
            record.weights[each] = search.trial[at]
            at += 1
    record.level = search.trial[at]
    if record.trended:
        record.trend = search.trial[at + 1]
    total, negative = 0.0, False
    for season in range(record.period - 1, 0, -1):
        effect = search.trial[record.dimension - season]
        record.seasons[season] = effect
        total, negative = total + effect, negative | (effect < 0.0)
    # Additive seasons sum to 0, and factors average 1.
    record.seasons[0] = record.period * record.scales - total
    return not (record.scales > 0.0 and (negative or record.seasons[0] < 0.0))


@inlined
def _place(record: Record, pack: Pack, lane: int) -> None:
    for each in range(4):
        pack.weights[each, lane] = record.weights[each]
    pack.level[lane], pack.trend[lane] = record.level, record.trend
    for slot in range(pack.cycle):
        pack.seasons[slot, lane] = record.seasons[slot]


@inlined
def _vacate(pack: Pack, actuals: FloatArray, lane: int) -> None:
    for time in range(int(pack.length[lane])):
        actuals[time, lane] = math.nan
    pack.length[lane] = pack.relative[lane] = pack.large[lane] = 0.0
    pack.compounds[lane] = pack.scales[lane] = 0.0
    # An idle lane still runs. A trend left to decay would reach the slow, subnormal numbers.
    pack.trend[lane], pack.weights[PHI, lane] = 0.0, 1.0


@inlined
def _take_stock(pack: Pack) -> None:
    """Note what the lanes need between them, so that a run can skip the rest."""
    longest = compounds = ratios = large = 0.0
    for lane in range(LANES):
        longest = pack.length[lane] if pack.length[lane] > longest else longest
        large += pack.large[lane]
        compounds += pack.compounds[lane]
        ratios += pack.relative[lane] + pack.scales[lane]
    pack.longest, pack.any_large = int(longest), large > 0.0
    pack.any_compound, pack.any_ratio = compounds > 0.0, ratios > 0.0
