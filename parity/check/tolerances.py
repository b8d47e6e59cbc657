"""How far Python may lie from R. The limits come from how far R lies from itself after a nudge."""

import re

import numpy as np

from parity.arrays import FloatArray
from parity.models.base import Model

CLOSED_FORM = 1e-10  # baselines and metrics
NELDER_MEAD = 1e-8  # ets, and what is built on it
LIKELIHOOD = 1e-6  # ARIMA
EVERY_BIT = 0.0  # a network turns a last bit into another forecast, so nothing less is proof

_BY_FAMILY = {
    "ets": NELDER_MEAD,
    "ses": NELDER_MEAD,
    "holt": NELDER_MEAD,
    "hw": NELDER_MEAD,
    "theta": NELDER_MEAD,
    "stl_forecast": NELDER_MEAD,
    "arima": LIKELIHOOD,
    "auto_arima": LIKELIHOOD,
    "direct_nnet": EVERY_BIT,
    "nnetar": EVERY_BIT,
}
_LEVEL_PARAMETERS = {"l", "mean", "drift", "trend", "intercept", "(Intercept)"}
_ETS_LABEL = re.compile(r"ETS\((?P<error>\w),(?P<trend>\w)d?,(?P<season>\w)\)")


def tolerance_of(model: Model) -> float:
    if model.r_family == "stl_forecast" and getattr(model, "method", None) == "arima":
        return LIKELIHOOD
    return _BY_FAMILY.get(model.r_family or "", CLOSED_FORM)


def typical_size(values: FloatArray) -> float:
    """The mean absolute value, against which anything in the data's units is judged."""
    sizes = np.abs(values[np.isfinite(values)])
    return float(sizes.mean()) if sizes.any() else 1.0


def has_units(quantity: str, method: str) -> bool:
    """Whether a parameter, "residuals" or "sigma" is in the units that the model works in."""
    label = _ETS_LABEL.search(method)
    if quantity == "residuals" and method.startswith("STL"):
        return True  # stlf's are actual minus fitted, whatever its model's errors are
    if quantity in ("residuals", "sigma"):
        part = "error"
    elif quantity == "b":
        part = "trend"
    elif re.fullmatch(r"s\d+", quantity):
        part = "season"
    else:
        return quantity in _LEVEL_PARAMETERS
    return label is None or label[part] != "M"


def score_has_units(name: str) -> bool:
    return name in ("ME", "MAE", "RMSE") or name.startswith("winkler")
