"""ETS without R: published figures, its refusals, and independence from batching."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt

SPREAD = pt.datasets.treasury_spread()
PAYROLLS = pt.datasets.nonfarm_payrolls()[-72:]
WALK = 50 + np.random.default_rng(3).normal(size=60).cumsum()


def in_new_process(code, **environment):
    command = [sys.executable, "-W", "error", "-c", f"import sys, parity as pt; {code}"]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_the_treasury_spread():
    fit = pt.ETS("AAN", damped=True).fit(SPREAD)
    expected = [0.99989996, 0.06717698, 0.80000039, 0.40284992, 0.07821994]
    assert list(fit.params.index) == ["alpha", "beta", "phi", "l", "b"]
    assert_allclose(fit.params, expected, atol=5e-9, rtol=0)
    assert_allclose([fit.aic, fit.aicc, fit.bic], [2124.680946, 2124.833396, 2150.6271], rtol=1e-9)
    assert fit.sigma2**0.5 == pytest.approx(0.28235342, abs=5e-9)
    for line in ("ETS(A,Ad,N)", "beta  = 0.0672", "sigma: 0.2824", "2124.681 2124.833 2150.627"):
        assert line in repr(fit)


def test_seven_values_are_enough_for_the_likelihood():
    fit = pt.ETS().fit([5, 6, 3, 2, 6, 3, 9])
    assert fit.method == "ETS(A,N,N)"
    assert_allclose(fit.params, [0.00010004928, 4.85641357], rtol=1e-7)


def test_the_states_give_the_fitted_values():
    fit = pt.ETS("MAM", damped=True).fit(PAYROLLS)
    before = fit.states[:-1]
    assert list(before.columns) == ["l", "b", *(f"s{age}" for age in range(1, 13))]
    assert_allclose((before.l + fit.params["phi"] * before.b) * before.s12, fit.fitted)
    assert_allclose(before.s12[0], 12 - fit.params.filter(like="s").sum())
    assert_allclose(fit.residuals, fit.response_residuals / fit.fitted)


def test_fixed_weights_come_last_and_are_not_counted_as_estimated():
    fit = pt.ETS("ANN", alpha=0.3).fit(WALK)
    assert fit.params.index.tolist() == ["l", "alpha"]
    assert fit.params["alpha"] == 0.3
    assert fit.aic == pytest.approx(-2 * fit.loglik + 4)


def test_a_missing_value_moves_the_state_on_without_an_error():
    y = WALK.copy()
    y[30] = np.nan
    fit = pt.ETS("AAN", damped=False).fit(y)
    assert np.isnan(fit.residuals[30])
    assert fit.states.l[31] == fit.fitted[30]
    assert fit.states.b[31] == fit.states.b[30]


def test_apply_keeps_the_parameters_and_continues_the_states():
    fit = pt.ETS("AAA").fit(PAYROLLS[:-10])
    longer = fit.apply(PAYROLLS)
    assert longer.params.equals(fit.params)
    assert_array_equal(longer.states[: len(fit.states)], fit.states)
    assert fit.apply(PAYROLLS[:-10]).forecast(5).equals(fit.forecast(5))


@pytest.mark.parametrize(
    "model",
    [pt.ETS("MAM"), pt.ETS("ANA", gamma=0.1), pt.ETS("ZZN", lambda_=0), pt.Holt(initial="simple")],
    ids=repr,
)
def test_a_fit_survives_loading_and_pickling(model):
    fit = model.fit(PAYROLLS)
    for copy in (model.load(fit.params, PAYROLLS), pickle.loads(pickle.dumps(fit))):
        assert copy.method == fit.method
        assert_allclose(copy.forecast(14), fit.forecast(14), rtol=1e-13)
        assert copy.aicc == pytest.approx(fit.aicc)


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        (pt.ETS(), {"alpha": 0.5, "l": 50}, r"could be ETS\(A,N,N\) or ETS\(M,N,N\)"),
        (pt.ETS("ANN"), {"alpha": 0.5, "beta": 0.1, "l": 50, "b": 0}, "are not those of"),
        (pt.ETS("ANN"), {"l": 50}, "has the parameters alpha, l"),
        (pt.ETS("ANN"), {"alpha": 0.5, "l": 50, "x": 1}, "has the parameters alpha, l"),
        (pt.ETS("ANN"), {"alpha": np.nan, "l": 50}, "alpha must be a finite number"),
        (pt.ETS("ANA"), {"alpha": 0.5, "gamma": 0.1, "l": 50, "s0": 1}, "needs a period"),
    ],
)
def test_loading_refuses_parameters_that_do_not_name_one_model(model, params, message):
    with pytest.raises(pt.InputError, match=message):
        model.load(params, WALK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "AAdN"}, "three letters"),
        ({"model": "NNN"}, "three letters"),
        ({"model": "ANM"}, "restrict=False"),
        ({"model": "MNN", "lambda_": 0}, "no multiplicative component"),
        ({"model": "ANN", "damped": True}, "needs a trend"),
        ({"model": "ZMA"}, "forbids them all"),
        ({"damped": "yes"}, "True or False"),
        ({"phi": 0}, "phi must lie above 0"),
        ({"lower": 0.1}, "4 numbers"),
        ({"upper": (0.9, 0.9, 0.9, 0.5)}, "lower limit of phi"),
        ({"nmse": 31}, "limit of 30"),
        ({"opt_crit": "rmse"}, "one of"),
        ({"na_action": "na.interp"}, "no option 'na_action'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.ETS(**options)


def north(values):
    return pd.Series(
        values, pd.period_range("2021-01", periods=len(values), freq="M"), name="north"
    )


@pytest.mark.parametrize(
    ("model", "y", "period", "message"),
    [
        (pt.ETS("MNN"), north([1, 2, 4, -3.0] * 3), 12, r'"north" is -3.0 at 2021-04. Use .*"ANN"'),
        (pt.ETS("ZZM"), north([1, 2, 4, 0.0] * 9), 12, "needs positive data"),
        (pt.ETS("ANA"), WALK, 1, "needs a period"),
        (pt.ETS("ANA"), WALK, 52, "at most 24"),
        (pt.ETS("ANN"), north([1, np.nan, *WALK]), 12, "missing at 2021-02"),
        (pt.ETS("AAN", opt_crit="sigma"), [*WALK, np.nan, 1], 1, "needs every value"),
        (pt.ETS("AAN", alpha=0.1, beta=0.3), WALK, 1, "alpha=0.1, beta=0.3"),
        (pt.ETS("AAA"), WALK[:16], 12, "two periods, 24 values"),
        (pt.Holt(), [4.0], 1, "at least 2 values"),
        (pt.HoltWinters(), WALK[:6], 4, "at least 7 values"),
    ],
)
def test_refusals_name_the_cause(model, y, period, message):
    with pytest.raises(pt.InputError, match=message):
        model.fit(y, period)


@pytest.mark.parametrize(
    ("model", "y", "period", "method", "message"),
    [
        (pt.ETS("AAN", damped=True), WALK[:9], 1, "ETS(A,A,N)", "needs 10 values"),
        (pt.ETS("ANA"), WALK[:12], 12, "ETS(A,N,N)", "season is dropped"),
        (pt.ETS("ANZ"), WALK, 52, "ETS(A,N,N)", "season is ignored"),
        (pt.ETS(), np.full(20, 3.3), 4, "ETS(A,N,N)", "is constant"),
    ],
)
def test_substitutions_are_named(model, y, period, method, message):
    with pytest.warns(pt.ParityWarning, match=message):
        assert model.fit(y, period).method == method


def test_damping_overrides_a_simple_start():
    with pytest.warns(pt.ParityWarning, match='needs initial="optimal"'):
        model = pt.Holt(damped=True, initial="simple")
    assert model.fit(WALK).params.equals(pt.Holt(damped=True).fit(WALK).params)


def test_simulated_intervals_follow_the_seed():
    first, again, other = (pt.ETS("MMN", seed=seed).fit(WALK).forecast(3) for seed in (1, 1, 2))
    assert first.equals(again)
    assert first["mean"].equals(other["mean"])
    assert (first["hi95"] != other["hi95"]).all()


def test_too_many_draws_are_refused():
    with pytest.raises(pt.InputError, match="past the limit"):
        pt.ETS("MMN").fit(WALK).forecast(50_000)


def test_a_window_gets_the_same_bits_alone_and_among_others():
    values = np.concatenate([PAYROLLS, [np.nan], PAYROLLS[:9], [0.0], PAYROLLS[:5]])
    backtest = pt.backtest(values, {"ets": pt.ETS()}, h=[1], first_origin=8, step=7, period=4)
    for origin, forecast in backtest.forecasts[["origin", "forecast"]].itertuples(index=False):
        assert pt.ETS().fit(values[: origin + 1], 4).forecast(1)["mean"].item() == forecast


def test_the_same_results_with_the_jit_off():
    code = (
        "y = pt.datasets.nonfarm_payrolls().to_numpy()[-14:] / 1e5; "
        "models = pt.ETS('AAN', True), pt.ETS('MNM', alpha=2e-4), "
        "pt.ETS('MMN', True, 0.5, 0.1, phi=0.9, opt_crit='amse', npaths=9); "
        "print([model.fit(y, 4).forecast(6).to_numpy().tolist() for model in models])"
    )
    assert in_new_process(code, NUMBA_DISABLE_JIT="1") == in_new_process(code)


def test_an_automatic_fit_loads_no_scientific_libraries():
    pt.ETS().fit(PAYROLLS).forecast(3)
    code = (
        "pt.ETS().fit(pt.datasets.nonfarm_payrolls()[-72:]).forecast(3); "
        "print({'scipy.optimize', 'scipy.stats', 'statsmodels', 'joblib'} & set(sys.modules))"
    )
    assert in_new_process(code) == "set()\n"
