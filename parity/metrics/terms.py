"""The columns that every scored row has, and the terms that several metrics share."""

from parity.metrics.expression import Column, Expression, Setting, Term, maximum, sign

actual = Column("actual")
forecast = Column("forecast")
origin_value = Column("origin_value")  # the last value observed at or before the origin
benchmark = Column("benchmark")  # the benchmark's forecast: by default the naive one
scale = Column("scale")  # the fold's mean absolute change at the seasonal lag
squared_scale = Column("squared_scale")  # its mean squared change

error = (actual - forecast).named("Error")
absolute_error = abs(error).named("Absolute error")
squared_error = (error**2).named("Squared error")
relative_error = (error / actual).named("Error / actual")
absolute_relative_error = abs(relative_error).named("Absolute error / actual")
benchmark_error = (actual - benchmark).named("Benchmark error")

# Spreadsheets snap a tiny difference to 0, each in its own way. Under this rule they all agree.
TIE_TOLERANCE = 1e-12


def lower(level: float) -> Column:
    return Column(f"lo{level:g}")


def upper(level: float) -> Column:
    return Column(f"hi{level:g}")


def movement(new: Expression, old: Expression, tie_tolerance: float) -> Expression:
    """1 for up, -1 for down, and 0 for a change no larger than rounding."""
    rounding = Setting("Tie tolerance", tie_tolerance) * maximum(abs(new), abs(old))
    return sign(new - old) * (abs(new - old) > rounding)


def forecast_direction(tie_tolerance: float = TIE_TOLERANCE) -> Term:
    return movement(forecast, origin_value, tie_tolerance).named("Forecast direction")


def actual_direction(tie_tolerance: float = TIE_TOLERANCE) -> Term:
    return movement(actual, origin_value, tie_tolerance).named("Actual direction")
