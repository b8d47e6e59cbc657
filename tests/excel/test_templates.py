"""A user's own styles and captions, the blank workbooks, and a Report as a workbook."""

from zipfile import ZipFile

import pytest

import parity as pt
from parity.check import judge_numbers
from parity.excel.blanks import write_blanks
from parity.excel.template import SHIPPED
from tests.excel.cases import quarterly
from tests.excel.reading import results, table


def cells_of(path):
    """Each sheet's cells. The rest of the file depends on openpyxl's version."""
    with ZipFile(path) as package:
        sheets = [name for name in package.namelist() if name.startswith("xl/worksheets/sheet")]
        return [package.read(name).split(b"sheetData>")[1] for name in sheets]


def test_the_shipped_blank_workbooks_are_current(tmp_path):
    for path in write_blanks(tmp_path):
        is_current = cells_of(path) == cells_of(SHIPPED / path.name)
        assert is_current, "Run scripts/make_blank_workbooks.py."


def test_a_template_changes_only_what_it_names(tmp_path):
    (tmp_path / "captions.toml").write_text('[summary]\ntitle = "=Prüfung"', "utf-8")
    (tmp_path / "styles.toml").write_text('[roles]\nheader = { fill = "AA0000" }')
    backtest = pt.backtest(quarterly(12), pt.Naive())
    summary = results(pt.write_excel(backtest, tmp_path / "a.xlsx", template=tmp_path))["Summary"]
    assert (summary["A1"].value, summary["A6"].value) == ("=Prüfung", "Scores")
    assert (summary["A7"].fill.fgColor.rgb, summary["A7"].font.b) == ("00AA0000", True)


@pytest.mark.parametrize(
    ("styles", "message"),
    [
        ("[roles]\nheadr = {}", "roles.headr .* not a setting"),
        ('[roles]\nheader = { fill = "red" }', "RRGGBB"),
        ('[font]\nsize = "big"', "from 1 to 409"),
        ("[charts]\nmodels = []", "RRGGBB"),
        ("[font", "must be TOML"),
    ],
)
def test_a_faulty_template_is_refused(tmp_path, styles, message):
    (tmp_path / "styles.toml").write_text(styles)
    with pytest.raises(pt.InputError, match=message):
        pt.write_excel(pt.Naive().fit([1, 2]), tmp_path / "a.xlsx", template=tmp_path)


def test_copying_never_loses_an_edit(tmp_path):
    styles = pt.copy_templates(tmp_path / "new")[0]
    assert len(pt.copy_templates(tmp_path / "new")) == 4
    styles.write_text("# mine")
    with pytest.raises(pt.InputError, match="there already"):
        pt.copy_templates(tmp_path / "new")
    assert styles.read_text() == "# mine"
    pt.copy_templates(tmp_path / "new", overwrite=True)
    assert styles.read_text() != "# mine"


def test_any_report_is_a_workbook(tmp_path):
    finding = judge_numbers("=x", [1, 0.1 + 0.2, float("inf")], [1, 0.3, 2], 0)
    report = pt.Report("A port", [finding], ("port", "legacy"))
    report.to_excel(tmp_path / "a.xlsx")
    sheet = results(tmp_path / "a.xlsx")["Report"]
    assert sheet["A4"].value == report.headline
    assert table(sheet, "Quantity")[0]["Different"] == 2
    assert any({"=x", 0.1 + 0.2, 0.3} <= set(row) for row in sheet.values)
    assert pt.verify_workbook(tmp_path / "a.xlsx").ok


def test_an_empty_report(tmp_path):
    pt.Report("Nothing", []).to_excel(tmp_path / "a.xlsx")
    assert results(tmp_path / "a.xlsx")["Report"]["A4"].value.startswith("Not checked")
