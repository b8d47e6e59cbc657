"""Each command gives the library's numbers, in each format, with the right exit code."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import parity as pt
from parity.cli.main import COMMANDS

BACKTEST = "y.csv -m naive -m drift --horizon 3 --window 24"


def library_backtest(y, **options):
    return pt.backtest(y, {"naive": pt.Naive(), "drift": pt.Drift()}, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_help(parity, command):
    outcome = parity(f"{command} --help")
    assert (outcome.code, outcome.out.split()[:3]) == (0, ["usage:", "parity", command])


def test_forecast_keeps_every_digit(parity, y):
    expected = pt.Drift().fit(y).forecast(3)
    table = parity("forecast y.csv -m drift --horizon 3 --format csv").table
    assert list(table.columns) == ["target", *expected.columns]
    assert table["target"].tolist() == ["2019-10", "2019-11", "2019-12"]
    assert table[expected.columns].to_numpy().tolist() == expected.to_numpy().tolist()
    rows = json.loads(parity("forecast y.csv -m drift --horizon 2019-12 --format json").out)
    assert rows == table.to_dict("records")


def test_forecast_for_people(parity):
    outcome = parity("forecast y.csv -m snaive --steps 1,12 --level 90 --summary --plot f.png")
    assert outcome.out.splitlines()[-3].split() == ["target", "mean", "lo90", "hi90"]
    assert "Seasonal naive" in outcome.out
    assert Path("f.png").read_bytes().startswith(b"\x89PNG")


def test_forecast_of_many(parity):
    table = parity("forecast two.csv -m naive -m meanf --horizon 2 --level none --format csv").table
    assert list(table.columns) == ["series", "model", "target", "h", "mean", "method"]
    assert table["series"].tolist() == ["north"] * 4 + ["south"] * 4


def test_forecast_with_regressors(parity, y):
    price = pt.read_series("future.csv")
    expected = pt.ARIMA((0, 1, 0)).fit(y, xreg=price).forecast(3, xreg=price)
    words = "forecast priced.csv -m arima(0,1,0) --xreg price --format csv --future"
    price[48:].to_csv("bare.csv", index=False)
    price.set_axis(price.index.strftime("%Y%m")).rename_axis("Period").to_csv("numbers.csv")
    for future in ("future.csv --horizon 3", "future.csv", "bare.csv", "numbers.csv"):
        assert parity(f"{words} {future}").table["mean"].tolist() == expected["mean"].tolist()


def test_standard_input(parity, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1\n2\n4\n")))
    assert parity("forecast - -m naive --horizon 1 --format csv").table["mean"].tolist() == [4]


def test_names_survive_every_format(parity):
    names = ['a "b", c', "two\nlines\x1b[2J"]
    pd.DataFrame({"unique_id": names * 2, "ds": [1, 1, 2, 2], "y": 1.5}).to_csv("n.csv")
    words = "forecast n.csv -m naive --horizon 1"
    assert parity(f"{words} --format csv").table["series"].tolist() == names
    assert [row["series"] for row in json.loads(parity(f"{words} --format json").out)] == names
    assert "\x1b" not in parity(words).out


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--horizon 3 --window 24", {"h": 3, "window": 24}),
        ("--steps 4 --first-origin 2018-06", {"h": [4], "first_origin": "2018-06"}),
        ("--folds 4 --step 2 --gap 1 --holdout 5", {"folds": 4, "step": 2, "gap": 1, "holdout": 5}),
        ("--refit never --period 6", {"refit": False, "period": 6}),
        ("--refit 3 --level 80 95 -j 1", {"refit": 3, "level": [80, 95]}),
    ],
)
def test_backtest_options(parity, y, words, options):
    expected = library_backtest(y, **options)
    words = f"backtest y.csv -m naive -m drift {words} --format csv"
    scores = parity(words).table.set_index("model")
    assert scores.to_dict() == expected.accuracy().to_dict()
    table = parity(f"{words} --show forecasts").table
    assert list(table.columns) == list(expected.forecasts.columns)
    assert table["forecast"].tolist() == expected.forecasts["forecast"].tolist()


def test_scores_and_costs(parity, y):
    table = parity(f"backtest {BACKTEST} --metric RMSE --by h --format csv --cost asymmetric(1,3)")
    costs = ["RMSE", pt.AsymmetricCost(1, 3)]
    expected = library_backtest(y, h=3, window=24).accuracy(costs, by="h").reset_index()
    assert table.table.to_dict() == expected.to_dict()


@pytest.mark.parametrize("table", ["accuracy", "verdict", "forecasts", "folds", "failures"])
def test_every_table_in_every_format(parity, table):
    words = f"backtest two.csv -m naive -m ets(MNN) --folds 9 --show {table}"
    header = parity(words).out.split("\n")[0].split()
    frame, rows = parity(f"{words} --format csv").table, parity(f"{words} --format json").out
    assert header == list(frame.columns)
    assert len(json.loads(rows, parse_constant=pytest.fail)) == len(frame)


def test_an_infinite_score_is_a_string_with_its_reason(parity):
    Path("zero.csv").write_text("1\n2\n3\n0\n")
    outcome = parity("backtest zero.csv -m naive --format json")
    assert json.loads(outcome.out)[0]["MAPE"] == "inf"
    assert "MAPE is infinite" in outcome.err


def test_final_trial(parity, y):
    expected = library_backtest(y, holdout=6).final_trial("drift")
    words = "backtest y.csv -m naive -m drift --holdout 6 --final-trial drift --format csv"
    assert parity(words).table["MAE"].tolist() == expected["MAE"].tolist()


def test_workbook_and_verify(parity):
    outcome = parity(f"backtest {BACKTEST} --cost trading --excel a.xlsx")
    assert (outcome.code, outcome.err) == (0, "Wrote a.xlsx\n")
    assert parity("verify a.xlsx --report r.json").code == 0
    assert pt.Report.from_json("r.json").ok
    book = openpyxl.load_workbook("a.xlsx")
    cell = next(cell for row in book["Summary"] for cell in row if cell.data_type == "f")
    cell.value = 1
    book.save("a.xlsx")
    assert parity("verify a.xlsx").code == 1


def test_audit_gives_the_backtest_s_scores(parity):
    Path("f.csv").write_text(parity(f"backtest {BACKTEST} --show forecasts --format csv").out)
    own = parity(f"backtest {BACKTEST} --format csv").table.set_index("model")
    audited = parity("audit f.csv --history y.csv --window 24 --excel a.xlsx --format csv").table
    pd.testing.assert_frame_equal(audited.set_index("model"), own, check_like=True)
    assert openpyxl.load_workbook("a.xlsx").sheetnames[0] == "Summary"


@pytest.mark.parametrize(
    ("header", "form"),
    [("Year,Month", "%Y,%m"), ("Period", "%Y%m"), ("Date", "%Y%m01"), ("Monat", "%b %y")],
)
def test_audit_reads_dates_as_a_series_file_has_them(parity, y, header, form):
    rows = (f"{y.index[n].strftime(form)},{y.iloc[n]},{y.iloc[n - 1]}" for n in range(30, 48))
    Path("f.csv").write_text("\n".join([f"{header},Actual,Last", *rows]))
    table = parity("audit f.csv --history y.csv --steps 1 --format csv").table
    assert table[["model", "RelMAE", "n"]].to_numpy().tolist() == [["Last", 1, 18]]


def test_compare(parity):
    table = parity(f"backtest {BACKTEST} --show forecasts --format csv").table
    table.to_csv("left.csv", index=False)
    table[::-1].to_csv("same.csv", sep=";", decimal=",")
    table.assign(forecast=table["forecast"] * (1 + 1e-8)).to_csv("right.csv")
    assert parity("compare left.csv same.csv").code == 0
    assert parity("compare left.csv right.csv --format csv").code == 1
    assert parity("compare left.csv right.csv --tolerance 1e-6 --key model,origin,h").code == 0


def test_compare_matches_months_with_r_s_dates(parity, y):
    y.to_timestamp()[::-1].to_csv("dates.csv")
    (y + 0.001).to_timestamp(how="end").to_csv("near.csv", date_format="%Y-%m-%d")
    y.shift(1, freq="M").to_timestamp().to_csv("late.csv")
    codes = [parity(f"compare y.csv {name}.csv").code for name in ("dates", "near", "late")]
    assert codes == [0, 1, 1]
    assert parity("compare near.csv y.csv --atol 0.01").code == 0


def test_a_file_without_dates_is_said_to_have_no_season(parity, y):
    y.to_csv("bare.csv", index=False)
    assert "--period" in parity("forecast bare.csv -m snaive").err
    assert parity("forecast bare.csv -m snaive --period 12").err == ""


def test_select(parity, y):
    choice = pt.select(y, 6, {"naive": pt.Naive(), "drift": pt.Drift()}, metric="MAE")
    words = "select y.csv -m naive -m drift --horizon 6 --metric MAE"
    assert f"Winner: {choice.winner}" in parity(words).out
    assert parity(f"{words} --format csv").table["MAE"].tolist() == choice.ranking["MAE"].tolist()
    forecast = parity(f"{words} --format csv --show forecast").table
    assert forecast["mean"].tolist() == choice.forecast()["mean"].tolist()
    assert "south" in parity(words.replace("y.csv", "two.csv")).out


def test_diagnose_reports_a_gap(parity, y):
    y.drop(y.index[20]).to_csv("gap.csv")
    assert str(y.index[20]) in parity("diagnose gap.csv").out
    rows = json.loads(parity("diagnose two.csv --format json").out)
    assert [(row["series"], row["period"]) for row in rows] == [("north", 12), ("south", 12)]


def test_leaks_in_python(parity, y):
    Path("f.py").write_text(
        "def fair(y, n): return y.iloc[n - 1]\n"
        "def leaky(y, n): return y.iloc[n]\n"
        "def broken(y, n): return 1 / 0\n"
    )
    codes = [parity(f"leaks f.py:{name} y.csv").code for name in ("fair", "leaky", "broken", "no")]
    assert codes == [0, 1, 3, 2]
    y.drop(y.index[20]).to_csv("gap.csv")
    assert parity("leaks f.py:leaky gap.csv --gaps ignore").code == 1


def test_templates(parity):
    written = parity("templates blank").out.splitlines()
    assert sorted(Path(path).suffix for path in written) == [".toml", ".toml", ".xlsx", ".xlsx"]
    assert parity("templates blank --overwrite --format csv").table["path"].tolist() == written


def test_without_r(parity, monkeypatch):
    monkeypatch.setenv("PARITY_NO_R", "1")
    outcome = parity(f"check {BACKTEST}")
    assert (outcome.code, "not checked" in outcome.out) == (3, True)
    status = parity("r status --format json")
    assert (status.code, json.loads(status.out)["ok"]) == (3, False)


def test_demo_replays_without_r(parity, monkeypatch):
    monkeypatch.setenv("PARITY_NO_R", "1")
    outcome = parity("demo --out a/b --format csv")
    np.testing.assert_allclose(outcome.table["RMSE"][:2], [0.7941786, 0.8469242], atol=1e-7)
    assert "recorded answers" in outcome.err
    assert "parity r install" in outcome.err
    assert "stale" not in outcome.err
    assert Path("a/b/audit.xlsx").is_file()


@pytest.mark.live_r
def test_check_records_and_replays(parity, monkeypatch):
    words = "check two.csv -m naive -m drift --folds 3 --sample 1 --format json"
    live = parity(f"{words} --record answers --report report.xlsx")
    assert (live.code, json.loads(live.out)["about"]["answers"]) == (0, "live")
    assert Path("report.xlsx").is_file()
    monkeypatch.setenv("PARITY_NO_R", "1")
    replayed = parity(f"{words} --replay answers")
    assert (replayed.code, json.loads(replayed.out)["about"]["answers"]) == (0, "replayed")
    assert parity(f"{words} --replay answers --horizon 2").code == 3


@pytest.mark.live_r
def test_leaks_in_r(parity):
    Path("f.R").write_text(
        "fair <- function(y, n) y[n]\n"
        "leaky <- function(y, n) y[n + 2]\n"
        "weekly <- function(y, n) y[n + (frequency(y) != 7)]\n"
    )
    codes = [parity(f"leaks f.R:{name} y.csv").code for name in ("fair", "leaky", "misspelt")]
    assert codes == [0, 1, 2]
    assert parity("leaks f.R:weekly y.csv --period 7").code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "usage"),
        ("predict", "invalid choice"),
        ("forecast absent.csv", "absent.csv: Cannot open"),
        ("forecast y.csv -m prophet", 'Unknown model "prophet"'),
        ("forecast y.csv -m naive --horizon 0", "at least 1"),
        ("forecast y.csv -m naive --horizon 2001-01", "already runs to"),
        ("forecast y.csv -m naive --level 120", "level"),
        ("forecast y.csv --value sales", "matches no columns"),
        ("forecast priced.csv --xreg price", "--future"),
        ("backtest priced.csv -m arima --xreg price", "--xreg-known"),
        ("backtest priced.csv -m naive --xreg price --xreg-known", "regressors"),
        ("backtest y.csv -m naive --window 500", "500"),
        ("backtest y.csv --horizon 2 --steps 2", "not allowed with"),
        ("backtest y.csv --refit sometimes", "always, never"),
        ("backtest y.csv --final-trial ets", "--holdout"),
        ("backtest y.csv --holdout 3 --final-trial ets --show folds --format csv", "one table"),
        ("backtest y.csv -j 0", "n_jobs"),
        ("verify y.csv", "y.csv"),
        ("compare - -", "Only one file"),
        ("leaks f.R y.csv", "legacy.R:forecast"),
        ("demo --out y.csv", "Cannot make the folder"),
    ],
)
def test_bad_input(parity, words, message):
    outcome = parity(words)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--excel absent/a.xlsx", "does not exist"),
        ("--excel a.csv", "must end in .xlsx"),
        ("--excel y.xlsx", "would be overwritten"),
        ("--excel link.xlsx", "would be overwritten"),
        ("--excel a.xlsx --report ./a.xlsx", "both name"),
        ("--plot a.doc", "png"),
        ("--plot .", "not a file"),
        ("--metric RMES", "RMES"),
        ("--cost trading(fee=1)", "fee"),
        ("--by week", "--by"),
        ("--by h,h", "repeats a key"),
        ("--template house", "--excel"),
        ("--benchmark theta", "none of the models"),
    ],
)
def test_options_are_checked_before_the_work(parity, folder, monkeypatch, y, words, message):
    y.to_timestamp().to_excel("y.xlsx")
    Path("link.xlsx").symlink_to("y.xlsx")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(pt, "backtest", pytest.fail)
    outcome = parity(f"check y.xlsx {words}")
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
