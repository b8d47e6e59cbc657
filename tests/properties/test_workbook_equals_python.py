"""Python, the workbook's formulas and R give the same scores on generated data."""

import warnings

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import parity as pt
from tests.excel.cases import BASELINES, COSTS
from tests.excel.reading import assert_scores, column, results, table

COUNTS = st.sampled_from([0.0, 0.0, 0.0, 1.0, 2.0, -1.0, np.nan])
AMOUNTS = st.integers(-10_000, 10_000).map(lambda cents: cents / 100) | st.just(np.nan)


@st.composite
def backtests(draw):
    values = draw(st.lists(draw(st.sampled_from([COUNTS, AMOUNTS])), min_size=12, max_size=24))
    names = draw(st.lists(st.sampled_from(list(BASELINES)), min_size=1, max_size=3, unique=True))
    options = {
        "h": draw(st.sampled_from([1, 3, [2], [1, 5]])),
        "window": draw(st.sampled_from([None, 3, 6])),
        "gap": draw(st.integers(0, 1)),
        "step": draw(st.integers(1, 2)),
        "refit": draw(st.sampled_from([True, False, 2])),
        "period": draw(st.sampled_from([1, 3])),
    }
    y = np.array(values) * draw(st.sampled_from([1, 1e-9, 1e9]))
    try:
        with warnings.catch_warnings(action="ignore"):
            return pt.backtest(y, {name: BASELINES[name] for name in names}, **options)
    except pt.InputError:
        reject()


@settings(max_examples=25)
@given(backtests())
def test_the_workbook_equals_python(tmp_path_factory, backtest):
    path = tmp_path_factory.getbasetemp() / "generated.xlsx"
    book = results(pt.write_excel(backtest, path, costs=COSTS))
    size = np.nanmax(np.abs(backtest.panel.values))
    assert_scores(table(book["Summary"]), backtest.accuracy(), size)
    assert set(column(book["Reconciliation"], "Result")) == {"pass"}


@pytest.mark.live_r
@settings(max_examples=10)
@given(backtests())
def test_the_workbook_equals_r(tmp_path_factory, backtest):
    path = tmp_path_factory.getbasetemp() / "checked.xlsx"
    rows = table(
        results(pt.write_excel(backtest, path, check=pt.check_r(backtest)))["Reconciliation"]
    )
    assert {row["Result"] for row in rows} == {"pass"}
    assert all(row["R"] != "not checked" for row in rows if row["Score"] in ("MAE", "MASE"))
