"""The models as formulas. An export that missed Python's forecasts would be refused."""

from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest

import parity as pt
from tests.excel.cases import BASELINES, quarterly, quietly
from tests.excel.reading import check_line, column, results, table

EVERY_ETS = {
    f"{error}{trend}{'d' * damped}{season}": pt.ETS(error + trend + season, damped, restrict=False)
    for error, trend, season, damped in product("AM", "NAM", "NAM", [False, True])
    if trend != "N" or not damped
}
OTHERS = {
    "logged": pt.ETS("AAA", lambda_=0),
    "adjusted": pt.ETS("AAN", lambda_=0.5, biasadj=True),
    "classical": pt.HoltWinters(seasonal="multiplicative", initial="simple"),
    "direct": pt.DirectNNet(lags=2, diffs=1, size=2, maxit=20),
    "joint": pt.DirectNNet(lags=1, diffs=1, size=2, repeats=2, multi_output=True, skip=True),
    "linear": pt.DirectNNet(lags=2, diffs=0, size=0, skip=True),
    "nnetar": pt.NNetAR(p=2, size=2, repeats=2, lambda_=0.3),
}


def assert_worked_out(path, backtest, fold):
    book = results(path)
    for name in backtest.predictions:
        python = backtest.forecast_of(name)[backtest.rows.fold == fold]
        sheet = book[f"{name} workings"]
        letter = next(cell.column for cell in sheet[4] if cell.value == "Forecast")
        found = [sheet.cell(row, letter).value for row in range(5, 5 + len(python))]
        assert found == pytest.approx(python, rel=1e-10), name
        assert check_line(book, f"{name} workings").startswith("Ties")


@pytest.mark.parametrize("models", [EVERY_ETS, OTHERS], ids=["every ETS", "others"])
def test_the_last_origin_is_worked_out(models, tmp_path):
    backtest = quietly(quarterly(36), models, h=10, folds=1)
    assert_worked_out(pt.write_excel(backtest, tmp_path / "a.xlsx"), backtest, 0)


def test_a_chosen_origin_with_frozen_parameters_and_a_missing_value(tmp_path):
    y = quarterly().mask(np.arange(32) == 20)
    models = {name: (EVERY_ETS | OTHERS)[name] for name in ("MAdM", "direct")}
    backtest = quietly(y, models, h=2, window=19, gap=1, refit=False)
    path = pt.write_excel(backtest, tmp_path / "a.xlsx", origin="2016Q1")
    assert_worked_out(path, backtest, list(backtest.rows.origin).index(24))


def test_a_networks_regressors(tmp_path):
    y, x = quarterly().to_numpy(), pd.DataFrame({"price": np.arange(35.0) % 5})
    fit = pt.NNetAR(p=1, repeats=2).fit(y, xreg=x[:32])
    book = results(pt.write_excel(fit, tmp_path / "a.xlsx", xreg=x[32:]))
    python = fit.forecast(xreg=x[32:])["mean"]
    assert column(book["Forecast"], "Forecast") == pytest.approx(python.tolist())


@pytest.mark.parametrize(
    ("model", "is_formula"),
    [
        *((model, True) for model in BASELINES.values()),
        (pt.ETS("AAA"), True),
        (pt.Drift(lambda_=0), False),
    ],
    ids=repr,
)
def test_a_fit_has_its_training_scores_and_forecasts(model, is_formula, tmp_path):
    fit = model.fit(quarterly(20).mask(np.arange(20) == 17))
    path = pt.write_excel(fit, tmp_path / "a.xlsx", h=6)
    book, scores = results(path), fit.accuracy().drop("ACF1")
    (row,) = table(book["Summary"])
    assert [row[name] for name in scores.index] == pytest.approx(scores.tolist(), abs=1e-10)
    assert row["RelMAE"] == "undefined: needs a backtest"
    assert column(book["Forecast"], "Forecast") == pytest.approx(fit.forecast(6)["mean"].tolist())
    formulas = openpyxl.load_workbook(path, read_only=True)
    for sheet in ("Forecast", fit.method):
        assert (formulas[sheet]["C10"].data_type == "f") == is_formula


def test_parameters_from_other_data_are_not_estimated_again(tmp_path):
    fit = pt.Mean().fit(quarterly(12)).apply(quarterly(20))
    book = results(pt.write_excel(fit, tmp_path / "a.xlsx", h=1))
    assert column(book["Forecast"], "Forecast") == pytest.approx([quarterly(12).mean()])
