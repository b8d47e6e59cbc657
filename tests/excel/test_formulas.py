"""Formulas in the cases that everyday data does not reach."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import parity as pt
from parity.excel.engine import loaded
from parity.metrics import Metric, error, largest, mean
from tests.excel.cases import quarterly, quietly
from tests.excel.reading import assert_scores, assert_verdict, column, edited, results, table


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.xlsx"


def test_a_power_of_a_power_is_bracketed(path):
    """Spreadsheets disagree about which of two powers in a row comes first."""
    backtest = pt.backtest(quarterly(), {"naive": pt.Naive()}, folds=3)
    book = openpyxl.load_workbook(
        pt.write_excel(backtest, path, metrics=Metric("Sixth", mean((error**2) ** 3)))
    )
    assert any("(D5^2)^3" in str(cell.value) for cell in book["naive"][5])


def test_a_largest_value_leaves_out_series_that_are_not_pooled(path):
    frame = pd.DataFrame(
        {
            "series": ["small", "small", "large", "large"],
            "actual": [1.0, 2, 100, 200],
            "always": 0.0,
            "sometimes": [0.0, 0, np.nan, np.nan],
        }
    )
    backtest, worst = pt.Backtest.from_frame(frame), Metric("Worst", largest(error))
    book = results(pt.write_excel(backtest, path, metrics=worst))
    assert [row["Worst"] for row in table(book["Summary"], "Further scores")] == [2, 2]


def test_a_first_loss_is_a_drawdown(path):
    backtest = pt.backtest([9.0, 8, 5, 4], pt.Function(lambda y, h: [99]), first_origin=0)
    book = results(pt.write_excel(backtest, path, costs=pt.Trading()))
    assert table(book["Summary"], "Costs")[0]["Max drawdown"] == 5


def test_a_rolling_window_counts_no_change_that_starts_before_it(path):
    backtest = pt.backtest(quarterly(), pt.Naive(), window=10, folds=3)
    book = results(pt.write_excel(backtest, path))
    assert column(book["Folds"], "Changes in the window") == [6, 6, 6]
    assert_scores(table(book["Summary"]), backtest.accuracy())


def test_a_negative_variance_falls_back_to_one_step(path):
    errors = np.tile([2.0, 0.0], 10) + np.random.default_rng(0).normal(size=20) / 100
    frame = pd.DataFrame({"actual": 0.0, "swinging": errors, "steady": 1.0})
    backtest = pt.Backtest.from_frame(frame, h=2)
    verdict = backtest.verdict("steady")
    assert "h = 1" in verdict.attrs["notes"][1]
    assert_verdict(results(pt.write_excel(backtest, path, benchmark="steady")), verdict)


def test_a_pasted_forecast_is_stale_once_its_origins_value_is_edited(path, tmp_path):
    backtest = quietly(quarterly(8), {"own": pt.Function(lambda y, h: [0])}, first_origin="2011Q1")
    changed = edited(pt.write_excel(backtest, path), tmp_path / "edited.xlsx", {"Data!C10": 1.0})
    book = openpyxl.load_workbook(changed)
    flags = next(cell.column for cell in book["own"][4] if cell.value == "Pasted forecast")
    model = loaded(changed, "the copy")
    model.evaluate()
    sheet = book.sheetnames.index("own")
    found = [model.get_formatted_cell_value(sheet, row, flags) for row in (5, 6, 7)]
    assert found == ["current", "STALE", "STALE"]


def test_the_best_score_is_marked_at_the_right_end(path):
    backtest = pt.backtest(quarterly(), [pt.Naive(), pt.Drift()], folds=3)
    summary = openpyxl.load_workbook(pt.write_excel(backtest, path))["Summary"]
    header = next(row for row in summary.iter_rows() if row[0].value == "Model")
    below = {cell.value: cell.offset(row=1).coordinate for cell in header}
    for name, best in (("MAE", "=MIN("), ("Direction", "=MAX(")):
        (marked,) = (each for each in summary.conditional_formatting if below[name] in each.sqref)
        assert best in marked.rules[0].formula[0]
