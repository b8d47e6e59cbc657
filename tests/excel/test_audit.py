"""What an exported workbook holds, and what the export refuses."""

import re
from zipfile import ZipFile

import ironcalc
import numpy as np
import openpyxl
import pandas as pd
import pytest

import parity as pt
from parity.check.findings import Finding
from parity.check.hashes import backtest_hash
from parity.excel import audit, formulas
from parity.excel.sheets import data
from parity.metrics import Metric, actual, error, forecast, largest, mean, sqrt
from tests.excel.cases import BASELINES, COSTS, many, quarterly, quietly
from tests.excel.reading import assert_scores, assert_verdict, check_line, column, results, table

IN_EXCEL_2016 = (
    "ABS AND AVERAGE AVERAGEIFS COLUMNS COUNT COUNTA COUNTIF COUNTIFS EXP FIND FIXED IF IFERROR "
    "INDEX INT ISNUMBER LEFT LN LOG10 MATCH MAX MIN N NOT OR ROUND ROW ROWS SIGN SMALL SQRT SUM "
    "SUMIFS SUMPRODUCT SUMSQ TDIST"
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.xlsx"


@pytest.fixture(scope="module")
def backtest():
    return quietly(quarterly(), {"naive": pt.Naive(), "ets": pt.ETS("AAA")}, h=2, folds=8, level=80)


@pytest.fixture(scope="module")
def exported(backtest, tmp_path_factory):
    target = tmp_path_factory.mktemp("excel") / "audit.xlsx"
    return pt.write_excel(backtest, target, costs=COSTS, metrics="all")


def test_it_opens_on_the_summary_which_pandas_can_read(backtest, exported):
    assert results(exported).active.title == "Summary"
    cells = pd.read_excel(exported, header=None)
    top = cells.index[cells[0] == "Model"][0]
    header = ["Model", "ME", "MAE", "RMSE", "MPE", "MAPE", "MASE", "RelMAE", "Direction"]
    assert cells.iloc[top, :9].tolist() == header
    assert cells.iloc[top + 1 : top + 3, 2].tolist() == pytest.approx(backtest.accuracy()["MAE"])
    assert cells.iloc[top + 3].isna().all()


def test_a_model_sheet_has_the_familiar_columns(exported):
    book = openpyxl.load_workbook(exported)
    assert book["naive"]["C5"].value == "=Data!G$27"
    cells = [book["ets"][f"{letter}6"].value for letter in "BDEFGH"]
    parts = ["Data!C29", "B6-C6", "ABS(D6)", "D6^2", "D6/B6", "ABS(G6)"]
    assert all(
        cell.startswith("=") and part in cell for cell, part in zip(cells, parts, strict=True)
    )


def test_observations_stand_once_and_to_the_last_bit(exported):
    book, observations = openpyxl.load_workbook(exported), set(quarterly())
    assert column(book["Data"], "Value") == quarterly().tolist()
    found = [cell for sheet in book for row in sheet.values for cell in row if cell in observations]
    assert len(found) == len(observations)


def test_only_plain_formulas_of_excel_2016_with_a_result_each(exported, path):
    fit = pt.NNetAR(p=1, repeats=1, lambda_=0).fit(quarterly())
    for workbook in (exported, pt.write_excel(fit, path)):
        with ZipFile(workbook) as package:
            assert not [name for name in package.namelist() if re.search("vba|external", name)]
            sheets = [name for name in package.namelist() if "worksheets/" in name]
            xml = "".join(package.read(name).decode() for name in sheets)
        text = re.sub(
            "\"[^\"]*\"|'[^']*'", "", " ".join(re.findall("<f(?: [^>/]*)?>(.*?)</f>", xml))
        )
        assert (
            {"IF", "AVERAGE"} < set(re.findall(r"([\w.]+)\(", text)) <= set(IN_EXCEL_2016.split())
        )
        assert not re.search('t="(array|e)"|TargetMode="External"', xml)
        assert len(re.findall("<f[ >]", xml)) == len(re.findall('(?:</f>|si="\\d+"/>)<v>', xml))


def test_inputs_formulas_and_pasted_values_look_different(exported):
    book = results(exported)
    cells = [book["Data"]["C5"], book["naive"]["C5"], book["ets"]["C5"]]
    assert len({(cell.fill.fgColor.rgb, cell.font.color.rgb) for cell in cells}) == 3


def test_a_score_links_to_its_column(exported):
    summary = openpyxl.load_workbook(exported)["Summary"]
    cell = next(row[2] for row in summary.iter_rows() if row[0].value == "ets")
    assert cell.hyperlink.location == "'ets'!E5"


def test_another_benchmark_and_exact_ties(backtest, path):
    book = results(pt.write_excel(backtest, path, benchmark="ets", tie_tolerance=0))
    assert_scores(table(book["Summary"]), backtest.accuracy(benchmark="ets", tie_tolerance=0))
    assert_verdict(book, backtest.verdict("ets"))


def test_a_users_own_metrics(path):
    y = pd.Series([3.0, 1, 2, 0, 4, 2, 5, 1])
    own = [
        Metric("Rooted", mean(sqrt(error))),
        Metric("Over forecast", mean(actual / forecast)),
        Metric("Worst", largest(-(error**2) / 2 - (1 - error))),
        Metric("Called", lambda actuals, forecasts: float(np.median(actuals - forecasts))),
    ]
    backtest = pt.backtest(y, {"naive": pt.Naive(), "mean": pt.Mean()})
    book = results(pt.write_excel(backtest, path, metrics=own))
    assert_scores(table(book["Summary"], "Further scores"), backtest.accuracy(own))


def test_forecasts_from_elsewhere_say_what_needs_the_history(path):
    frame = pd.DataFrame({"actual": [0.0, 2, 4], "plan": [1.0, 1, 2], "vendor": [1.0, 2, 3]})
    book = results(pt.write_excel(pt.Backtest.from_frame(frame), path))
    plan = table(book["Summary"])[0]
    assert (plan["MAE"], plan["MAPE"]) == (pytest.approx(4 / 3), "infinite: an actual is 0")
    assert all("history" in plan[name] for name in ("MASE", "RelMAE", "Direction"))
    assert book["Summary"]["A5"].value == "By MAE, vendor is best."


def test_many_series_share_a_sheet_for_each_model(path):
    backtest = many()
    book = results(pt.write_excel(backtest, path))
    assert not set(book.sheetnames) & set(backtest.panel.ids)
    assert len(table(book["By series"])) == 4 * len(backtest.predictions)


def test_study_2_has_one_origin_and_a_row_for_each_step(path):
    y = pt.datasets.nonfarm_payrolls()
    backtest = pt.backtest(y, BASELINES, h=45, folds=1)
    book = results(pt.write_excel(backtest, path))
    mae = {row["Model"]: row["MAE"] for row in table(book["Summary"])}
    assert (mae["drift"], mae["trend"]) == pytest.approx((1306.7902, 1346.1831))
    assert_scores(table(book["By step"]), backtest.accuracy(by="h"), y.max())
    assert_verdict(book, backtest.verdict())


def test_many_steps_are_thinned_and_the_sheet_says_so(path):
    sheet = results(pt.write_excel(pt.backtest(quarterly(99), pt.Naive(), h=70, folds=2), path))
    steps = column(sheet["By step"], "Step")
    assert (len(steps), steps[0], steps[-1]) == (60, 1, 70)
    assert "60 evenly spaced steps of 70" in sheet["By step"]["A2"].value


def test_long_expanding_windows_add_only_what_is_new(path, monkeypatch):
    monkeypatch.setattr(data, "LONG_WINDOW", 5)
    backtest = pt.backtest(quarterly(), BASELINES, step=2)
    pt.write_excel(backtest, path)
    assert openpyxl.load_workbook(path)["Fits"]["D6"].value == "=D5+COUNT(Data!C21:C22)"
    assert_scores(table(results(path)["Summary"]), backtest.accuracy())


@pytest.mark.parametrize(
    "y", [np.arange(20) * 0.1, np.full(20, 0.1), np.resize([0.1, 0.2, -0.3, 0, 0], 20)]
)
def test_data_on_which_rounding_decides_is_still_exported(y, path):
    backtest = pt.backtest(y, BASELINES, h=2, window=5)
    book = results(pt.write_excel(backtest, path, metrics="ACF1"))
    assert_scores(table(book["Summary"]), backtest.accuracy())
    assert check_line(book, "Reconciliation").startswith("Pass")


def test_names_that_xml_cannot_hold_are_spelled_out(path):
    y = quarterly(12).rename("=SUM(A1)\x01")
    book = results(pt.write_excel(pt.backtest(y, {"a\x00\ufffe[r]{0}": pt.Naive()}), path))
    assert table(book["Summary"])[0]["Model"] == "a\\x00\\ufffe[r]{0}"
    assert (book["Data"]["A5"].value, book["Data"]["A5"].data_type) == ("=SUM(A1)\\x01", "s")


def test_a_wrong_formula_is_never_written(backtest, path, monkeypatch):
    path.write_bytes(b"the old file")
    monkeypatch.setitem(formulas._FUNCTIONS, "sqrt", "ABS")
    with pytest.raises(pt.ParityError, match=r"Summary!D8 gives"):
        pt.write_excel(backtest, path)
    assert path.read_bytes() == b"the old file"
    assert list(path.parent.iterdir()) == [path]


def test_past_the_row_limit_it_says_how_to_narrow(backtest, path, monkeypatch):
    monkeypatch.setattr(audit, "LAST_ROW", 19)
    with pytest.raises(pt.InputError, match=r"16 is past the limit of 15\. Use fewer origins"):
        pt.write_excel(backtest, path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"origin": "2011Q1"}, "origins run from 2015Q3 to 2017Q2"),
        ({"series": "south"}, "No series 'south'"),
        ({"benchmark": "arima"}, "no model 'arima'"),
        ({"costs": "MAE"}, "go to metrics="),
        ({"h": 3}, "only to a Fit"),
        ({"check": "yes"}, "Report from check_r"),
        ({"check": pt.Report("Another", [])}, "cannot vouch"),
        ({"template": "nowhere"}, "not a folder with"),
    ],
)
def test_bad_options_are_refused(backtest, path, options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.write_excel(backtest, path, **options)
    assert not path.exists()


def test_a_name_that_excel_would_refuse(backtest, tmp_path):
    with pytest.raises(pt.InputError, match=r"must end in \.xlsx"):
        pt.write_excel(backtest, tmp_path / "audit.xls")


def test_an_infinite_score_is_not_reconciled_with_an_undefined_one(path):
    backtest = pt.backtest([1, 2, 3, 4, 0, 5], pt.Naive())
    differs = Finding("MAPE", "different", "metrics", "Naive", compared=1, different=1)
    about = {"backtest_hash": backtest_hash(backtest)}
    scores = {"Naive": {"MAPE": np.nan, "MPE": -np.inf}}
    report = pt.Report("Planted", [differs], about=about, scores=scores)
    rows = table(results(pt.write_excel(backtest, path, check=report))["Reconciliation"])
    assert [row["Score"] for row in rows if row["Result"] != "pass"] == ["MAPE"]


def test_rs_agreement_lapses_when_an_observation_is_edited(path):
    backtest = pt.backtest([1, 2, 3, 4, 6, 5], pt.Naive())
    same = Finding("values", "identical", compared=1, identical=1)
    report = pt.Report("Planted", [same], about={"backtest_hash": backtest_hash(backtest)})
    book = results(pt.write_excel(backtest, path, check=report))
    line = next(row[1] for row in book["Summary"].iter_rows() if row[0].value == "R check")
    assert line.value.startswith("Identical")
    live = ironcalc.load_from_xlsx(str(path))
    live.set_user_input(book.sheetnames.index("Data"), 5, 3, "9")
    live.evaluate()
    assert live.get_cell_value(0, line.row, line.column).startswith("Not checked")


@pytest.mark.live_r
def test_rs_scores_are_reconciled(backtest, path):
    report = pt.check_r(backtest)
    book = results(pt.write_excel(backtest, path, check=report))
    rows = {(row["Model"], row["Score"]): row for row in table(book["Reconciliation"])}
    assert rows["ets", "MASE"]["R"] == report.scores["ets"]["MASE"]
    assert rows["ets", "p-value"]["R"] == report.scores["ets"]["DM_p"]
    assert {row["Result"] for row in rows.values()} == {"pass"}
    assert check_line(book, "R check").startswith(report.headline)
    assert book["R check"]["A4"].value == report.headline

    report.scores["ets"]["MASE"] *= 1 + 1e-8
    book = results(pt.write_excel(backtest, path, check=report))
    assert check_line(book, "Reconciliation").startswith("Fail: 1 of")
