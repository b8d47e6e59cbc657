"""What a reader sees: formats, widths, headers and charts."""

import openpyxl
import pytest

import parity as pt
from parity.excel.template import SHIPPED
from tests.excel.cases import quarterly


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """Data in billions, with costs in the columns beneath the scores."""
    models = {"naive": pt.Naive(), "the forecast that the sales team made": pt.Drift()}
    backtest = pt.backtest(quarterly(16) * 1e9, models, h=2)
    costs = [pt.AsymmetricCost(over=over, under=3, name=f"cost {over}") for over in range(1, 8)]
    path = pt.write_excel(backtest, tmp_path_factory.mktemp("excel") / "a.xlsx", costs=costs)
    return openpyxl.load_workbook(path, data_only=True)


def width(cell):
    return cell.parent.column_dimensions[cell.column_letter].width


def test_a_score_keeps_its_decimals_above_a_large_cost(book):
    scores = next(row for row in book["Summary"].iter_rows() if row[0].value == "naive")
    formats = [cell.number_format for cell in scores[1:9]]
    assert formats == [*["#,##0"] * 3, *['0.00"%"'] * 2, "0.0000", "0.0000", "0.0%"]


def test_large_numbers_widen_their_columns(book):
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    large = [cell for cell in cells if cell.number_format == "#,##0" and cell.data_type == "n"]
    assert all(len(f"{cell.value or 0:,.0f}") + 1 < width(cell) for cell in large)
    assert width(book["Data"]["C5"]) > len("-20,000,000,000")


def test_a_long_header_gets_room(book):
    assert book["Losses"].row_dimensions[4].height > 60
    header = next(cell for cell in book["Folds"][4] if cell.value == "MASE denominator")
    assert width(header) > len("denominator") + 2


def test_a_blank_workbook_has_no_format_that_large_numbers_overflow():
    sheet = openpyxl.load_workbook(SHIPPED / "score_a_forecast.xlsx")["Forecasts"]
    assert {cell.number_format for cell in sheet[5][1:9]} == {"General"}


def test_charts_store_their_points(book):
    path, bars, _ = book["Summary"]._charts
    actual, shown = path.series[0], list(book["Chart data"].values)[4:]
    assert [float(each.v) for each in actual.val.numRef.numCache.pt] == pytest.approx(
        [row[1] for row in shown]
    )
    assert [each.v for each in actual.cat.strRef.strCache.pt] == [row[0] for row in shown]
    assert actual.tx.strRef.strCache.pt[0].v == "Actual"
    assert path.y_axis.numFmt.formatCode == "#,##0"
    assert bars.series[0].cat.strRef.strCache.pt[0].v == "naive"


def test_a_fits_error_is_written_with_separators(tmp_path):
    path = pt.write_excel(pt.Naive().fit([0, 31619.2]), tmp_path / "a.xlsx")
    verdict = openpyxl.load_workbook(path, data_only=True)["Summary"]["A4"].value
    assert "misses by 31,619 on average" in verdict


def test_a_report_prints_one_page_wide(tmp_path):
    pt.compare(lambda: [1 / 3, 2.0], lambda: [100 / 3, 200.0]).to_excel(tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Report"].page_setup.fitToWidth in (None, 1)
