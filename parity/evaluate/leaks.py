"""Finding look-ahead: change the data after an origin, and see whether the forecast moves."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.arrays import FloatArray
from parity.data.options import whole_number
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.errors import InputError, RUnavailableError
from parity.evaluate.leak_report import LeakReport, OriginResult
from parity.evaluate.leak_trials import Move, Numbers, Trials
from parity.parallel import report

DEFAULT_ORIGINS = 5
_FIRST_SHARE, _LAST_SHARE = 0.5, 0.9  # of the series, known at the first and at the last origin
_CONFIRMING_ROUNDS = 3
_ROUNDING = 1e-12
_FATAL = (RUnavailableError, TimeoutError)  # these say nothing about the forecaster's logic


def find_leaks(
    forecaster: Callable[[Any, int], Any],
    y: Any,
    *,
    origins: int | Iterable[Any] | None = None,
    n: int | Iterable[int] | None = None,
    seed: int = 1,
) -> LeakReport:
    """Test `forecaster(y, n)`, which gets all of `y` and may use only its first `n` values.

    `origins` is how many to try in the second half of the series (five by default), or their
    labels; `n` gives them as counts instead. A move of a single bit counts. `seed` fixes the
    changed values, and the global streams of `random` and `numpy.random` before each call.
    """
    if not callable(forecaster):
        raise InputError(f"find_leaks tests a function f(y, n), not {forecaster!r}.")
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    panel = as_panel(y, gaps="ignore")  # n counts rows, whatever their dates
    if len(panel) != 1:
        raise InputError(f"find_leaks takes one series, not {len(panel)}. Pass one of them.")
    asked = _asked_counts(panel, origins, n)
    counts = asked or _spread_counts(len(panel.values), origins)
    trials = Trials(forecaster, _dressing(y, panel), seed)
    futures = _other_values(panel.values, seed)

    results, errors = [], []
    for done, count in enumerate(counts, start=1):
        unjudged = OriginResult(
            panel.labels[count - 1], count, len(panel.values) - count, "not checked"
        )
        try:
            usual = [trials.run(panel.values, count)]
        except _FATAL:
            raise
        except Exception as error:
            # An origin of our own choosing may simply be too early or too late for it.
            errors.append(error)
            if asked or len(errors) == len(counts):
                raise errors[0] from None
            results.append(replace(unjudged, note=f"it failed on the unchanged data: {error}"))
        else:
            results.append(_Search(trials, panel.values, futures, count, usual).judge(unjudged))
        report("Looking for leaks", done, len(counts))

    if not trials.repeatable:
        results = [
            replace(each, verdict="not repeatable") if each.verdict == "no leak" else each
            for each in results
        ]
    name = getattr(forecaster, "__name__", type(forecaster).__name__)
    return LeakReport(name, tuple(results), trials.repeatable)


def _asked_counts(panel: Panel, origins: Any, n: int | Iterable[int] | None) -> list[int]:
    """The values of n that the user named, directly or by their labels; none if they did not."""
    length = len(panel.values)
    if length < 2:
        raise InputError("find_leaks needs at least 2 values: one to know, and one to change.")
    if origins is not None and n is not None:
        raise InputError("Give either origins or n, not both.")
    if isinstance(origins, Iterable):
        labels = [origins] if isinstance(origins, str) else origins
        counts = {length + int(panel.steps_to(label)[0]) for label in labels}
    elif n is not None:
        counts = {whole_number("n", each) for each in (n if isinstance(n, Iterable) else [n])}
    else:
        return []
    if not counts or not 0 < min(counts) <= max(counts) < length:
        raise InputError(
            f"An origin needs a later value to change. For n, give 1 to {length - 1}; "
            f"for origins, {panel.label(0)} to {panel.label(length - 2)}."
        )
    return sorted(counts)


def _spread_counts(length: int, origins: Any) -> list[int]:
    wanted = whole_number("origins", DEFAULT_ORIGINS if origins is None else origins)
    shares = np.linspace(_FIRST_SHARE, _LAST_SHARE, min(wanted, length))
    return sorted({int(share * length) for share in shares})


def _dressing(y: Any, panel: Panel) -> Callable[[FloatArray], Any]:
    """What gives the forecaster a fresh copy of some values, in the form that `y` has."""
    if isinstance(y, pd.Series) and not y.index.is_monotonic_increasing:
        y = pd.Series(panel.values, panel.labels, name=y.name)
    dtype = np.int64 if np.asarray(y).dtype.kind in "iu" else np.float64
    if isinstance(y, list | tuple):
        return lambda values: values.astype(dtype).tolist()
    if isinstance(y, np.ndarray):
        return lambda values: values.astype(dtype).reshape(y.shape)
    like = y if isinstance(y, pd.Series) else pd.Series(index=panel.labels, name=panel.ids[0])

    def as_series(values: FloatArray) -> "pd.Series[Any]":
        series = pd.Series(values.astype(dtype), like.index, name=like.name)
        series.attrs = like.attrs
        return series

    return as_series


def _other_values(values: FloatArray, seed: int) -> dict[str, FloatArray]:
    """Stand-ins for the series, in whole numbers if it has counts.

    Values past either extreme move any minimum, maximum or quantile, and they are in opposite
    orders. Values inside the range get through a filter for outliers. Data that is never negative
    stays so in all but the last, which catches a model chosen by `all(y > 0)`.
    """
    known = values[~np.isnan(values)]
    low, high = known.min(), known.max()
    spread = (high - low) or abs(high) or 1.0
    far, anywhere = np.random.default_rng(seed).random((2, len(values)))
    stand_ins = {
        "higher": high + spread * (1 + far),
        "lower": low / (2 + far) if low >= 0 else low - spread * (1 + far),
        "ordinary": low + (high - low) * anywhere,
    }
    if low >= 0:
        stand_ins["negative"] = -1 - spread * far
    if (known % 1 == 0).all():
        return {name: np.ceil(each) for name, each in stand_ins.items()}
    return stand_ins


class _Search:
    """The search at one origin. `usual` holds the forecasts from the unchanged data."""

    def __init__(
        self,
        trials: Trials,
        values: FloatArray,
        futures: dict[str, FloatArray],
        n: int,
        usual: list[Numbers],
    ) -> None:
        self._trials = trials
        self._values = values
        self._futures = futures
        self._n = n
        self._usual = usual
        self._refusals: dict[str, Exception] = {}

    def judge(self, row: OriginResult) -> OriginResult:
        if all(np.isnan(part).all() for part in self._usual[0].values()):
            return replace(row, note="its result holds no number.")
        self._trials.run_again(self._values, self._n, self._usual)
        if move := self._move_from(1, _CONFIRMING_ROUNDS):
            reach = self._farthest_step(row.later)
            return replace(row, verdict="leak", lookahead=reach, change=move.size, note=_on(move))
        note = " ".join(f"it refused {name} values: {why}" for name, why in self._refusals.items())
        refused_all = len(self._refusals) == len(self._futures)
        return replace(row, verdict="not checked" if refused_all else "no leak", note=note)

    def _move_from(self, step: int, rounds: int = 1) -> Move | None:
        """Whether the forecast moves when the values from `step` past the origin on change."""
        first = self._n + step - 1
        for name, future in self._futures.items():
            changed = np.concatenate([self._values[:first], future[first:]])
            try:
                if move := self._trials.move(self._values, changed, self._n, self._usual, rounds):
                    return move
            except _FATAL:
                raise
            except Exception as error:
                self._refusals[name] = error
        return None

    def _farthest_step(self, later: int) -> int:
        if later == 1 or self._move_from(later):
            return later
        # Most leaks are short, so the step doubles from the origin before it bisects.
        moves, still = 1, later
        while still - moves > 1:
            step = min(2 * moves, (moves + still) // 2)
            moves, still = (step, still) if self._move_from(step) else (moves, step)
        return moves


def _on(move: Move) -> str:
    if not np.isfinite(move.size):
        return "the result changed its shape, or which of its values are finite."
    if move.size <= _ROUNDING * move.magnitude:
        return "only last digits moved: later values enter the arithmetic, and nearly cancel."
    return f"the largest move is in result{move.path}." if move.path else ""
