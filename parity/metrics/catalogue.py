"""The built-in metrics.

Hyndman and Koehler (2006) for the scaled and relative errors, Theil (1966) for U, Campbell and
Thompson (2008) for the out-of-sample R squared, and Winkler (1972) for the interval score.
"""

from collections.abc import Iterable
from functools import cache

from parity.metrics.expression import (
    Expression,
    Previous,
    count,
    largest,
    maximum,
    mean,
    minimum,
    sqrt,
    total,
)
from parity.metrics.metric import Caveat, Metric
from parity.metrics.terms import (
    TIE_TOLERANCE,
    absolute_error,
    absolute_relative_error,
    actual,
    actual_direction,
    benchmark_error,
    error,
    forecast,
    forecast_direction,
    lower,
    movement,
    origin_value,
    relative_error,
    scale,
    squared_error,
    squared_scale,
    upper,
)

DEFAULT = ("ME", "RMSE", "MAE", "MPE", "MAPE", "MASE", "RelMAE", "direction")

rows_scored = count(error)


def on_every_row(term: Expression, reason: str) -> Caveat:
    """A score is never quietly taken over fewer rows than the others."""
    return Caveat(rows_scored - count(term), f"undefined: {reason}")


def _missed_where_zero(divisor: Expression, name: str) -> Expression:
    """As in R, 0/0 is dropped from a mean, and anything else over 0 makes it infinite."""
    return total((divisor.equals(0) * (absolute_error > 0)).named(name))


def _never_varies(term: Expression, name: str) -> Caveat:
    """By the range, since rounding in the mean leaves a constant with a tiny variance."""
    least = -largest((-term).named(f"Negated {name}"))
    return Caveat(largest(term).equals(least), f"undefined: the {name}s never vary")


NOTHING_SCORED = Caveat(rows_scored.equals(0), "undefined: no row has an actual and a forecast")
NEEDS_ORIGIN = on_every_row(origin_value, "needs the history, for the value at each origin")
_NEEDS_BENCHMARK = on_every_row(benchmark_error, "needs the history, for the benchmark's forecast")
_zero_actuals = _missed_where_zero(actual, "Missed a zero actual")
_ALL_ZERO = Caveat(count(relative_error).equals(0), "undefined: every actual is 0")


def _point_metrics() -> list[Metric]:
    symmetric = (200 * absolute_error / (abs(actual) + abs(forecast))).named("Symmetric % error")
    deviation = ((actual - mean(actual)) ** 2).named("Squared deviation of actual")
    return [
        Metric("ME", mean(error), "zero", "The average error. Above 0, forecasts were too low."),
        Metric("RMSE", sqrt(mean(squared_error)), "lower", "The root of the mean squared error."),
        Metric("MAE", mean(absolute_error), "lower", "The average size of an error."),
        Metric(
            "MPE",
            100 * mean(relative_error),
            "zero",
            "The average error, in percent of the actual.",
            (Caveat(_zero_actuals, "infinite: an actual is 0"), _ALL_ZERO),
        ),
        Metric(
            "MAPE",
            100 * mean(absolute_relative_error),
            "lower",
            "The average size of an error, in percent of the actual.",
            (Caveat(_zero_actuals, "infinite: an actual is 0"), _ALL_ZERO),
        ),
        Metric(
            "sMAPE",
            mean(symmetric),
            "lower",
            "The average size of an error, in percent of the mean size of actual and forecast.",
            (Caveat(count(symmetric).equals(0), "undefined: every actual and forecast is 0"),),
        ),
        Metric(
            "MAE_over_sd",
            mean(absolute_error) / sqrt(mean(deviation)),
            "lower",
            "MAE over the standard deviation of the actuals (divisor n).",
            (_never_varies(actual, "actual"),),
        ),
    ]


def _scaled_metrics() -> list[Metric]:
    def caveats(divisor: Expression, term: Expression) -> tuple[Caveat, ...]:
        return (
            on_every_row(
                divisor, "needs a history longer than the seasonal period before each origin"
            ),
            Caveat(
                _missed_where_zero(scale, "Missed with a zero scale"),
                "infinite: a training window never changes at the seasonal lag",
            ),
            Caveat(count(term).equals(0), "undefined: no change in training and no error"),
        )

    scaled = (absolute_error / scale).named("Scaled error")
    squared = (squared_error / squared_scale).named("Scaled squared error")
    benchmark_size = abs(benchmark_error).named("Benchmark absolute error")
    benchmark_square = (benchmark_error**2).named("Benchmark squared error")
    perfect = "undefined: the benchmark made no error"
    return [
        Metric(
            "MASE",
            mean(scaled),
            "lower",
            "The average size of an error, each over the average change at the seasonal lag in "
            "its own training window. Below 1 does not mean that the naive forecast was beaten.",
            caveats(scale, scaled),
        ),
        Metric(
            "RMSSE",
            sqrt(mean(squared)),
            "lower",
            "Like MASE, with squared errors and squared changes, and a root at the end.",
            caveats(squared_scale, squared),
        ),
        Metric(
            "RelMAE",
            mean(absolute_error) / mean(benchmark_size),
            "lower",
            "MAE over the benchmark's MAE on the same targets. Below 1 beats the benchmark.",
            (_NEEDS_BENCHMARK, Caveat(total(benchmark_size).equals(0), perfect)),
        ),
        Metric(
            "R2_oos",
            1 - total(squared_error) / total(benchmark_square),
            "higher",
            "The share of the benchmark's squared error that was avoided. Above 0 beats it.",
            (_NEEDS_BENCHMARK, Caveat(total(benchmark_square).equals(0), perfect)),
        ),
    ]


def _path_metrics(tie_tolerance: float) -> list[Metric]:
    """Those that compare a row with the row before it."""
    last_actual = Previous(actual).named("Previous actual")
    last_forecast = Previous(forecast).named("Previous forecast")
    centred = (error - mean(error)).named("Centred error")
    spread = (centred**2).named("Squared centred error")
    product = (centred * Previous(centred)).named("Lagged product")
    # R divides by one more than the number of pairs, and clips what missing values push past 1.
    correlation = total(product) / (count(product) + 1) / mean(spread)
    growth = (actual / last_actual - 1).named("Actual growth")
    growth_miss = ((forecast / last_actual - 1 - growth) ** 2).named("Squared growth error")
    growth_size = (growth**2).named("Squared growth")
    turns = movement(forecast, last_forecast, tie_tolerance).equals(
        movement(actual, last_actual, tie_tolerance)
    )
    no_pairs = Caveat(count(product).equals(0), "undefined: needs two successive rows")
    return [
        Metric(
            "ACF1",
            maximum(-1, minimum(1, correlation)),
            "zero",
            "The correlation of each error with the one before.",
            (no_pairs, _never_varies(error, "error")),
        ),
        Metric(
            "Theil_U",
            sqrt(total(growth_miss) / total(growth_size)),
            "lower",
            "Errors in growth rates, against those of repeating the previous actual.",
            (
                no_pairs,
                Caveat(
                    total((last_actual.equals(0) * (abs(actual) > 0)).named("Growth from zero")),
                    "undefined: an actual is 0",
                ),
                Caveat(total(growth_size).equals(0), "undefined: the actuals never vary"),
            ),
        ),
        Metric(
            "path_direction",
            mean(turns.named("Path direction hit")),
            "higher",
            "How often successive forecasts moved the same way as successive actuals.",
            (no_pairs,),
        ),
    ]


def _direction(tie_tolerance: float) -> Metric:
    hit = forecast_direction(tie_tolerance).equals(actual_direction(tie_tolerance))
    return Metric(
        "direction",
        mean(hit.named("Direction hit")),
        "higher",
        "How often forecast and actual lay on the same side of the value at the origin.",
        (NEEDS_ORIGIN,),
    )


def _interval_metrics(level: float) -> list[Metric]:
    low, high = lower(level), upper(level)
    outside = maximum(low - actual, 0) + maximum(actual - high, 0)
    covered = outside.equals(0).named(f"Inside {level:g}% interval")
    winkler = (high - low + 200 / (100 - level) * outside).named(f"Winkler {level:g}%")
    needs_bounds = (on_every_row(covered, "the model gave no interval on some rows"),)
    return [
        Metric(
            f"coverage{level:g}",
            mean(covered),
            "higher",
            f"The share of actuals inside the {level:g}% interval.",
            needs_bounds,
        ),
        Metric(
            f"winkler{level:g}",
            mean(winkler),
            "lower",
            f"The {level:g}% interval's width, plus a penalty for each actual outside it.",
            needs_bounds,
        ),
    ]


@cache
def _catalogue(levels: tuple[float, ...], tie_tolerance: float) -> dict[str, Metric]:
    metrics = [
        *_point_metrics(),
        *_scaled_metrics(),
        _direction(tie_tolerance),
        *_path_metrics(tie_tolerance),
        *(metric for level in levels for metric in _interval_metrics(level)),
    ]
    return {metric.name: metric for metric in metrics}


def catalogue(
    levels: Iterable[float] = (), tie_tolerance: float = TIE_TOLERANCE
) -> dict[str, Metric]:
    """Every built-in metric by name, with coverage and the Winkler score at each level."""
    return dict(_catalogue(tuple(map(float, levels)), tie_tolerance))
