"""SPECs are read as R would read them, and never evaluated."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parity as pt
from parity.cli.specs import COSTS, MODELS, costs_from, models_from


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        ("naive", pt.Naive()),
        (" snaive ( ) ", pt.SeasonalNaive()),
        ("seasonal_naive", pt.SeasonalNaive()),
        ("meanf", pt.Mean()),
        ("rwf(drift=T)", pt.Drift()),
        ("rwf(drift=FALSE, lambda=0)", pt.Naive(lambda_=0)),
        ("tslm(y ~ trend)", pt.LinearTrend()),
        ("ets(AAN, damped=TRUE)", pt.ETS("AAN", damped=True)),
        ("forecast::ets(model='MAM', opt.crit=\"mse\",)", pt.ETS("MAM", opt_crit="mse")),
        ("ETS(damped=NULL, alpha=.5, lambda=auto)", pt.ETS(damped=None, alpha=0.5, lambda_="auto")),
        ("Arima(c(1,1,1), include.drift=TRUE)", pt.ARIMA((1, 1, 1), include_drift=True)),
        ("arima(0,1,1)", pt.ARIMA((0, 1, 1))),
        ("arima(0:2, seasonal=list(order=c(0,1L,1)))", pt.ARIMA((0, 1, 2), seasonal=(0, 1, 1))),
        ("arima([1,0,0], fixed=c(NA,-1e-2))", pt.ARIMA((1, 0, 0), fixed=(None, -0.01))),
        ("arima((1,0,0), method=CSS-ML)", pt.ARIMA((1, 0, 0), method="CSS-ML")),
        ("auto.arima(max.P=1, max.p=2, D=0)", pt.AutoARIMA(max_P=1, max_p=2, D=0)),
        ("hw(seasonal=multiplicative)", pt.HoltWinters(seasonal="multiplicative")),
        ("nnet(size=3, seed=130)", pt.DirectNNet(size=3, seed=130)),
    ],
)
def test_models(spec, model):
    (found,) = models_from([spec]).values()
    assert type(found) is type(model)
    assert found.given_options() == model.given_options()


def test_every_name_builds_its_family():
    for name, family in MODELS.items():
        assert type(models_from([name])[name]).__name__ == family


def test_names():
    specs = ["naive", "ets(ANN)", "ets(AAN)", "mine = ets", "'a b'=drift"]
    assert list(models_from(specs)) == ["naive", "ets(ANN)", "ets(AAN)", "mine", "a b"]
    with pytest.raises(pt.InputError, match="Two models"):
        models_from(["naive", "naive"])


def test_costs():
    trading, asymmetric, flat, by_row = costs_from(
        [
            "dear=trading(threshold=0.05, cost=0.01)",
            "AsymmetricCost(1, 3)",
            "payoff(1:9)",
            "payoff(1:3, 4:6, c(7,8,9))",
        ]
    )
    assert trading == pt.Trading(threshold=0.05, cost=0.01, name="dear")
    assert asymmetric == pt.AsymmetricCost(over=1, under=3)
    assert [list(row) for row in flat.table] == [list(row) for row in by_row.table]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "expected a name"),
        ("etz", "Did you mean ets"),
        ("ets(AAN", 'expected "," or'),
        ("ets(AAN) + 1", "expected the end"),
        ("ets(dampen=TRUE)", "dampen.*options are: model, damped"),
        ("ets(alpha=1/2)", 'found "/"'),
        ("ets(ic=aic, ic=bic)", "twice"),
        ("ets(AAN, model=ANN)", "multiple values"),
        ("naive(1)", "too many"),
        ("rwf(drift=yes)", "TRUE or FALSE"),
        ("arima(1:1e9)", "range"),
        ("arima(seasonal=list(order=c(0,1,1), period=4))", "--period"),
        ("ets(" + "c(" * 500, "fewer brackets"),
        ("__import__('os').getcwd()", "Cannot read"),
        ("ets(open('x', 'w'))", "Cannot read"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(pt.InputError, match=message):
        models_from([spec])


VALUES = st.sampled_from(["1", "-1", "0.5", "1e999", "T", "NA", "AAN", "c()", "1:3", "list(a=1)"])
KEYS = st.sampled_from(["", "", "", "seed=", "lambda=", "seasonal=", "size=", "candidates="])


@settings(max_examples=300)
@given(st.sampled_from([*MODELS, *COSTS]), st.lists(st.tuples(KEYS, VALUES), max_size=3))
def test_any_call_gives_a_model_or_our_error(name, arguments):
    spec = f"{name}({', '.join(map(''.join, arguments))})"
    with suppress(pt.InputError):
        assert len((costs_from if name in COSTS else models_from)([spec])) == 1
