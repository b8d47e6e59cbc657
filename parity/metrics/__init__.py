"""Each metric once, as row terms and a reduction. These names are for writing your own."""

from parity.metrics.expression import count, largest, maximum, mean, minimum, sign, sqrt, total
from parity.metrics.metric import Caveat, Metric
from parity.metrics.terms import actual, benchmark, error, forecast, origin_value, scale

__all__ = [
    "Caveat",
    "Metric",
    "actual",
    "benchmark",
    "count",
    "error",
    "forecast",
    "largest",
    "maximum",
    "mean",
    "minimum",
    "origin_value",
    "scale",
    "sign",
    "sqrt",
    "total",
]
