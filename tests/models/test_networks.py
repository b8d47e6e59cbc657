import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity import rcompat
from parity.models.networks import training

Y = pt.datasets.treasury_spread().to_numpy()[:90] + 2
MODELS = [
    pt.DirectNNet(3, 2, 3, repeats=2, seed=4),
    pt.DirectNNet(2, 0, 2, multi_output=True, skip=True),
    pt.NNetAR(repeats=3, seed=4),
    pt.NNetAR(2, size=0, skip=True, repeats=2, lambda_=0.5, scale_inputs=False),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def forecasts(y, model, **options):
    return pt.backtest(y, model, **{"h": 2, "folds": 6} | options).forecasts["forecast"].to_numpy()


def with_gaps(*places):
    y = Y.copy()
    y[list(places)] = np.nan
    return y


def test_a_direct_backtest_is_the_script_that_defines_it():
    def inputs(origins):
        recent = Y[np.subtract.outer(origins, np.arange(3))]
        return np.hstack([recent, recent[:, :2] - recent[:, 1:]])

    rng, expected = rcompat.RandomState(8), []
    for origin in (84, 85, 86):
        targets = np.arange(origin, origin - 50, -1)
        x = inputs(targets - 3)
        center, spread = rcompat.scale(x).center, [rcompat.sd(column) for column in x.T]
        fit = rcompat.nnet((x - center) / spread, Y[targets], size=4, linout=True, rng=rng)
        expected.append(fit.predict((inputs([origin]) - center) / spread).item())
    model = pt.DirectNNet(lags=3, diffs=2, size=4, seed=8)
    assert forecasts(Y, model, h=[3], window=50, folds=3).tolist() == expected


def test_a_direct_step_does_not_depend_on_the_others_asked_for():
    fit = MODELS[0].fit(Y)
    assert fit.forecast([3])["mean"].item() == MODELS[0].fit(Y).forecast(4)["mean"].iloc[2]
    assert fit.sigma2 > 0
    assert all(name.startswith("step3.") for name in fit.params.index)


@each_model
def test_results_depend_neither_on_workers_nor_on_batches(model, monkeypatch):
    alone = forecasts(Y, model, n_jobs=1)
    monkeypatch.setattr(training, "TASK_SECONDS", 1e-5)
    monkeypatch.setattr(training, "_BYTES_AT_ONCE", 5000)
    assert_array_equal(forecasts(Y, model, n_jobs=2), alone)
    panel = pd.DataFrame(
        {"unique_id": np.repeat(["a", "b"], 90), "ds": [*range(90)] * 2, "y": [*Y[::-1], *Y]}
    )
    assert_array_equal(forecasts(panel, model, n_jobs=2)[len(alone) :], alone)


@each_model
def test_no_value_after_an_origin_reaches_its_forecast(model):
    changed = np.concatenate([Y[:85], Y[85:] * 3])
    before, after = (forecasts(y, model, h=1, first_origin=80, folds=None) for y in (Y, changed))
    assert_array_equal(before[:5], after[:5])
    assert (before[5:] != after[5:]).all()


@each_model
def test_loading_applying_and_pickling_keep_the_forecasts(model):
    fit = model.fit(Y[:80], period=4)
    expected = fit.apply(Y).forecast(3)
    assert not expected.equals(fit.forecast(3))
    assert model.load(fit.params, Y, period=4).forecast(3).equals(expected)
    assert pickle.loads(pickle.dumps(fit)).apply(Y).forecast(3).equals(expected)
    frozen = forecasts(Y, model, h=3, first_origin=79, folds=None, refit=False, period=4)
    assert_array_equal(frozen[15:18], fit.apply(Y[:85]).forecast(3)["mean"])


@each_model
def test_an_ensemble_holds_all_that_a_forward_pass_needs(model):
    xreg = np.random.default_rng(0).normal(size=(91, 2)) if model.takes_xreg else None
    past, future = (None, None) if xreg is None else (xreg[:90], xreg[90:])
    fit = model.fit(Y, period=4, xreg=past)
    expected = fit.forecast(1, xreg=future)["mean"].item()
    (ensemble,) = model.ensembles(fit.params.to_dict())
    y = Y if ensemble.lambda_ is None else 2 * (np.sqrt(Y) - 1)
    sources = {"level": y[::-1], "difference": np.diff(y)[::-1], "regressor": np.ravel(future)}
    x = ([sources[kind][at] for kind, at in ensemble.inputs] - ensemble.centers) / ensemble.scales
    outputs = []
    for hidden, output in zip(ensemble.hidden_weights, ensemble.output_weights, strict=True):
        z = hidden @ [1, *x]
        units = np.where(abs(z) > 15, z > 0, 1 / (1 + np.exp(-z.clip(-15, 15))))
        outputs.append(output[0] @ [1, *units, *(x if ensemble.architecture.skip else [])])
    value = np.mean(outputs) * ensemble.target_scale + ensemble.target_center
    assert_allclose(value if ensemble.lambda_ is None else (value / 2 + 1) ** 2, expected)


def test_the_same_results_with_the_jit_off():
    code = (
        "import parity as pt; y = pt.datasets.treasury_spread().to_numpy()[:40]; "
        "models = pt.DirectNNet(3, 2, 3, 40, 0.01), pt.NNetAR(2, repeats=2, maxit=40, rang=20); "
        "print([model.fit(y).forecast(2)['mean'].tolist() for model in models])"
    )
    on, off = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": switch}
        )
        for switch in "01"
    )
    assert on == off


def test_intervals_come_on_request_and_repeat():
    fit = MODELS[2].fit(Y)
    table = fit.forecast(4, level=[80, 95])
    assert list(fit.forecast(4).columns) == ["mean"]
    assert table.equals(fit.forecast(4, level=[80, 95]))
    assert (np.diff(table[["lo95", "lo80", "mean", "hi80", "hi95"]]) > 0).all()


def test_summaries():
    text = repr(pt.NNetAR(2, size=3, decay=0.1).fit(Y, period=12))
    assert text.startswith(
        "NNAR(2,1,3)[12]\n\nAverage of 20 networks, each of which is\n"
        "a 3-3-1 network with 16 weights\noptions were - linear output units  decay=0.1\n\nsigma^2"
    )
    assert "At step 1: a 12-7-1 network with 99 weights" in repr(pt.DirectNNet().fit(Y))


@pytest.mark.parametrize(
    ("options", "y", "period", "method", "warning"),
    [
        ({"p": 4, "lambda_": 0}, np.full(30, 2.0), 4, "NNAR(1,1)", "constant"),
        ({"p": 2}, Y[:13], 12, "NNAR(2,2)", "too short for seasonal lags"),
        ({"p": 9}, Y[:5], 1, "NNAR(4,2)", "p is 4"),
        ({"p": 1, "P": 2}, Y, 1, "NNAR(1,1)", "no period"),
        ({"p": 1}, with_gaps(7), 1, "NNAR(1,1)", "left out"),
    ],
)
def test_nnetar_names_and_warns_of_rs_fallbacks(options, y, period, method, warning):
    with pytest.warns(pt.ParityWarning, match=warning):
        assert pt.NNetAR(repeats=1, **options).fit(y, period=period).method == method


def test_a_direct_network_leaves_out_rows_with_gaps_and_says_so():
    with pytest.warns(pt.ParityWarning, match="left out"):
        assert np.isfinite(pt.DirectNNet().fit(with_gaps(30)).forecast(2)["mean"]).all()


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.DirectNNet(0, 0), "no input"),
        (lambda: pt.DirectNNet(size=100), "1,401 weights"),
        (lambda: pt.DirectNNet(max_nwts=10_001), "past the limit"),
        (lambda: pt.DirectNNet(repeats=1001), "past the limit"),
        (lambda: pt.DirectNNet().fit(Y[:8]), "needs 9 observations"),
        (lambda: pt.DirectNNet().fit(Y).forecast(100_000), "For step 100000"),
        (lambda: pt.DirectNNet().fit(np.ones(30)), "levels .* are constant"),
        (lambda: pt.DirectNNet().fit(np.arange(30)), "diffs=0"),
        (lambda: pt.DirectNNet().fit(with_gaps(87)).forecast(1), "last 7 values"),
        (lambda: pt.DirectNNet().fit(Y * 1e200).forecast(1), "overflows"),
        (lambda: pt.NNetAR(subset=[1]), "no option 'subset'"),
        (lambda: pt.NNetAR(lambda_="log"), "lambda_"),
        (lambda: pt.NNetAR().fit([1, 2]), "needs 3 observations"),
        (lambda: pt.NNetAR(0, 0).fit(Y, period=4), "no lags"),
        (lambda: pt.NNetAR(60).fit(Y), "raise max_nwts"),
        (lambda: pt.NNetAR(lambda_=0).fit([0, *Y]), "cannot take the value 0"),
        (lambda: pt.NNetAR(1).fit(Y * 1e200), "cannot scale"),
        (lambda: pt.NNetAR(1, scale_inputs=False).fit(Y * 1e200), "overflows"),
        (lambda: pt.NNetAR(2).fit(with_gaps(*range(0, 90, 2))), "no whole row"),
        (lambda: pt.NNetAR(2).fit(with_gaps(88)).forecast(2), r"lags \[1, 2\] is missing"),
        (lambda: pt.NNetAR(5).fit(Y).apply(Y[:5]).forecast(1), "needs 6 observations"),
        (lambda: pt.NNetAR(1).fit(Y).forecast(60_000, level=80), "past the limit"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pt.InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        (MODELS[0], {"step1.net2.h1->o": None}, "lack 'step1.net2.h1->o'"),
        (MODELS[0], {"step1.i9.center": 1.0}, "no place"),
        (MODELS[0], {"alpha": 1.0}, "must start with its step"),
        (MODELS[0], {"step1.i2.scale": 0.0}, "above 0"),
        (MODELS[0], {}, r"steps \[1\], and not step 2"),
        (MODELS[3], {"net1.b->o": np.nan}, "finite"),
        (MODELS[3], {"p": 1}, "xreg has 0 columns"),
        (MODELS[3], {"p": 1, "P": 1, "m": 12}, "period=12"),
    ],
)
def test_parameters_that_do_not_fit_together_are_refused(model, change, message):
    params = {**model.fit(Y).params, **change}
    with pytest.raises(pt.InputError, match=message):
        model.load({name: it for name, it in params.items() if it is not None}, Y).forecast(2)
