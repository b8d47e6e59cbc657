"""What `as_panel` takes, and what it says of the rest."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from parity.data import rows
from parity.data.validate import as_panel, future_regressors
from parity.errors import InputError, ParityWarning

MONTHS = pd.period_range("2020-01", periods=6, freq="M")
Y = pd.Series([1.0, 2, 3, 4], MONTHS[:4], name="north")
X = pd.DataFrame({"price": [10.0, 20, 30, 40, 50, 60], "sale": [True, False] * 3}, MONTHS)
LONG = pd.DataFrame(
    {"unique_id": [10, 9, 10, 9, 9], "ds": MONTHS[[1, 2, 0, 1, 3]], "y": [2.0, 4, 1, 3, 5]}
)


@pytest.mark.parametrize(
    "y",
    [
        [1, None, 3],
        (Decimal(1), pd.NA, 3),
        np.array([1, np.nan, 3], dtype=np.float32),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, None, 3], dtype="double[pyarrow]"),
        pd.Series([1, None, 3], dtype="category"),
        pd.DataFrame({"sales": [1, None, 3]}),
    ],
)
def test_plain_values(y):
    panel = as_panel(y)
    np.testing.assert_array_equal(panel.values, [1, np.nan, 3])
    assert (panel.labels.tolist(), panel.periods.tolist()) == ([0, 1, 2], [1])


def test_the_panel_owns_its_values():
    for y in (np.arange(3.0), Y, LONG.sort_values(["unique_id", "ds"])):
        values = as_panel(y).values
        assert values.flags.writeable
        assert values.flags.c_contiguous
        assert not np.shares_memory(values, np.asarray(y["y"] if y.ndim == 2 else y))


def test_a_panel_is_returned_as_it_is():
    panel = as_panel(Y)
    assert as_panel(panel) is panel
    assert as_panel(panel, period=3).periods.tolist() == [3]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "empty"),
        (LONG[:0], "empty"),
        ([np.nan, None], "Every value .* is missing"),
        ([1, "two"], "holds 'two' at 1"),
        (Y.astype(str), "not numeric"),
        (Y.replace(3, np.inf), '"north" is infinite at 2020-03'),
        (LONG.replace(4.0, -np.inf), 'infinite at 2020-03 of "9"'),
        ([True, False], "booleans"),
        ([1j], "not numeric"),
        ([10**400], "past 1.8e308"),
        (pd.Series(MONTHS.to_timestamp()), "not numeric"),
        (np.ones((3, 2)), r"shape is \(3, 2\)"),
        ([[1], [2, 3]], "different lengths"),
        (3.0, "not float"),
        (None, "not NoneType"),
        ("sales.csv", "read_series"),
        (pd.Series([1, 2], ["a", "b"]), "'a', which is not a date"),
        (pd.Series([1, 2], pd.to_datetime(["2020-01-01", None])), "no label in row 2"),
        (pd.Series([1, 2, 3], [2, 0, 1]), "out of order"),
        (pd.Series([1, 2, 3], [0, 1, 3]), "gap: 2 is missing"),
        (pd.DataFrame({"a": [1, 5], "b": [2, 3]}), "Cannot tell which column"),
        (LONG.assign(unique_id=[1, None, 1, 2, 2]), "no series in row 2"),
        (LONG.drop(columns="unique_id"), "occurs twice.*id="),
        (LONG.assign(ds=MONTHS[[1, 2, 0, 1, 4]]), '"9" .* gap: 2020-04'),
    ],
)
def test_bad_data(y, message):
    with pytest.raises(InputError, match=message):
        as_panel(y)


@pytest.mark.parametrize(
    "options", [{"period": 0}, {"period": 2.5}, {"gaps": "close"}, {"id": "store"}, {"xreg": "x"}]
)
@pytest.mark.parametrize("y", [Y, LONG])
def test_bad_options(y, options):
    with pytest.raises(InputError):
        as_panel(y, **options)


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="past the limit of 200,000,000"):
        as_panel(np.broadcast_to(1.0, 10**10))
    monkeypatch.setattr(rows, "MAX_SERIES", 1)
    with pytest.raises(InputError, match="number of series"):
        as_panel(LONG)


@pytest.mark.parametrize(
    ("y", "names"),
    [
        (LONG, {}),
        (LONG.set_axis(["a", "b", "c"], axis=1), {"id": "a", "time": "b", "value": "c"}),
        (LONG.set_index("unique_id"), {}),
        (LONG.set_index("ds"), {}),
        (LONG.set_index(["unique_id", "ds"])["y"], {}),
        (LONG.astype({"ds": str}), {}),
        (LONG.pivot(index="ds", columns="unique_id", values="y")[[10, 9]], {}),
        ({10: Y[:2], 9: Y[1:] + 1}, {}),
    ],
)
def test_many_series(y, names):
    panel = as_panel(y, **names)
    assert panel.ids.tolist() == [9, 10]
    assert panel.values.tolist() == [3, 4, 5, 1, 2]
    assert panel.labels.equals(MONTHS[[1, 2, 3, 0, 1]])
    assert panel.future_labels(2).equals(MONTHS[[4, 5, 2, 3]])
    assert panel.steps_to("2020-04").tolist() == [0, 2]
    assert panel.last_at_or_before("2020-01").tolist() == [-1, 3]


def test_a_series_with_no_values_does_not_stop_the_rest():
    panel = as_panel(LONG.assign(y=LONG["y"].where(LONG["unique_id"] == 10)))
    assert np.isnan(panel.values).tolist() == [True] * 3 + [False] * 2


def test_a_column_that_is_left_out_is_named():
    with pytest.warns(ParityWarning, match='Left out "south"'):
        as_panel(pd.DataFrame({"north": Y, "south": ["1", "x", "3", "4"]}))


def test_periods_of_two_frequencies():
    quarters = pd.Series([1.0, 2], pd.period_range("2020Q1", periods=2, freq="Q"))
    assert as_panel({"a": Y, "b": quarters}).periods.tolist() == [12, 4]


@pytest.mark.parametrize(
    "xreg",
    [X, X[::-1], X.to_timestamp(), X.reset_index(names="date"), X[:4].reset_index(drop=True)],
)
def test_regressors_are_matched_by_label(xreg):
    panel = as_panel(Y, xreg=xreg)
    assert panel.xreg.tolist() == [[10, 1], [20, 0], [30, 1], [40, 0]]
    assert panel.xreg_names == ("price", "sale")


def test_regressors_without_labels_follow_the_rows():
    panel = as_panel(Y[::-1], xreg=[40, 30, 20, 10])
    assert (panel.xreg.ravel().tolist(), panel.xreg_names) == ([10, 20, 30, 40], ("xreg",))
    assert as_panel(Y, xreg=np.ones((4, 2))).xreg_names == ("xreg1", "xreg2")


def test_regressors_of_many_series():
    frame = LONG.assign(x=10 * LONG["y"])
    for xreg in ("x", ["x"], frame[["x"]], frame["x"][::-1], frame.drop(columns="y")[::-1]):
        assert as_panel(frame, xreg=xreg).xreg.ravel().tolist() == [30, 40, 50, 10, 20]
    assert as_panel(LONG, xreg=X["price"]).xreg.ravel().tolist() == [20, 30, 40, 10, 20]


def test_filling_keeps_regressors_in_step():
    panel = as_panel(Y.drop(MONTHS[2]), xreg=X["price"], gaps="fill")
    np.testing.assert_array_equal(panel.xreg.ravel(), [10, 20, np.nan, 40])


@pytest.mark.parametrize(
    ("xreg", "message"),
    [
        (X[1:], "no row for 2020-01"),
        ([1, 2], "2 rows, but y has 4"),
        (X.assign(price="dear"), "not numeric"),
        (X.assign(price=np.inf), "infinite"),
        (pd.concat([X, X]), "two rows for 2020-01"),
    ],
)
def test_bad_regressors(xreg, message):
    with pytest.raises(InputError, match=message):
        as_panel(Y, xreg=xreg)


@pytest.mark.parametrize(
    "xreg", [X, X[4:][["sale", "price"]], X[4:].reset_index(drop=True), [[50, 1], [60, 0], [0, 0]]]
)
def test_future_regressors(xreg):
    assert future_regressors(as_panel(Y, xreg=X), xreg, 2).tolist() == [[[50, 1], [60, 0]]]


@pytest.mark.parametrize(
    ("xreg", "message"),
    [
        (None, "Pass xreg with the next 2"),
        (X[:5], "no row for 2020-06"),
        ([[1, 2]], "1 rows"),
        (X.rename(columns={"sale": "rain"}), "same columns"),
        (X.assign(price=np.nan), '"price" is missing at 2020-05'),
    ],
)
def test_bad_future_regressors(xreg, message):
    with pytest.raises(InputError, match=message):
        future_regressors(as_panel(Y, xreg=X), xreg, 2)


def test_future_regressors_need_past_ones():
    with pytest.raises(InputError, match="without regressors"):
        future_regressors(as_panel(Y), X, 2)
