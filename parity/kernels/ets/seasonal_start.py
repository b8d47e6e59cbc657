"""Where the search starts for a model with a season: a classical decomposition."""

from parity.arrays import FloatArray, IntArray
from parity.kernels.ets.record import Record, Records
from parity.kernels.ets.start import HEAD, start_from_head
from parity.kernels.ets.tally import EMPTY, add, mean_of
from parity.kernels.jit import inlined, kernel

SMALLEST_FACTOR = 0.01
FULL_CYCLES = 3  # with fewer, the trend is a line instead of a moving average


@kernel
def start_seasons(
    complete: FloatArray, firsts: IntArray, records: Records, lines: FloatArray, work: FloatArray
) -> None:
    """Start one window's records after another's: `records` is windows x candidates.

    A window's values, with gaps filled, begin in `complete` at its entry of `firsts`. `lines` has
    the intercept and slope of each window that is short. `work` has three rows of two periods or
    HEAD values.
    """
    additive, multiplicative, adjusted = work[0], work[1], work[2]
    for window in range(len(firsts)):
        first, decomposed = firsts[window], False
        for candidate in range(records.shape[1]):
            record = records[window, candidate]
            if not record.seasonal:
                continue
            period, length = record.period, record.stop - record.start
            count = min(max(HEAD, 2 * period), length)
            if not decomposed:
                if length >= FULL_CYCLES * period:
                    _average_by_season(complete, first, length, period, additive, multiplicative)
                for time in range(count):
                    if length < FULL_CYCLES * period:
                        line = lines[window, 1] * (time + 1)
                        additive[time] = complete[first + time] - lines[window, 0] - line
                        multiplicative[time] = complete[first + time] / (lines[window, 0] + line)
                    else:
                        additive[time] = additive[time % period]
                        multiplicative[time] = multiplicative[time % period]
                decomposed = True
            for time in range(count):
                if record.scales:
                    factor = max(multiplicative[time], SMALLEST_FACTOR)
                    adjusted[time] = complete[first + time] / factor
                else:
                    adjusted[time] = complete[first + time] - additive[time]
            _take_seasons(record, multiplicative if record.scales else additive)
            start_from_head(record, adjusted, 0, count)


@inlined
def _average_by_season(
    values: FloatArray,
    first: int,
    length: int,
    period: int,
    additive: FloatArray,
    multiplicative: FloatArray,
) -> None:
    """Each season's mean difference from, and ratio to, a centred moving average of one period."""
    half = period // 2
    edge = 1.0 if period % 2 else 0.5
    all_differences = all_ratios = EMPTY
    for season in range(period):
        differences = ratios = EMPTY
        for time in range(season if season >= half else season + period, length - half, period):
            average = 0.0
            for lead in range(half, -half - 1, -1):
                weight = (edge if abs(lead) == half else 1.0) / period
                average += weight * values[first + time + lead]
            differences = add(differences, values[first + time] - average)
            ratios = add(ratios, values[first + time] / average)
        additive[season], multiplicative[season] = mean_of(differences), mean_of(ratios)
        all_differences = add(all_differences, additive[season])
        all_ratios = add(all_ratios, multiplicative[season])
    for season in range(period):
        additive[season] -= mean_of(all_differences)
        multiplicative[season] /= mean_of(all_ratios)


@inlined
def _take_seasons(record: Record, effects: FloatArray) -> None:
    """All but the first, which the search derives from the rest."""
    total = 0.0
    for season in range(1, record.period):
        effect = effects[season]
        record.seasons[season] = max(effect, SMALLEST_FACTOR) if record.scales else effect
        total += record.seasons[season]
    if record.scales and total > record.period:
        for season in range(1, record.period):
            record.seasons[season] /= total + SMALLEST_FACTOR * (record.period - 1)
