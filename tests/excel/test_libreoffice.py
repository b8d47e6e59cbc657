"""A second engine, made to recalculate everything. It is started once, for all of these."""

import re
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest

import parity as pt
from tests.excel.cases import BASELINES, COSTS, awkward, many, quarterly, quietly
from tests.excel.reading import (
    assert_scores,
    assert_verdict,
    check_line,
    column,
    edited,
    recalculated,
    results,
    table,
)

pytestmark = pytest.mark.libreoffice

ROLLING = {"h": 2, "window": 12, "gap": 1, "refit": 3}
NAMES = ["=1+1", "#N/A", "a/b", "A/B", "x" * 300, 'it\'s "so" <&>', "Data", "_x0041_", "R1C1", "北"]
EDITS = {"changed": (18, 55.5), "blanked": (29, np.nan)}
MODELS = {
    "damped": pt.ETS("MAM", damped=True),
    "growth": pt.ETS("MMN"),
    "logged": pt.ETS("AAA", lambda_=0),
    "direct": pt.DirectNNet(lags=2, diffs=1, size=2, maxit=20),
    "nnetar": pt.NNetAR(p=2, size=2, repeats=2),
}


def rolling(y):
    return quietly(y, BASELINES | {"ets": pt.ETS("ANN")}, **ROLLING)


def with_false_result(path, target):
    with ZipFile(path) as source, ZipFile(target, "w") as copy:
        for name in source.namelist():
            part = source.read(name)
            if name == "xl/worksheets/sheet1.xml":
                part, count = re.subn(rb'(<c r="C8".*?<v>)[^<]*', rb"\g<1>999", part, count=1)
                assert count == 1
            copy.writestr(name, part)
    return target


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """By name: each workbook as LibreOffice saved it, and under "<name> before" as it went in."""
    folder = tmp_path_factory.mktemp("workbooks")

    def export(name, source, **options):
        return pt.write_excel(source, folder / f"{name}.xlsx", **options)

    plain = export("plain", rolling(quarterly()))
    priced = export("priced", rolling(quarterly()), costs=pt.AsymmetricCost(over=1, under=1))
    inputs = {row[0].value: row[1].coordinate for row in openpyxl.load_workbook(priced)["Inputs"]}
    repricing = {
        f"Inputs!{inputs['Cost of a unit too much']}": 0.02,
        f"Inputs!{inputs['Significance level']}": 0.5,
    }
    pt.copy_templates(folder)
    paths = [
        plain,
        priced,
        export("awkward", awkward(), costs=COSTS, metrics="all"),
        export("many", many(), costs=COSTS, metrics="ACF1"),
        export("names", quietly(quarterly(16), dict.fromkeys(NAMES, pt.Drift()))),
        export("models", quietly(quarterly(), MODELS, h=6, folds=2)),
        with_false_result(plain, folder / "false.xlsx"),
        edited(priced, folder / "repriced.xlsx", repricing),
        edited(plain, folder / "tampered.xlsx", {"ets!D7": 0.0, "mean!E6": "=D6", "ets!C9": 1}),
        edited(folder / "score_a_forecast.xlsx", folder / "scores.xlsx", pasted_forecasts()),
        edited(folder / "damped_trend.xlsx", folder / "trend.xlsx", pasted_series()),
    ]
    for name, (position, value) in EDITS.items():
        change = {f"Data!C{position + 5}": None if np.isnan(value) else value}
        paths.append(edited(plain, folder / f"{name}.xlsx", change))
    again = recalculated(paths, tmp_path_factory.mktemp("saved"))
    return {path.stem: path for path in again} | {f"{path.stem} before": path for path in paths}


def test_a_planted_false_result_is_recalculated(saved):
    assert results(saved["false before"])["Summary"]["C8"].value == 999
    naive = rolling(quarterly()).accuracy().loc["naive", "MAE"]
    assert results(saved["false"])["Summary"]["C8"].value == pytest.approx(naive, rel=1e-12)
    assert pt.verify_workbook(saved["false before"]).differences["where"].tolist() == ["Summary!C8"]


@pytest.mark.parametrize(("name", "make"), [("awkward", awkward), ("many", many)])
def test_scores_and_verdict_equal_pythons(saved, name, make):
    book, backtest = results(saved[name]), make()
    assert_scores(table(book["Summary"]), backtest.accuracy())
    assert_scores(table(book["Summary"], "Costs"), backtest.accuracy(COSTS))
    assert_scores(table(book["By step"]), backtest.accuracy(by="h"))
    assert_verdict(book, backtest.verdict())
    assert set(column(book["Reconciliation"], "Result")) == {"pass"}
    if name == "many":
        assert_scores(table(book["By series"]), backtest.accuracy(by="series"))


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_observation_moves_the_baselines_and_makes_pasted_forecasts_stale(saved, name):
    position, value = EDITS[name]
    y, book = quarterly(), results(saved[name])
    before, y.iloc[position] = rolling(y), value
    after = rolling(y)
    assert_scores(table(book["Summary"])[:5], after.accuracy().iloc[:5])
    assert column(book["ets"], "Forecast") == pytest.approx(before.forecast_of("ets"))
    is_stale = before.rows.origin[before.rows.fold] >= position
    assert column(book["ets"], "Pasted forecast") == np.where(is_stale, "STALE", "current").tolist()
    assert f"{is_stale.sum()} of them are stale" in check_line(book, "Data")
    assert check_line(book, "Reconciliation").startswith("Fail")
    report = pt.verify_workbook(saved[name])
    assert report.differences["where"].tolist() == [f"Data!C{position + 5}"]


def test_the_verdicts_follow_the_inputs(saved):
    backtest = rolling(quarterly())
    winners = set()
    for name, over, alpha in (("priced", 1, 0.05), ("repriced", 0.02, 0.5)):
        book, costs = results(saved[name]), backtest.accuracy(pt.AsymmetricCost(over, 1))
        assert_scores(table(book["Summary"], "Costs"), costs)
        assert_verdict(book, backtest.verdict(alpha=alpha))
        best = costs["asymmetric_cost"].idxmin()
        assert book["Summary"]["A5"].value == f"By asymmetric cost, {best} is best."
        winners |= {best, book["Summary"]["A4"].value}
    assert len(winners) == 4


def test_odd_names_stay_text(saved):
    book = results(saved["names"])
    cells = [row[0] for row in book["Summary"].iter_rows(min_row=8, max_row=7 + len(NAMES))]
    assert [cell.data_type for cell in cells] == ["s"] * len(NAMES)
    assert [cell.value for cell in cells] == NAMES
    assert check_line(book, "Reconciliation").startswith("Pass")


@pytest.mark.parametrize("name", MODELS)
def test_workings_tie_to_the_backtest(saved, name):
    assert check_line(results(saved["models"]), f"{name} workings").startswith("Ties")


@pytest.mark.parametrize("name", ["plain", "awkward", "many", "names", "models"])
def test_saving_again_is_no_change(saved, name):
    pt.verify_workbook(saved[name]).assert_ok()


def test_tampering_is_named_after_saving_again(saved):
    found = pt.verify_workbook(saved["tampered"]).differences
    assert dict(zip(found["where"], found["quantity"], strict=True)) == {
        "ets!D7": "overwritten formulas",
        "mean!E6": "changed formulas",
        "ets!C9": "edited inputs",
    }


def pasted_forecasts():
    y = quarterly().to_numpy()
    cells = {f"History!B{row}": value for row, value in enumerate(y[:24], 5)} | {"Inputs!B5": 4}
    for row, actual in enumerate(y[24:], 5):
        cells |= {f"Forecasts!B{row}": actual, f"Forecasts!C{row}": 31, f"Forecasts!I{row}": y[23]}
    return cells | {"Forecasts!C7": None}


def test_the_blank_score_sheet_scores_what_is_pasted(saved):
    y, forecasts = quarterly().to_numpy(), np.where(np.arange(8) == 2, np.nan, 31)
    names = ["ME", "MAE", "RMSE", "MPE", "MAPE", "MASE", "RelMAE", "direction"]
    python = pt.accuracy(y[24:], forecasts, y[:24], 4, metrics=names, origin_value=y[23])
    (row,) = table(results(saved["scores"])["Summary"])
    assert list(row.values())[1:] == pytest.approx([*python, 7], rel=1e-10)


def with_a_gap():
    return quarterly().mask(np.arange(32) == 29)


def pasted_series():
    cells = {f"Series!B{row}": it for row, it in enumerate(with_a_gap(), 6) if not np.isnan(it)}
    return cells | dict(
        zip([f"Inputs!B{row}" for row in range(5, 10)], TREND.values(), strict=True)
    )


TREND = {"alpha": 0.4, "beta": 0.05, "phi": 0.93, "l": 19.0, "b": 0.5}


def test_the_blank_trend_sheet_forecasts_as_ets_does(saved):
    python = pt.ETS("AAN", damped=True).load(TREND, with_a_gap()).forecast(24)["mean"]
    found = column(results(saved["trend"])["Forecast"], "Forecast")
    assert found == pytest.approx(python.tolist(), rel=1e-10)
