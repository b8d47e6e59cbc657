import itertools
import random

import numpy as np
import pandas as pd
import pytest

import parity as pt

Y = 50 + np.random.default_rng(0).normal(size=120).cumsum()


def shrunk(z, n):
    return 0.9 * z[n - 1]


HONEST = {
    "naive": lambda y, n: y[n - 1],
    "mean": lambda y, n: [np.mean(y[:n])] * 3,
    "scaled by the past": lambda y, n: shrunk((y - y[:n].mean()) / y[:n].std(), n),
    "running maximum": lambda y, n: (y / np.maximum.accumulate(y))[n - 1],
    "logarithm of everything": lambda y, n: np.log(y)[:n].mean(),
    "numpy's global stream": lambda y, n: y[n - 1] + np.random.normal(),
    "python's global stream": lambda y, n: y[n - 1] + random.random(),
    "its own seed": lambda y, n: y[n - 1] + np.random.default_rng(3).normal(),
    "overwrites its input": lambda y, n: np.multiply(y, 2, out=y)[n - 1],
    "nested": lambda y, n: {"name": "x", "f": (y[n - 1], [np.nan, np.inf, None])},
    "a frame": lambda y, n: pt.Drift().fit(y[:n]).forecast(3),
}

WHOLE_SERIES = {
    "mean and sd": lambda y, n: shrunk((y - y.mean()) / y.std(), n) * y.std() + y.mean(),
    "maximum": lambda y, n: y[n - 1] / y.max(),
    "minimum": lambda y, n: y[n - 1] - y.min(),
    "largest size": lambda y, n: y[n - 1] / np.abs(y).max(),
    "logarithm if all are positive": lambda y, n: np.log(y[n - 1]) if (y > 0).all() else y[n - 1],
    "the last value": lambda y, n: y[-1],
    "outliers dropped first": lambda y, n: y[np.abs(y - np.median(y)) < 4].mean(),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_forecaster_raises_no_alarm(name):
    found = pt.find_leaks(HONEST[name], Y)
    assert (found.ok, found.leaks, found.lookahead) == (True, False, 0)
    assert str(found).startswith("No leak: at 5 origins")
    found.assert_ok()


@pytest.mark.parametrize("steps", [1, 2, 3, 7, 12])
def test_it_measures_how_far_a_forecaster_looks(steps):
    found = pt.find_leaks(lambda y, n: y[n - 5 : n + steps].mean(), Y)
    assert (found.ok, found.lookahead, found.whole_series) == (False, steps, False)
    assert found.table["lookahead"].tolist() == [steps] * 5
    with pytest.raises(AssertionError, match=f"looks {steps} steps? past its origin"):
        found.assert_ok()


@pytest.mark.parametrize("name", WHOLE_SERIES)
@pytest.mark.parametrize("extremes_first", [False, True])
def test_statistics_of_the_whole_series_are_caught(name, extremes_first):
    y = np.r_[500.0, 0.5, Y] if extremes_first else Y
    found = pt.find_leaks(WHOLE_SERIES[name], y)
    assert found.leaks
    assert found.whole_series or name == "outliers dropped first"


@pytest.mark.parametrize(
    ("forecaster", "steps"),
    [
        (lambda y, n: float(y[n + 1] > y[n]), 2),
        (lambda y, n: np.sign(y[n + 3] - y[n - 1]), 4),
        (lambda y, n: y[n - 1] + 1e-13 * y[n], 1),
        (lambda y, n: y[n - 1 : n + (y[n] > y[n - 1])], 1),
    ],
)
def test_faint_leaks_are_caught(forecaster, steps):
    assert pt.find_leaks(forecaster, Y).lookahead == steps


def test_interpolating_a_gap_at_the_origin_leaks():
    y = pd.Series(Y).mask(lambda y: y.index.isin([59, 60]))
    found = pt.find_leaks(lambda y, n: y.interpolate().iloc[n - 1], y, n=[60, 80])
    assert found.table["lookahead"].tolist() == [2, 0]


def test_scaling_that_cancels_is_reported_as_such():
    found = pt.find_leaks(lambda y, n: (y[:n] / y.max()).cumsum() * y.max(), Y)
    assert found.leaks
    assert "only last digits moved" in str(found)


@pytest.mark.parametrize("kind", ["normal", "coin", "rare", "counter", "alternating"])
def test_noise_is_not_called_a_leak(kind):
    own, counter = np.random.default_rng(5), itertools.count()
    noise = {
        "normal": own.normal,
        "coin": lambda: own.integers(2),
        "rare": lambda: own.random() < 0.1,
        "counter": lambda: next(counter),
        "alternating": lambda: next(counter) % 2,
    }[kind]
    found = pt.find_leaks(lambda y, n: y[n - 1] + noise(), Y)
    assert (found.verdict, found.ok, found.leaks) == ("not repeatable", False, False)
    assert set(found.table["verdict"]) == {"not repeatable"}


def test_a_leak_is_found_through_noise():
    own = np.random.default_rng(5)
    found = pt.find_leaks(lambda y, n: y[n + 1] + own.normal(size=4), Y)
    assert (found.leaks, found.repeatable, found.lookahead) == (True, False, 2)


def test_the_callers_data_and_random_state_are_left_alone():
    y = Y.copy()
    np.random.seed(9)
    expected = np.random.RandomState(9).random()
    pt.find_leaks(lambda y, n: np.random.shuffle(y) or y[0], y)
    assert np.random.random() == expected
    assert (y == Y).all()


@pytest.mark.parametrize(
    "y",
    [[1, 0, 4, 2] * 5, np.arange(1, 21), pd.Series(Y, pd.period_range("2000-01", periods=120))],
)
def test_the_forecaster_gets_the_form_that_was_given(y):
    def forecaster(given, n):
        assert type(given) is type(y)
        assert np.asarray(given).dtype == np.asarray(y).dtype
        return np.asarray(given)[n - 1]

    found = pt.find_leaks(forecaster, y)
    assert found.ok
    assert set(found.table["note"]) == {""}


@pytest.mark.parametrize("where", [{"n": 12}, {"origins": ["2000-12"]}, {"origins": "2000-12"}])
def test_origins_are_named_by_their_label(where):
    y = pd.Series(Y, pd.period_range("2000-01", periods=120, freq="M"))
    table = pt.find_leaks(lambda y, n: y.iloc[n - 1], y, **where).table
    assert table[["origin", "n", "later"]].values.tolist() == [[pd.Period("2000-12"), 12, 108]]


def test_an_origin_that_is_too_early_is_listed_unless_it_was_asked_for():
    def needs_70(y, n):
        return y[:n][69]

    found = pt.find_leaks(needs_70, Y)
    assert found.ok
    assert found.table["verdict"].tolist() == ["not checked"] + ["no leak"] * 4
    with pytest.raises(IndexError):
        pt.find_leaks(needs_70, Y, n=[60, 80])
    with pytest.raises(IndexError):
        pt.find_leaks(needs_70, Y[:50])


def test_values_that_a_forecaster_refuses_are_noted():
    def positive_only(y, n):
        if (y <= 0).any():
            raise ValueError("y must be positive")
        return y[n - 1]

    found = pt.find_leaks(positive_only, Y)
    assert found.ok
    assert "it refused negative values: y must be positive" in str(found)


def test_what_cannot_be_judged_is_not_ok():
    def only_this_series(y, n):
        assert (y == Y).all()
        return y[n]

    for forecaster in (only_this_series, lambda y, n: np.nan, lambda y, n: None, lambda y, n: "a"):
        found = pt.find_leaks(forecaster, Y)
        assert (found.verdict, found.ok) == ("not checked", False)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1.0], {}, "at least 2 values"),
        (Y, {"n": 120}, "give 1 to 119"),
        (Y, {"n": []}, "give 1 to 119"),
        (Y, {"origins": 0}, "at least 1"),
        (Y, {"origins": 2, "n": 5}, "not both"),
    ],
)
def test_bad_input(y, options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.find_leaks(HONEST["naive"], y, **options)


@pytest.mark.live_r
def test_r_forecasters(tmp_path):
    script = tmp_path / "forecasters.R"
    script.write_text("""
        noisy <- function(y, n) y[n] + rnorm(1)
        clock <- function(y, n) y[n] + as.numeric(Sys.time()) %% 1
        centred <- function(y, n) stats::filter(y, rep(0.2, 5))[n] + rnorm(1)
        scaled <- function(y, n) scale(y)[n]
        object <- function(y, n) list(mean = y[n], x = y, method = "naive")
    """)
    expected = {"noisy": "no leak", "clock": "not repeatable", "object": "no leak"}
    for name, verdict in expected.items():
        assert pt.find_leaks(pt.RFunction(script, name), Y).verdict == verdict
    assert pt.find_leaks(pt.RFunction(script, "centred"), Y).lookahead == 2
    assert pt.find_leaks(pt.RFunction(script, "scaled"), Y).whole_series


def test_holidays_are_no_obstacle():
    y = pd.Series(Y, pd.bdate_range("2024-01-02", periods=len(Y) + 2).delete([9, 70]))
    assert pt.find_leaks(lambda y, n: y.iloc[n - 1], y).ok
    assert not pt.find_leaks(lambda y, n: y.mean(), y).ok
