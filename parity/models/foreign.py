"""What the wrappers of other people's models share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from parity.data.panel import Panel
from parity.errors import RUnavailableError
from parity.models.batch import Failure, Forecasts, Request
from parity.parallel import stop_if_abandoned

RAISED = "raised an error"


def labelled_window(panel: Panel, start: int, stop: int) -> "pd.Series[float]":
    """A copy, so that foreign code can neither alter the data nor reach past its window.

    `attrs["period"]` is the seasonal period, which the labels alone may not tell.
    """
    labels = panel.labels[np.arange(start, stop)]
    if isinstance(labels, pd.DatetimeIndex):
        labels = pd.DatetimeIndex(labels, freq="infer")
    series = panel.series_at(start)
    window = pd.Series(panel.values[start:stop], labels, name=panel.ids[series], copy=True)
    window.attrs["period"] = int(panel.periods[series])
    return window


@contextmanager
def recording_errors(
    failures: dict[int, Failure], rows: Iterable[int], who: str, panel: Panel, stop: int
) -> Iterator[None]:
    """Whatever foreign code raises fails these rows, and the run goes on."""
    stop_if_abandoned()
    try:
        yield
    except RUnavailableError:
        raise
    except Exception as error:
        place = f"{panel.name(panel.series_at(stop - 1))} up to {panel.label(stop - 1)}"
        failure = Failure(RAISED, f"{who} failed on {place}: {type(error).__name__}: {error}")
        failures.update(dict.fromkeys(rows, failure))


def origin_by_origin(
    who: str,
    panel: Panel,
    request: Request,
    forecaster: Callable[[int, "pd.Series[float]"], Forecasts],
) -> Forecasts:
    """Gather `forecaster(fit, known values)`, which gives one origin's steps from 1 to the last."""
    mean, lower, upper = request.blanks()
    failures: dict[int, Failure] = {}
    wanted = request.steps - 1
    for origin, (start, stop) in enumerate(zip(request.start, request.stop, strict=True)):
        with recording_errors(failures, [origin], who, panel, stop):
            path = forecaster(request.fit[origin], labelled_window(panel, start, stop))
            mean[origin] = path.mean[wanted]
            if path.lower is not None and path.upper is not None:
                lower[origin], upper[origin] = path.lower[wanted], path.upper[wanted]
    if not len(request.levels):
        return Forecasts(mean, failures=failures)
    return Forecasts(mean, lower, upper, failures)
