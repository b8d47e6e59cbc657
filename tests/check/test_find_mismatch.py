import itertools
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import parity as pt
from parity.check.literals import python_literal


def test_the_smallest_input_is_found_and_printed():
    search = pt.find_mismatch(np.mean, np.nanmean, pt.strategies.series(gaps=True))
    (y,) = search.example
    assert (len(y), np.isnan(y).sum(), np.nansum(y)) == (3, 1, 0)
    assert f"Python: {python_literal(y)}" in str(search)
    assert not search.ok


def test_agreement_says_how_many_inputs_were_tried():
    search = pt.find_mismatch(np.max, max, examples=30)
    assert (search.ok, search.example) == (True, None)
    assert "No mismatch in 30 inputs" in str(search)
    assert pt.Report.from_json(search.to_json()).ok


@pytest.mark.parametrize(
    "arguments", [(st.integers(0, 99), 7), (st.tuples(st.integers(0, 99), st.just(7)),)]
)
def test_several_arguments(arguments):
    assert pt.find_mismatch(min, lambda a, b: a, *arguments).example == (8, 7)


def test_two_sides_that_always_fail_prove_nothing():
    assert pt.find_mismatch(divmod, divmod, examples=5).verdict == "not checked"


def test_a_side_that_is_not_repeatable_is_pointed_out():
    calls = itertools.count()
    search = pt.find_mismatch(lambda y: next(calls) == 3, lambda y: False)
    assert search.verdict == "different"
    assert "random numbers" in str(search)


def test_a_missing_hypothesis_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    with pytest.raises(pt.ParityError, match=r"forecast-parity\[hypothesis\]"):
        pt.find_mismatch(min, max)


@given(pt.strategies.series(5, 9, positive=True), pt.strategies.seasonal(4, 3, ts=True))
def test_strategies_keep_their_promises(positive, quarterly):
    assert 5 <= len(positive) <= 9
    assert positive.min() > 0
    assert 8 <= len(quarterly) <= 12
    assert quarterly.index.freqstr.startswith("Q")
    assert quarterly.iloc[::4].mean() > quarterly.iloc[2::4].mean()


@pytest.mark.parametrize(
    ("strategy", "trait"),
    [
        (pt.strategies.trending(10), lambda y: (np.diff(y) > 0).all()),
        (pt.strategies.persistent(20), lambda y: np.ptp(y) > 8),
        (pt.strategies.series(), lambda y: y[1] == 0 and y[0] > 50 < y[2]),
    ],
)
def test_strategies_reach_their_traits(strategy, trait):
    assert trait(
        find(strategy, trait, settings=settings(max_examples=500, phases=[Phase.generate]))
    )


@pytest.mark.parametrize(
    "value",
    [
        np.array([[0.1 + 0.2, np.nan], [-np.inf, 1]]),
        pd.Series([1.0, np.nan], pd.period_range("2020Q4", periods=2, freq="Q")),
        pd.Series([1, 2], pd.date_range("2020-01-01", periods=2)),
        pt.r.ts([1.5, 2, 3], frequency=7),
        pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}),
        {"a": (1,), "b": [None, "it's"]},
    ],
)
def test_a_printed_input_pastes_back(value):
    pasted = eval(python_literal(value), {"np": np, "pd": pd, "pt": pt})
    assert type(pasted) is type(value)
    assert pt.compare(pasted, value).verdict == "identical"
