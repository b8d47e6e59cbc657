"""Point forecasts and sample paths, for the models whose variance has no formula."""

from parity.arrays import FloatArray
from parity.kernels.ets.record import ALPHA, BETA, GAMMA, PHI, Records
from parity.kernels.ets.recursion import advance, carry, with_season
from parity.kernels.jit import kernel


@kernel
def point_forecasts(records: Records, mean: FloatArray) -> None:
    """Fill origins x steps from records at their origins."""
    for row in range(len(records)):
        record = records[row]
        reach = increment = phi = record.weights[PHI]
        for ahead in range(mean.shape[1]):
            _, base = carry(
                record.level, record.trend, reach, record.compounds, record.compounds > 0.0
            )
            season = record.seasons[(record.seen + ahead) % record.period]
            mean[row, ahead] = with_season(base, season, record.scales)
            # R's sum for a damped trend is phi + phi + phi^2 + ... here.
            reach, increment = reach + increment, increment * phi


@kernel
def sample_paths(records: Records, row: int, paths: FloatArray, seasons: FloatArray) -> None:
    """Turn paths x steps of innovations into values, in place. `seasons` is room for a period."""
    record = records[row]
    given, compounds = record.weights, record.compounds > 0.0
    weights = (given[ALPHA], given[BETA], given[GAMMA], given[PHI])
    form = (record.compounds, record.scales, compounds, record.scales > 0.0)
    for path in range(paths.shape[0]):
        level, trend = record.level, record.trend
        for slot in range(record.period):
            seasons[slot] = record.seasons[slot]
        for ahead in range(paths.shape[1]):
            slot, innovation = (record.seen + ahead) % record.period, paths[path, ahead]
            _, base = carry(level, trend, given[PHI], record.compounds, compounds)
            fitted = with_season(base, seasons[slot], record.scales)
            value = (
                fitted * (1.0 + max(innovation, -1.0)) if record.relative else fitted + innovation
            )
            paths[path, ahead] = value
            level, trend, seasons[slot] = advance(
                value, (level, trend, seasons[slot]), weights, form
            )[3]
