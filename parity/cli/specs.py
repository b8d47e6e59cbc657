"""Models and costs from their SPECs, under R's function names or ours."""

import difflib
import inspect
import keyword
import re
from collections.abc import Mapping, Sequence
from typing import Any

import parity as pt
from parity.cli.syntax import Call, parse_call
from parity.errors import InputError

MODELS = {
    "naive": "Naive",
    "snaive": "SeasonalNaive",
    "meanf": "Mean",
    "rwf": "Naive",
    "drift": "Drift",
    "tslm": "LinearTrend",
    "ets": "ETS",
    "ses": "SES",
    "holt": "Holt",
    "hw": "HoltWinters",
    "arima": "ARIMA",
    "auto.arima": "AutoARIMA",
    "thetaf": "Theta",
    "stlf": "STLForecast",
    "nnetar": "NNetAR",
    "nnet": "DirectNNet",
    "select": "Select",
}
COSTS = {"trading": "Trading", "asymmetric": "AsymmetricCost", "payoff": "Payoff"}
_TREND_FORMULA = re.compile(r"(?<=tslm\()\s*\w+\s*~\s*trend\s*(,|(?=\)))")


def models_from(specs: Sequence[str], with_xreg: bool = False) -> dict[str, Any]:
    """Each model under its label, or its function's name or, if that is shared, its whole SPEC."""
    from parity.evaluate.engine import named_models

    calls = [parse_call(_TREND_FORMULA.sub("", spec)) for spec in specs]
    names = [call.label or call.name for call in calls]
    models: dict[str, Any] = {}
    for spec, call, name in zip(specs, calls, names, strict=True):
        name = name if call.label or names.count(name) == 1 else spec.strip()
        if name in models:
            raise InputError(
                f'Two models are called "{name}". Label one, as in "other={call.name}".'
            )
        models[name] = _model(call)
    return named_models(models, with_xreg)


def costs_from(specs: Sequence[str]) -> list[Any]:
    return [_cost(parse_call(spec)) for spec in specs]


def score_from(spec: str) -> Any:
    """A cost if the SPEC calls one, and otherwise the name of a metric."""
    is_cost = "(" in spec or _simple(spec) in map(_simple, COSTS)
    return _cost(parse_call(spec)) if is_cost else spec


def _model(call: Call) -> Any:
    family, named, positional = _family(call.name, MODELS, "model"), call.named, call.positional
    if _simple(call.name) == "rwf":
        drift = named.pop("drift", False)
        if not isinstance(drift, bool):
            raise InputError(f"drift must be TRUE or FALSE, not {drift!r}.")
        family = "Drift" if drift else family
    if family == "ARIMA" and len(positional) == 3 and all(type(n) is int for n in positional):
        positional = [tuple(positional)]
    if family == "ARIMA" and isinstance(seasonal := named.get("seasonal"), dict):
        if list(seasonal) != ["order"]:
            raise InputError("Write seasonal=c(P,D,Q), and give the period with --period.")
        named["seasonal"] = seasonal["order"]
    if family == "Select" and isinstance(candidates := named.get("candidates"), tuple):
        named["candidates"] = models_from([str(candidate) for candidate in candidates])
    return _built(family, call.name, positional, named)


def _cost(call: Call) -> Any:
    family, positional = _family(call.name, COSTS, "cost"), call.positional
    if family == "Payoff" and positional:
        rows = positional[0] if len(positional) == 1 else positional
        if isinstance(rows, Sequence) and len(rows) == 9:
            rows = [rows[:3], rows[3:6], rows[6:]]
        positional = [rows]
    named = call.named | ({"name": call.label} if call.label else {})
    return _built(family, call.name, positional, named)


def _family(name: str, known: Mapping[str, str], what: str) -> str:
    families = {
        _simple(key): family for r_name, family in known.items() for key in (r_name, family)
    }
    if _simple(name) not in families:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f'Unknown {what} "{name}".{hint} The {what}s are: {", ".join(known)}.')
    return families[_simple(name)]


def _simple(name: str) -> str:
    return re.sub(r"[._-]", "", name).lower()


def _built(family: str, name: str, positional: Sequence[Any], named: Mapping[str, Any]) -> Any:
    build = getattr(pt, family)
    named = {key + "_" * keyword.iskeyword(key): value for key, value in named.items()}
    signature = inspect.Signature() if build.__init__ is object.__init__ else _signature(build)
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        options = ", ".join(key.rstrip("_").replace("_", ".") for key in signature.parameters)
        raise InputError(f"{name}: {error}. Its options are: {options or 'none'}.") from None
    return build(*positional, **named)


def _signature(build: Any) -> inspect.Signature:
    """That of `__init__`, without `self`: a model's `__new__` takes anything."""
    return inspect.Signature(list(inspect.signature(build.__init__).parameters.values())[1:])
