"""Verifying a workbook that has come back. test_libreoffice.py has those saved by LibreOffice."""

from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

import parity as pt
from tests.excel.cases import quarterly
from tests.excel.reading import edited

STORED = Path(__file__).parents[2] / "fixtures" / "workbook_format_1.xlsx"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    backtest = pt.backtest(quarterly(16), {"naive": pt.Naive()})
    return pt.write_excel(backtest, tmp_path_factory.mktemp("excel") / "audit.xlsx")


def test_a_workbook_of_format_1_still_verifies():
    report = pt.verify_workbook(STORED)
    assert report.ok
    assert report.table["compared"].min() > 10


def test_an_untouched_export_is_identical(exported):
    assert pt.verify_workbook(exported).verdict == "identical"


def test_a_program_that_stores_no_results_changes_nothing(exported, tmp_path, capfd):
    report = pt.verify_workbook(edited(exported, tmp_path / "a.xlsx", {}))
    assert report.ok
    assert "stored no results" in str(report)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("cell", "value", "kind"),
    [
        ("Summary!C8", 0.5, "overwritten formulas"),
        ("naive!D7", None, "overwritten formulas"),
        ("Summary!C8", "=AVERAGE(naive!E5:E9)", "changed formulas"),
        ("Data!C6", quarterly(16).iloc[1] * (1 + 1e-12), "edited inputs"),
        ("Data!C6", None, "edited inputs"),
        ("Data!C6", "=Data!C5", "edited inputs"),
        ("Inputs!B6", 0.5, "edited inputs"),
        ("Summary!A8", "another name", "edited inputs"),
        ("Data!Z99", 1, "edited inputs"),
    ],
)
def test_each_change_is_named_by_cell(exported, tmp_path, cell, value, kind):
    report = pt.verify_workbook(edited(exported, tmp_path / "a.xlsx", {cell: value}))
    assert report.exit_code == 1
    assert report.differences[["where", "quantity"]].to_numpy().tolist() == [[cell, kind]]


@pytest.mark.parametrize(
    ("written", "ok"),
    [("31.619", True), ("31\u202f619", True), ("31'619", True), ("3,161.9", False)],
)
def test_a_number_in_a_sentence_may_follow_the_readers_locale(tmp_path, written, ok):
    path = pt.write_excel(pt.Naive().fit([0, 31619]), tmp_path / "a.xlsx")
    with ZipFile(path) as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"by 31,619", f"by {written}".encode()))
    assert pt.verify_workbook(tmp_path / "b.xlsx").ok == ok


def test_removed_and_added_sheets(exported, tmp_path):
    book = openpyxl.load_workbook(exported)
    book["Notes"].title = "Mine"
    book.save(tmp_path / "a.xlsx")
    report = pt.verify_workbook(tmp_path / "a.xlsx")
    assert report.differences["where"].tolist() == ["Notes"]
    assert "Mine" in report.out_of_scope[0]

    del book["Seal"]
    book.save(tmp_path / "a.xlsx")
    assert pt.verify_workbook(tmp_path / "a.xlsx").exit_code == 3


@pytest.mark.parametrize(
    ("change", "message"), [({"Seal!B1": 2}, "Upgrade"), ({"Seal!A2": "AAAA"}, "seal of")]
)
def test_a_later_format_and_a_damaged_seal(exported, tmp_path, change, message):
    with pytest.raises(pt.InputError, match=message):
        pt.verify_workbook(edited(exported, tmp_path / "a.xlsx", change))


@pytest.mark.parametrize("content", [None, b"", b"date,value\n", b"PK\x05\x06" + bytes(18)])
def test_what_is_no_workbook(tmp_path, content):
    if content is not None:
        (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(pt.InputError, match="Cannot read"):
        pt.verify_workbook(tmp_path / "a.xlsx")
