"""Point forecasts and sample paths, for the models whose variance has no formula."""

from parity.arrays import FloatArray
from parity.kernels.ets.record import PHI, Record, Records
from parity.kernels.ets.recursion import carry, observe, with_season
from parity.kernels.jit import inlined, kernel


@kernel
def point_forecasts(records: Records, mean: FloatArray) -> None:
    """Fill origins x steps from records at their origins."""
    for row in range(len(records)):
        record = records[row]
        reach = increment = phi = record.weights[PHI]
        for ahead in range(mean.shape[1]):
            mean[row, ahead] = _expected(record, reach, ahead)
            # R's sum for a damped trend is phi + phi + phi^2 + ... here.
            reach, increment = reach + increment, increment * phi


@kernel
def sample_paths(origins: Records, row: int, scratch: Records, paths: FloatArray) -> None:
    """Turn paths x steps of innovations into values, in place. `scratch` holds one record."""
    for path in range(paths.shape[0]):
        scratch[0] = origins[row]
        record = scratch[0]
        for ahead in range(paths.shape[1]):
            fitted, innovation = _expected(record, record.weights[PHI], 0), paths[path, ahead]
            value = (
                fitted * (1.0 + max(innovation, -1.0)) if record.relative else fitted + innovation
            )
            paths[path, ahead] = value
            observe(record, value)


@inlined
def _expected(record: Record, reach: float, ahead: int) -> float:
    _, base = carry(record.level, record.trend, reach, record.compounds, record.compounds > 0.0)
    season = record.seasons[(record.seen + ahead) % record.period]
    return float(with_season(base, season, record.scales))
