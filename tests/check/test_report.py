import json

import numpy as np
import openpyxl
import pytest

import parity as pt
from parity.check import Finding, Report, judge_labels, judge_numbers
from parity.check.display import just_enough_digits
from parity.check.hashes import backtest_hash
from parity.check.judge import ulps_between
from parity.check.tolerances import has_units

VERSION_1 = """{"format": 1, "ok": false, "verdict": "different", "title": "T", "headline": "H",
"sides": ["Python", "R"], "out_of_scope": [], "notes": [], "about": {}, "scores": {"m": {"MAPE": "inf"}},
"findings": [{"quantity": "q", "verdict": "different", "stage": "forecasts", "model": "m",
"compared": 2, "identical": 1, "different": 1, "tolerance": 1e-08, "note": "", "r_spread": "inf",
"differences": [{"where": "h 1", "left": 1.5, "right": "missing", "gap": "inf", "absolute": null,
"ulps": null}]}]}"""  # noqa: E501


def report_of(*verdicts):
    return Report("T", [Finding("q", verdict, compared=1) for verdict in verdicts])


@pytest.mark.parametrize(
    ("verdicts", "ok", "exit_code"),
    [
        ((), False, 3),
        (("identical", "within tolerance"), True, 0),
        (("identical", "not checked"), False, 3),
        (("not checked", "different", "identical"), False, 1),
    ],
)
def test_ok_needs_something_checked_and_nothing_amiss(verdicts, ok, exit_code):
    report = report_of(*verdicts)
    assert (report.ok, bool(report), report.exit_code) == (ok, ok, exit_code)
    assert str(report).startswith("T\n")


@pytest.mark.parametrize(
    ("left", "right", "tolerance", "verdict"),
    [
        (np.nan, np.nan, 0, "identical"),
        (np.inf, np.inf, 0, "identical"),
        (0.0, -0.0, 0, "within tolerance"),
        (5e-324, 0.0, 0, "different"),
        (1 + 1e-11, 1, 1e-10, "within tolerance"),
        (1 + 1e-9, 1, 1e-10, "different"),
        (np.nan, 1, 1e300, "different"),
        (1, np.inf, 1e300, "different"),
        (-np.inf, np.inf, 1e300, "different"),
    ],
)
def test_verdicts(left, right, tolerance, verdict):
    assert judge_numbers("q", [left], [right], tolerance).verdict == verdict


def test_one_bad_element_is_not_averaged_away():
    left = np.ones(100_000)
    left[[5, 777]] += [1e-12, 1e-9]
    finding = judge_numbers("q", left, np.ones(100_000), 1e-10)
    assert (finding.verdict, finding.identical, finding.different) == ("different", 99_998, 1)
    assert [each.where for each in finding.differences] == ["777"]


def test_other_lengths_differ():
    assert judge_numbers("q", [1], [1, 1], 1).verdict == "different"
    assert judge_labels("q", ["a"], []).verdict == "different"


def test_ulps_count_doubles_across_zero():
    assert ulps_between(1.0, np.nextafter(1, 2)) == 1
    assert ulps_between(-5e-324, 5e-324) == 2


@pytest.mark.parametrize(
    ("left", "right", "shown"),
    [
        (1.23456789, 2.3456789, ("1.235", "2.346")),
        (1.23456789, 1.23456889, ("1.234568", "1.234569")),
        (0.1 + 0.2, 0.3, ("0.30000000000000004", "0.3")),
        (123456.7, 654321.1, ("123457", "654321")),
        (1e300, 2e300, ("1e+300", "2e+300")),
        (1.2345678e20, 2.2345678e20, ("1.235e+20", "2.235e+20")),
    ],
)
def test_just_enough_digits(left, right, shown):
    assert just_enough_digits(left, right) == shown


def test_multiplicative_parts_have_no_units():
    names = ["l", "b", "s0", "residuals", "alpha"]
    assert [has_units(name, "ETS(M,Ad,M)") for name in names] == [True, True, False, False, False]
    assert [has_units(name, "ETS(A,Md,A)") for name in names] == [True, False, True, True, False]


@pytest.fixture
def report():
    return pt.compare(
        {"<b>": [0.1 + 0.2, np.inf, 1], "é": "=1"}, {"<b>": [0.4, 1, np.nan], "é": "x"}
    )


def test_json_is_strict_and_reads_back(report, tmp_path):
    text = report.to_json(tmp_path / "report.json")
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 1
    for source in (text, tmp_path / "report.json"):
        assert Report.from_json(source) == report


def test_format_1_stays_readable():
    report = Report.from_json(VERSION_1)
    assert report.table.loc[0, ["left", "right", "gap"]].tolist() == [1.5, "missing", np.inf]
    assert report.scores == {"m": {"MAPE": np.inf}}
    assert "R itself changes too" in str(report)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "{}",
        "nowhere.json",
        VERSION_1.replace(": 1,", ": 2,", 1),
        VERSION_1.replace("diff", ""),
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(pt.InputError, match="Cannot read a report"):
        Report.from_json(text)


def test_html_escapes_the_users_text(report):
    assert "&lt;b&gt;" in report._repr_html_()
    assert "<b>" not in report._repr_html_()


def test_to_excel(report, tmp_path):
    report.to_excel(tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    assert {"different", 'result["<b>"]'} <= cells


def test_a_report_belongs_to_one_backtest():
    y = np.arange(30.0) ** 2
    backtest = pt.backtest(y, pt.Drift())
    report = Report("T", [], about={"backtest_hash": backtest_hash(backtest)})
    assert report.belongs_to(pt.backtest(y, pt.Drift()))
    others = [
        pt.backtest(y + 1, pt.Drift()),
        pt.backtest(y, pt.Drift(), period=4),
        pt.backtest(y, pt.Drift(), refit=False),
        pt.backtest(y, {"other": pt.Drift()}),
    ]
    assert not any(map(report.belongs_to, others))
    assert not report_of("identical").belongs_to(backtest)


def test_a_report_vouches_for_one_fit_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("PARITY_NO_R", "1")
    y = pt.datasets.us_inflation()
    fit, other = (pt.ETS("ANN", alpha=alpha).fit(y) for alpha in (0.3, 0.4))
    report = pt.check_r(fit)
    assert (report.belongs_to(fit), report.belongs_to(other)) == (True, False)
    with pytest.raises(pt.InputError, match="cannot vouch"):
        pt.write_excel(other, tmp_path / "a.xlsx", check=report)
