"""ETS and its shorthands against live R."""

from itertools import product
from pathlib import Path

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity.kernels import nelder_mead
from parity.kernels.ets import jenkins_traub, region
from parity.models.ets.settings import Form
from parity.models.ets.weights_search import minimise_in_unit_box

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::parity.ParityWarning")]


def in_r(name, *arguments, **named):
    return pt.RFunction(Path(__file__).with_name("ets.R"), name)(*arguments, **named)


def series(length=44, period=4, drift=0.6, seed=0):
    random = np.random.default_rng([length, period, seed])
    season = np.resize(random.uniform(0.85, 1.15, period), length)
    level = 100 + drift * (np.arange(length) + 2 * random.normal(size=length).cumsum())
    return level * season + random.normal(0, 2, length)


def with_gaps(values, *places):
    return np.where(np.isin(np.arange(len(values)), places), np.nan, values)


def assert_equals_r(fit, h=9):
    pt.check_r(fit, h=h, level=[80, 95]).assert_ok()


Y = series()


@pytest.mark.parametrize(
    ("letters", "damped"),
    [
        ("".join(letters), damped)
        for *letters, damped in product("AM", "NAM", "NAM", (False, True))
        if not (damped and letters[1] == "N")
    ],
)
def test_every_form(letters, damped):
    assert_equals_r(pt.ETS(letters, damped, restrict=False, npaths=200).fit(Y, 4))


@pytest.mark.parametrize(
    "options",
    [
        {},
        *({"opt_crit": name} for name in ("mse", "amse", "sigma", "mae")),
        {"opt_crit": "amse", "nmse": 7, "damped": True},
        {"ic": "aic"},
        {"ic": "bic", "additive_only": True},
        {"bounds": "usual"},
        {"bounds": "admissible"},
        {"bounds": "admissible", "alpha": 1.2},
        {"alpha": 0.3},
        {"beta": 0.05, "phi": 0.9},
        {"model": "ZZN", "gamma": 0.2},
        {"lower": (0.01, 0.01, 0.01, 0.7), "upper": (0.6, 0.3, 0.3, 1)},
        {"lambda_": 0, "biasadj": True},
        {"lambda_": "auto"},
        {"allow_multiplicative_trend": True, "npaths": 200},
        {"model": "MAM", "damped": True, "simulate": True, "npaths": 300, "seed": 5},
        {"model": "AAA", "bootstrap": True, "npaths": 300},
    ],
    ids=str,
)
def test_options_on_a_fit_and_on_new_data(options):
    fit = pt.ETS(**options).fit(Y[:-5], 4)
    assert_equals_r(fit)
    assert_equals_r(fit.apply(Y))


AWKWARD = {
    "half-yearly": (series(30, 2), 2),
    "thirds": (series(40, 3), 3),
    "daily": (series(80, 7), 7),
    "hourly": (series(100, 24), 24),
    "weekly": (series(120, 52), 52),
    "under three cycles": (series(30, 12), 12),
    "long": (series(1500, 1), 1),
    "negative": (Y - 110, 4),
    "zeros": (np.random.default_rng(1).poisson(0.7, 40).astype(float), 4),
    "gaps": (with_gaps(Y, 15, 16, 43), 4),
    "early gap": (with_gaps(Y, 0, 3), 4),
    "constant": (np.full(20, 3.3), 4),
    "tiny": (Y * 1e-8, 4),
    "large": (Y * 1e5, 4),
    # R's root finder turns down admissible weights on these.
    **{f"steady quarterly {seed}": (series(40, 4, 0, seed), 4) for seed in range(3)},
}


@pytest.mark.parametrize("name", AWKWARD)
def test_automatic_choice_on_awkward_data(name):
    assert_equals_r(pt.ETS().fit(*AWKWARD[name]))


@pytest.mark.parametrize(
    ("model", "length"),
    [
        *((pt.ETS(), length) for length in (2, 3, 5, 6)),
        (pt.ETS("ANN"), 1),
        (pt.ETS("ANN"), 6),
        (pt.ETS("ANN"), 7),
        (pt.ETS("AAN", damped=True), 9),
        (pt.ETS("AAN", damped=True, phi=0.9), 7),
        (pt.ETS("MMN", npaths=200), 8),
        (pt.ETS("AAA"), 4),
        (pt.ETS("ANA", alpha=0.3), 9),
        (pt.ETS("MAM"), 11),
        (pt.ETS(lambda_=0.5, biasadj=True), 5),
    ],
    ids=repr,
)
def test_short_series(model, length):
    fit = model.fit(Y[:length], 4)
    assert_equals_r(fit)
    assert_equals_r(fit.apply(Y))
    assert_equals_r(model.load(fit.params, Y[:length], 4))


@pytest.mark.parametrize(
    "model",
    [
        pt.SES(),
        pt.SES(alpha=0.2, lambda_=0),
        pt.SES("simple"),
        pt.Holt(),
        pt.Holt(damped=True, phi=0.9),
        pt.Holt(initial="simple"),
        pt.Holt(initial="simple", exponential=True, npaths=200),
        pt.HoltWinters(),
        pt.HoltWinters("multiplicative", damped=True),
        pt.HoltWinters(initial="simple"),
        pt.HoltWinters("multiplicative", initial="simple"),
    ],
    ids=repr,
)
def test_shorthands(model):
    fit = model.fit(Y, 4)
    assert_equals_r(fit)
    assert_equals_r(model.load(fit.params, Y, 4))


def test_steady_quarterly_series_start_from_the_last_bit_of_r():
    for seed in range(30):
        y = 500 + np.random.default_rng(seed).normal(0, 0.1, 40)
        assert_equals_r(pt.ETS("MNM").fit(y, 4))


def test_intervals_are_infinite_when_no_degree_of_freedom_is_left():
    fit = pt.ETS("AAN").fit(Y[:3]).apply(Y[:5])
    assert np.isposinf(fit.forecast(3)["hi80"]).all()
    assert_equals_r(fit)


@pytest.mark.parametrize("lambda_", [0, "auto"])
@pytest.mark.parametrize("value", [0.0, -2.0, 5.0])
def test_a_constant_series_is_not_transformed(value, lambda_):
    model, y = pt.ETS(lambda_=lambda_, biasadj=True), np.full(12, value)
    fit = model.fit(y)
    assert "lambda" not in fit.params
    assert_equals_r(fit)
    assert_equals_r(fit.apply(np.r_[y, 6, 7]))
    assert_equals_r(model.load(fit.params, y))


def test_a_backtest_transforms_only_the_windows_that_vary():
    y, model = np.r_[np.full(12, 5.0), Y[:6] / 20], pt.ETS(lambda_=0.5, biasadj=True)
    backtest = pt.backtest(y, model, first_origin=9, refit=2, level=80)
    pt.check_r(backtest).assert_ok()


def test_a_series_that_box_cox_flattens_is_not_constant():
    assert pt.ETS(lambda_=-0.9).fit(Y * 1e7).loglik is not None


def test_mean_squares_rank_as_in_r_on_large_numbers():
    for seed in range(12):
        assert_equals_r(pt.SES().fit(series(30, 1, seed=seed) * 1e10))


def test_simulated_intervals_equal_a_plain_call_in_r():
    y = Y / 100
    forecast = pt.Holt(exponential=True, seed=3).fit(y).forecast(5)
    assert_allclose(forecast["lo80"], in_r("plain_holt", y, 3), rtol=1e-9)


@pytest.mark.parametrize("refit", [True, False, 3])
@pytest.mark.parametrize(
    "model", [pt.ETS("ZZN"), pt.ETS("MMN", damped=False, npaths=100)], ids=repr
)
def test_backtests(model, refit):
    backtest = pt.backtest(Y, {"ets": model}, h=3, window=30, folds=5, refit=refit, level=90)
    pt.check_r(backtest).assert_ok()


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (pt.ETS("MNN"), Y - 110),
        (pt.ETS("ANN"), with_gaps(Y, 2)),
        (pt.ETS("AAN", opt_crit="mae"), with_gaps(Y, 20)),
        (pt.ETS("AAN", alpha=0.1, beta=0.3), Y),
        (pt.ETS("ANN", alpha=0.9999), Y),
        (pt.ETS("ANA"), Y),
    ],
    ids=lambda each: repr(each) if isinstance(each, pt.ETS) else "",
)
def test_r_refuses_what_we_refuse(model, values):
    with pytest.raises(pt.InputError):
        model.fit(values)
    with pytest.raises(pt.ParityError, match=r"No model able|Inappropriate|Nonseasonal"):
        in_r("fitted_in_r", values, 1, **model.given_options())


def test_air_passengers_has_both_kinds_of_residual():
    y = np.array(in_r("air_passengers"))
    fit = pt.ETS().fit(y, 12)
    assert fit.method == "ETS(M,Ad,M)"
    assert_equals_r(fit, h=30)
    assert_allclose(fit.response_residuals, y - fit.fitted)
    assert_allclose(fit.residuals, fit.response_residuals / fit.fitted)


@pytest.mark.parametrize(
    "options",
    [{"model": "MAM", "damped": True}, {"model": "ANA", "alpha": 0.4}, {"model": "AAN"}],
    ids=str,
)
def test_loading_the_coefficients_of_r(options):
    theirs = in_r("fitted_in_r", Y, 4, **options)
    fit = pt.ETS(**options).load(dict(zip(theirs["names"], theirs["values"], strict=True)), Y, 4)
    assert list(fit.params.index) == list(theirs["names"])
    assert_allclose(fit.states, theirs["states"], rtol=1e-11, atol=1e-11)
    assert_allclose(fit.forecast(15)["mean"], theirs["mean"], rtol=1e-12)
    assert_allclose(fit.forecast(15)["hi95"], theirs["hi95"], rtol=1e-12)
    assert fit.aicc == pytest.approx(theirs["aicc"], rel=1e-12)
    assert_equals_r(fit)


@numba.njit
def allowed(records, weights, test):
    verdicts = np.empty(len(weights))
    for row in range(len(weights)):
        for each in range(4):
            records[0].weights[each] = weights[row, each]
        verdicts[row] = region.is_allowed(records[0], test)
    return verdicts


@pytest.mark.parametrize("period", [2, 3, 4, 7, 12, 24])
def test_the_admissible_region(period):
    random = np.random.default_rng(period)
    weights = random.uniform([-0.1, -0.01, 0, 0.5], [1.6, 1, 1.4, 1.1], (600, 4))
    weights[:, 1] *= 10 ** random.uniform(-3, 0, len(weights))
    weights[:, 3] = np.minimum(weights[:, 3], 1)
    weights[::10, 1] = 0
    records = Form("A", "A", "A", True).record(period)
    records["admissible"] = True
    verdicts = allowed(records, weights, region.root_test(period, 0.0))
    assert 0.2 < verdicts.mean() < 0.9
    assert_array_equal(verdicts, in_r("admissible", weights, period))


@numba.njit
def largest_root(coefficients):
    work = np.empty((jenkins_traub.ROWS, len(coefficients)), np.complex128)
    return jenkins_traub.largest_root(coefficients, len(coefficients) - 1, work)


@pytest.mark.parametrize("period", [4, 14, 24])
def test_the_root_finder_has_every_bit_of_polyroot(period):
    alpha, gamma = 10 ** np.random.default_rng(period).uniform(-4, -3, (2, 100))
    polynomials = np.zeros((100, period + 2))
    polynomials[:, [0, 1, -2, -1]] = np.c_[1 - alpha - gamma, gamma - 1, alpha - 1, np.ones(100)]
    assert_array_equal(list(map(largest_root, polynomials)), in_r("largest_roots", polynomials))


@numba.njit
def rosenbrock_search(searches, size):
    search = searches[0]
    nelder_mead.begin(search, size)
    while search.stage < nelder_mead.FINISHED:
        x = search.trial[:size]
        nelder_mead.tell(search, np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))


@pytest.mark.parametrize("start", [[-1.2, 1], [0, 0, 0], np.linspace(-2, 3, 19)], ids=len)
def test_nelder_mead_takes_the_path_of_optim(start):
    searches = np.zeros(1, nelder_mead.SEARCH)
    searches[0].trial[: len(start)] = start
    rosenbrock_search(searches, len(start))
    theirs = in_r("nelder_mead", np.array(start, dtype=float))
    assert_array_equal(searches[0].trial[: len(start)], theirs["par"])
    assert searches[0].evaluations == theirs["evaluations"]


@pytest.mark.parametrize("seed", range(20))
def test_the_bounded_search_takes_the_path_of_optim(seed):
    random, size = np.random.default_rng(seed), 1 + seed % 3
    matrix, centre = random.normal(0, 3, (4, size)), random.uniform(-0.3, 1.3, size)
    start = np.full(size, 0.2)

    def losses(points):
        return (((points - centre) @ matrix.T) ** 2).sum(axis=1) + (points**4).sum(axis=1)

    ours = minimise_in_unit_box(losses, start)
    assert_allclose(ours, in_r("bounded_quadratic", start, matrix, centre), atol=1e-10)


def test_a_mean_that_is_missing_on_both_sides_agrees():
    fit = pt.SES("simple", lambda_="auto", biasadj=True).fit([-5.0, -3, -8, -2, -6, -4, -9, -1])
    assert fit.forecast(2)["mean"].isna().all()
    pt.check_r(fit, h=2).assert_ok()
