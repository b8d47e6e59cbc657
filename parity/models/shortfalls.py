"""What forecasts lack without their model saying so: finite numbers, or intervals."""

from collections.abc import Sequence

import numpy as np

from parity.arrays import FloatArray
from parity.data.panel import Panel
from parity.models.batch import NO_FORECAST, Failure, Request

NO_INTERVALS = "gives no intervals here, so level has no effect on it."


def lacks_intervals(mean: FloatArray, lower: FloatArray | None) -> bool:
    """Whether there are forecasts, and not one bound."""
    return (lower is None or bool(np.isnan(lower).all())) and not np.isnan(mean).all()


def unexplained_gaps(
    panel: Panel, request: Request, mean: FloatArray, methods: Sequence[str]
) -> dict[int, Failure]:
    """A failure for each origin with a forecast that is not a finite number."""
    gaps = ~np.isfinite(mean)
    if request.xreg is not None:
        # Steps past the end of the data have no regressors, and are not wanted.
        inside = request.stop[:, None] + request.steps <= panel.offsets[request.series + 1][:, None]
        gaps &= inside | ~np.isnan(request.xreg[:, request.steps - 1]).all(axis=2)
    return {
        origin: Failure(
            NO_FORECAST,
            f"{methods[request.fit[origin]]} gave no finite forecast for "
            f"{panel.name(request.series[origin])} at step {request.steps[gaps[origin].argmax()]} "
            f"from {panel.label(request.stop[origin] - 1)}. Look for missing or extreme values.",
        )
        for origin in np.flatnonzero(gaps.any(axis=1)).tolist()
    }
