import datetime as dt
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity as pt
from parity import r

Y = np.random.default_rng(0).normal(10, 3, 24)
GRID = Y.reshape(6, 4)
MONTHS = pd.period_range("2020-01", periods=3, freq="M")
Point = namedtuple("Point", "a b")


@dataclass
class Pair:
    a: float
    b: float


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (1, np.array([1.0])),
        ([1, None], np.array([1, r.NA])),
        (np.ma.masked_array([1, 2], [False, True]), pd.array([1, None])),
        (Y, Y[:, None]),
        (GRID.tolist(), pd.DataFrame(GRID)),
        (GRID, pd.DataFrame(GRID, columns=list("abcd"))),
        (Point(1, 2), {"b": 2, "a": 1}),
        (Pair(1, 2), pd.Series({"a": 1, "b": 2})),
        (pd.Series({"b": 2, "a": 1}), pd.Series({"a": 1, "b": 2})),
        ({"a": [1, 2], "b": ["x", None]}, pd.DataFrame({"a": [1, 2], "b": ["x", None]})),
        (pd.Series([1, 2, 3], MONTHS.to_timestamp(how="end")), pd.Series([1, 2, 3], MONTHS)),
        (pd.Series([1, 2, 3], MONTHS), [1, 2, 3]),
        ([dt.date(2020, 1, 2)], np.array(["2020-01-02"], dtype="datetime64[D]")),
        (pd.Categorical(["a", "b"]), ["a", "b"]),
        ([1, "a", [2, 3]], r.RList([1.0, "a", np.array([2, 3])])),
        ([True, False], [1, 0]),
        (1 + 2j, np.array([1 + 2j])),
        ({"a": None, "b": 1}, {"a": None, "b": 1}),
    ],
)
def test_the_same_values_in_other_containers_are_identical(left, right):
    assert pt.compare(left, right).verdict == "identical"
    assert pt.compare(right, left).verdict == "identical"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (1e-30, 2e-30),
        ([1e15, 1e15, 1000], [1e15, 1e15, 1000.001]),
        ([0.5, 1e-20], [0.5, 1e-30]),
        (2**53, 2**53 + 1),
        (2**80, 2**81),
        (1, "1"),
        (None, np.nan),
        (None, []),
        ([], [1]),
        (1, [1, 1]),
        (Y[:, None], Y[None, :]),
        ({"a": 1}, {"a": 1, "b": None}),
        ({"a": 1}, [1]),
        ([[1], [2, 3]], [[1], [2, 3], [4]]),
        (pd.Series([1, 2, 3], MONTHS), pd.Series([1, 2, 3], MONTHS + 1)),
        (pd.Series({"const": 1}), pd.Series({"(Intercept)": 1})),
        (1 + 2j, 1 - 2j),
        ({1, 2}, {1, 3}),
    ],
)
def test_differences_are_found(left, right):
    for report in (pt.compare(left, right), pt.compare(right, left)):
        assert report.verdict == "different"
        assert "differ" in str(report)


@pytest.mark.parametrize("value", [None, [], {}, object()])
def test_nothing_to_compare_is_not_a_pass(value):
    assert pt.compare(value, value).verdict == "not checked"


def test_a_difference_has_a_path_both_values_and_its_size():
    report = pt.compare(
        {"fit": [0, {"x": [1, 0.1 + 0.2]}]}, {"fit": [0, {"x": [1, 0.3]}]}, tolerance=0
    )
    (row,) = report.differences.to_dict("records")
    assert row["where"] == 'result["fit"][1]["x"][1]'
    assert (row["left"], row["right"], row["ulps"]) == (0.1 + 0.2, 0.3, 1)
    assert (row["absolute"], row["gap"]) == (2.0**-54, pytest.approx(1.85e-16, rel=0.01))
    assert "left 0.30000000000000004, right 0.3 (" in str(report)


def test_tolerances():
    assert pt.compare(1 + 5e-11, 1).verdict == "within tolerance"
    assert not pt.compare(1 + 2e-10, 1)
    assert pt.compare(1 + 2e-10, 1, tolerance=1e-9)
    assert not pt.compare(1e-17, 0)
    assert pt.compare(1e-17, 0, atol=1e-12)
    assert pt.compare([-1, 1e-17, 1], [-1, 0, 1])


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        (Y[:-1], Y[1:], "Shifted by one position: the same values come later in left"),
        (Y[2:], Y[:-2], "Shifted by 2 positions: the same values come later in right"),
        (Y, Y[1:], "left has 1 more at the start"),
        (Y[:-2], Y, "right has 2 more at the end"),
        (100 * Y, Y, "left is 100 times right, which is a percentage"),
        (2.5 * Y, Y, "left is 2.5 times right."),
        (Y.var(), Y.var(ddof=1), "variance divides by n against n - 1, with n = 24"),
        (Y.std(ddof=1), Y.std(), "standard deviation divides by n against n - 1, with n = 24"),
        (-Y, Y, "sign is reversed"),
        (Y + 3, Y, "left is right +3"),
        (4, 5, "count from 0"),
        (Y[::-1], Y, "reverse order"),
        (np.sort(Y), Y, "another order"),
        (GRID, GRID.T, "Transposed"),
        (GRID[:4], GRID[:4].T, "Transposed"),
        (GRID, Y.reshape(6, 4, order="F"), "filled by rows"),
        (GRID, Y, "another shape"),
        (np.where(Y > 12, np.nan, Y), Y, "Missing values in other places"),
        (np.insert(Y, 3, np.nan), Y, "left keeps 1 that the other drops"),
        (Y.round(3), Y, "left is rounded to 3 decimals"),
        (Y, Y.astype(np.float32), "right has single precision"),
        (Y + 1e-8 * np.sin(Y), Y, "Perhaps rounding alone"),
    ],
)
def test_usual_causes_are_named(left, right, cause):
    assert cause in pt.compare(left, right).first_difference.note


@pytest.mark.parametrize(("left", "right"), [(Y, Y**2), (3.7, 5.1), (Y[:5], Y[7:15]), (0, Y[0])])
def test_no_cause_is_invented(left, right):
    assert pt.compare(left, right).first_difference.note == ""


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(), max_size=4), st.lists(st.floats(), max_size=4))
def test_any_numbers_get_a_report_that_prints_and_saves(left, right):
    report = pt.compare(left, right, tolerance=0)
    assert report.ok == (bool(left) and np.array_equal(left, right, equal_nan=True))
    assert str(pt.Report.from_json(report.to_json())) == str(report)


def test_a_side_cannot_change_the_others_arguments():
    def doubles_in_place(y):
        y *= 2
        return y

    y = Y.copy()
    assert not pt.compare(doubles_in_place, lambda y: y, y)
    assert np.array_equal(y, Y)


def test_keywords_reach_both_sides_and_a_side_may_be_a_result():
    assert pt.compare(np.std, Y.std(ddof=1), Y, ddof=1).verdict == "identical"


def test_a_side_that_raises():
    assert "left raised ZeroDivisionError" in str(pt.compare(lambda: 1 / 0, lambda: 1))
    assert pt.compare(lambda: 1 / 0, lambda: 1).verdict == "different"
    assert pt.compare(lambda: 1 / 0, lambda: [][0]).verdict == "not checked"


def test_with_no_r_nothing_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_NO_R", "1")
    (tmp_path / "f.R").write_text("f <- sum")
    legacy = pt.RFunction(tmp_path / "f.R", "f")
    assert pt.compare(sum, legacy, Y).exit_code == 3
    assert pt.find_mismatch(sum, legacy, examples=5).exit_code == 3


def test_bad_input():
    endless = []
    endless.append(endless)
    with pytest.raises(pt.InputError, match="nested without end"):
        pt.compare(endless, endless)
    with pytest.raises(pt.InputError, match="neither side is a function"):
        pt.compare(1, 1, 1e-3)
    with pytest.raises(pt.InputError, match="tolerance"):
        pt.compare(1, 1, tolerance=-1)
