"""Each way of saving a series gives the same result as a clean file."""

import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import parity as pt

MONTHS = pd.period_range("2019-11", periods=16, freq="M")
VALUES = np.round(np.random.default_rng(1).uniform(900, 3000, 16), 2)
CLEAN = pd.Series(VALUES, MONTHS)


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return pt.read_series(io.BytesIO(data), **options)


def text(row="{date},{value}", header="date,sales", date="%Y-%m", number=str, day="start"):
    moments = MONTHS.to_timestamp(how=day)
    rows = [
        row.format(date=moment.strftime(date), value=number(value), n=n, month=moment.month)
        for n, (moment, value) in enumerate(zip(moments, VALUES.tolist(), strict=True), 1)
    ]
    return "\n".join([header, *rows] if header is not None else rows) + "\n"


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def newest_first(content):
    header, *rows = content.splitlines()
    return "\n".join([header, *reversed(rows)])


def same(series, expected=CLEAN):
    pd.testing.assert_series_equal(series, expected, check_names=False, check_exact=True)


FORMS = {
    "clean": text(),
    "no header": text(header=None),
    "no last newline": text().strip(),
    "crlf": text().replace("\n", "\r\n"),
    "cr": text().replace("\n", "\r"),
    "tabs": text().replace(",", "\t"),
    "bars": text().replace(",", "|"),
    "spaces": text().replace(",", "   "),
    "semicolons and points": text().replace(",", ";"),
    "semicolons and decimal commas": text().replace(",", ";").replace(".", ","),
    "the same with no header": text(header=None).replace(",", ";").replace(".", ","),
    "quoted decimal commas": text('{date},"{value}"', number=german),
    "excel's sep line": "sep=;\n" + text().replace(",", ";"),
    "thousands by comma": text('{date},"{value}"', number="{:,.2f}".format),
    "thousands by point": text("{date};{value}", "Datum;Umsatz", number=german),
    "thousands by space": text(number=lambda value: f"{value:,}".replace(",", "\u202f")),
    "thousands by apostrophe": text(number=lambda value: f"{value:,}".replace(",", "'")),
    "currency": text('{date},"${value}"', number="{:,.2f}".format),
    "exponents": text(number="{:.5E}".format),
    "all quoted": text('"{date}","{value}"', '"date","sales"'),
    "spaces after commas": text('{date}, "{value}" ', "date, sales"),
    "headers in any case": text(header="  DATE , Net  Sales "),
    "title rows": 'Sales, by month, "net"\nSource:,head office\n\n' + text(),
    "a date as title": "2024-05-01\n" + text(),
    "a title and no header": "Sales\n" + text(header=None),
    "comments": "# made by a, b, c\n# on a Monday\n" + text(),
    "a row of units": text(header="date,sales\n,EUR"),
    "footnotes": text() + "\nSource: head office, 2024\n* provisional\n",
    "empty rows": text().replace("\n2020-03", "\n\n,\n  \n2020-03"),
    "empty columns": text(",{date},,{value},", ",date,,sales,"),
    "a comma ending each row": text("{date},{value},"),
    "a repeated header": text().replace("\n2020-03", "\ndate,sales\n2020-03"),
    "newest first": newest_first(text()),
    "write.csv": text('"{n}","{date}",{value}', '"","date","sales"'),
    "write.table": text('"{n}" "{date}" {value}', '"date" "sales"'),
    "dates as row names": text('"{date}",{value}', '"","x"'),
    "an unnamed pandas series": text(header=",0"),
    "year and month columns": text("{date},{month},{value}", "Year,Month,Sales", "%Y"),
    "Jahr and Monat": text("{date};{month};{value}", "Jahr;Monat;Wert", "%Y", german),
    "two levels of header": text(header="Price,Close\nTicker,AAPL\nDate,"),
    "year and month name": text(header="Year,Month,Sales", date="%Y,%B"),
    "dates across": f"store,{','.join(map(str, MONTHS))}\nnorth,{','.join(map(str, VALUES))}\n",
    "german months": text(date="%b %Y").replace("Mar", "Mär").replace("Dec", "Dez"),
    "fenced": f"```csv\n{text()}```\n",
    "units in brackets": text(header="date,sales\n(month),(EUR)"),
    "month ends": text(date="%Y-%m-%d", day="end"),
    "31.01.2020": text("{date};{value}", "Datum;Wert", "%d.%m.%Y", german, "end"),
    "01/31/20": text(date="%m/%d/%y", day="end"),
    "Jan 31, 2020": text('"{date}",{value}', date="%b %d, %Y", day="end"),
    **{
        date: text(date=date)
        for date in [
            *("%Y-%m-%d", "%Y/%m", "%b %Y", "%Y %b", "%B %Y", "%b-%y", "%YM%m", "%Ym%-m", "%Y%m"),
            *("%Y.%m", "%m.%Y", "%m/%Y", "%Y%m%d", "%d-%b-%Y", "%d%b%Y", "%Y-%m-%d %H:%M:%S"),
            *("%Y-%m-%dT%H:%M:%SZ", "%-m/%-d/%Y", "%d/%m/%Y"),
        ]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(form):
    same(read(FORMS[form]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    series = read(text(header="Période,Café €").encode(encoding))
    same(series)
    assert series.name == "Café €"


def test_another_encoding_is_named():
    unmarked = text().encode("utf-16-le")
    with pytest.raises(pt.InputError, match="--encoding"):
        read(unmarked)
    same(read(unmarked, encoding="utf-16-le"))
    assert read(text(header="Дата,Продажи").encode("cp1251"), encoding="cp1251").name == "Продажи"


@pytest.mark.parametrize("marker", ["NA", ".", "", "#N/A", "NaN", "null", '""'])
@pytest.mark.parametrize("row", [0, 5, 15])
def test_missing_values(marker, row):
    same(read(text().replace(str(VALUES[row]), marker)), CLEAN.mask(np.arange(16) == row))


@pytest.mark.parametrize(
    "content",
    [
        text("{value}", None),
        text("{value}", "sales"),
        text("{value}", "Sales, net\n\nsales"),
        text("{value}", "sales").replace(".", ","),
        text("{value}", None).replace(".", ","),
        text("{value}", "sales", number=german),
        text("{value}", "sales", number="{:,.2f}".format),
        text('"{n}",{value}', '"","x"'),
        text("{value}\n", "sales"),
    ],
)
def test_a_lone_column(content):
    same(read(content), pd.Series(VALUES))


@pytest.mark.parametrize(
    "form", ["{0} Q{1}", "{0}Q{1}", "{0}-Q{1}", "Q{1} {0}", "{1}Q{0}", "{0}-{2}-01", "{3}"]
)
def test_quarters(form):
    quarters = pd.period_range("2019Q3", periods=6, freq="Q")
    rows = [
        form.format(each.year, each.quarter, each.month - 2, each.year + (each.quarter - 1) / 4)
        + f",{n}.5"
        for n, each in enumerate(quarters)
    ]
    same(read("\n".join(["time,gdp", *rows])), pd.Series(np.arange(6) + 0.5, quarters))


@pytest.mark.parametrize("header", ["year,v\n", "Jahr,v\n", ",v\n", ""])
@pytest.mark.parametrize("form", ["{}", "{}-01-01", "31/12/{}"])
def test_years(header, form):
    years = pd.period_range("1998", periods=4, freq="Y")
    rows = "".join(f"{form.format(year)},{n * n}\n" for n, year in enumerate(years))
    same(read(header + rows), pd.Series([0.0, 1, 4, 9], years))


def test_two_digit_years_stay_together():
    months = pd.period_range("1953-04", "2004-02", freq="M")
    rows = "".join(f"{month.strftime('%b-%y')},1.5\n" for month in months)
    assert read(rows).index.equals(months)


def test_iso_weeks():
    series = read("week,v\n2020-W52,1\n2020-W53,2\n2021-W01,3\n")
    assert series.index.equals(pd.period_range("2020-12-21", periods=3, freq="W"))


@pytest.mark.parametrize("form", ["{}-{:02}", "{}{:02}", "{}/{}"])
@pytest.mark.parametrize(
    ("header", "first"), [("Week", pd.Period("2021-01-04", "W")), ("Quartal", pd.Period("2021Q1"))]
)
def test_the_header_tells_weeks_and_quarters_from_months(header, first, form):
    rows = "".join(f"{form.format(2021, n)},{n}.5\n" for n in range(1, 5))
    assert read(f"{header},v\n{rows}").index.equals(pd.period_range(first, periods=4))


def test_quarters_named_by_their_first_month():
    series = read("quarter,v\n2021-01,1\n2021-04,2\n2021-07,3\n")
    assert series.index.equals(pd.period_range("2021Q1", periods=3, freq="Q"))


@pytest.mark.parametrize(
    "years", ["2001/02 2002/03 2003/04", "1998-99 1999-00 2000-01", "2018/2019 2019/2020 2020/2021"]
)
def test_a_fiscal_year_is_named_by_its_start(years):
    series = read("Year,v\n" + "".join(f"{year},1.5\n" for year in years.split()))
    assert series.index.equals(pd.period_range(years[:4], periods=3, freq="Y"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ('"x"', '"{n}" {value}'),
        ('"year" "flow"', '"{n}" 187{n} {value}'),
        ("year flow", "187{n} {value}"),
        ("t flow", "{n} {value}"),
        ("date flow", "2020-0{n} {value:e}"),
    ],
)
def test_a_space_before_three_digits_may_part_columns(header, row):
    rows = [row.format(n=n, value=value) for n, value in enumerate([112, 118, 132], 1)]
    assert read("\n".join([header, *rows])).tolist() == [112, 118, 132]


@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_a_lone_column_with_spaces_between_thousands(space):
    content = "v\n1 120\n1 160.5\n2 963\n980\n".replace(" ", space)
    assert read(content).tolist() == [1120, 1160.5, 2963, 980]


def test_two_levels_of_header_name_the_series():
    columns = pd.MultiIndex.from_product([["Close", "Open"], ["A", "B"]], names=["Price", "Ticker"])
    table = pd.DataFrame(np.outer(VALUES, [1, 2, 4, 8]), MONTHS.rename("Date"), columns)
    same(read(table.to_csv(), value="close b"), 2 * CLEAN)
    same(read(table.iloc[:, ::2].to_csv(), value="open"), 4 * CLEAN)


def test_a_year_by_month_table():
    table = CLEAN.groupby([MONTHS.year.rename("Year"), MONTHS.month]).sum().unstack()
    table.columns = [datetime.date(2000, month, 1).strftime("%b") for month in table.columns]
    same(read(table.assign(Annual=1.0).to_csv()))


def test_numbers_are_read_to_the_last_bit():
    values = np.random.default_rng(2).standard_normal(2000) * 10.0 ** np.arange(-300, 300, 0.3)
    rows = "\n".join(map(repr, values.tolist()))
    assert read(rows).tolist() == values.tolist()
    assert read(rows.replace(".", ","), sep=";").tolist() == values.tolist()


def test_signs():
    assert read("v\n(1.5)\n\u22122.5\n3.5-\n+4.5\n-$5\n").tolist() == [-1.5, -2.5, -3.5, 4.5, -5]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


CELLS = [[month.to_timestamp().to_pydatetime(), value] for month, value in CLEAN.items()]


@pytest.mark.parametrize(
    "sheets",
    [
        {"a": [["date", "sales"], *CELLS]},
        {
            "a": [
                [],
                [None, "Report"],
                [],
                [None, "date", "sales"],
                *([None, *row] for row in CELLS),
            ]
        },
        {"a": [["date", "sales"], *([str(date)[:7], german(value)] for date, value in CELLS)]},
        {"a": [["date", "sales"], [CELLS[0][0], german(CELLS[0][1])], *CELLS[1:]]},
        {"a": [["month", "v"], *([date.toordinal() - 693594, value] for date, value in CELLS)]},
        {"Notes": [["From head office"], ["Year", 2024]], "Data": CELLS},
    ],
)
def test_workbooks(sheets):
    same(read(workbook(**sheets)))


def test_number_cells_are_never_ambiguous():
    assert read(workbook(a=[[1.234], [2.345]])).tolist() == [1.234, 2.345]


def test_two_sheets_of_data_need_a_choice():
    data = workbook(a=[[1], [2], [3]], b=CELLS)
    with pytest.raises(pt.InputError, match="--sheet"):
        read(data)
    same(read(data, sheet="B"))
    same(read(data, sheet=2))


@pytest.mark.parametrize(
    "frame",
    [
        CLEAN.to_frame("sales"),
        CLEAN.to_timestamp().to_frame("sales"),
        pd.DataFrame({"ds": MONTHS.astype(str), "y": VALUES}),
        pd.DataFrame({"unique_id": 7, "ds": MONTHS.to_timestamp().date, "y": VALUES}),
    ],
)
def test_parquet(frame):
    same(read(frame.to_parquet()))


def test_long_and_wide_agree():
    wide = pd.DataFrame({"south": CLEAN[3:], "north": CLEAN[:-2]}).rename_axis("Month")
    long = (
        wide.reset_index().melt("Month", var_name="Store").dropna().sample(frac=1, random_state=0)
    )
    result = read(wide.to_csv())
    assert list(result.columns) == ["unique_id", "ds", "y"]
    assert result.groupby("unique_id").size().to_dict() == {"north": 14, "south": 13}
    pd.testing.assert_frame_equal(read(long.to_csv()), result)
    pd.testing.assert_frame_equal(read(wide.T.to_csv()), result)
    same(read(wide.to_csv(), value="SOUTH"), CLEAN[3:])


@pytest.mark.parametrize(
    ("names", "ids"),
    [(["10", "9"], [9, 10]), (["007", "7"], ["007", "7"]), (["NA", "US"], ["NA", "US"])],
)
def test_ids_keep_their_meaning(names, ids):
    rows = "".join(f"{name},{t},1.5\n" for name in names for t in (1, 2))
    assert read("Unique ID,ds,y\n" + rows)["unique_id"].unique().tolist() == ids


def test_a_ts_as_r_prints_it():
    series = read("     Qtr1 Qtr2 Qtr3 Qtr4\n1949 1 2 3 4\n1950 5 6 7 8\n")
    same(series, pd.Series(np.arange(1.0, 9), pd.period_range("1949Q1", periods=8, freq="Q")))


def test_a_long_hourly_series():
    hours = pd.date_range("2020", periods=12_000, freq="h", unit="us")
    for form in (None, "%d.%m.%Y %H:%M"):
        assert read(pd.Series(1.5, hours).to_csv(date_format=form)).index.equals(hours)


def test_flags_serve_as_regressors():
    frame = read("date,v,sale\n2020-01,5,TRUE\n2020-02,6,FALSE\n", xreg="sale")
    assert frame["sale"].tolist() == [1, 0]


def test_regressors_come_along():
    frame = read(text("{date},{value},{n}", "date,sales,Price"), xreg="price")
    assert list(frame.columns) == ["unique_id", "ds", "y", "Price"]


def test_offsets_and_zones():
    hours = pd.date_range("2021-10-30 22:00", periods=9, freq="h", tz="Europe/Paris")
    series = pd.Series(np.arange(9.0), hours)
    assert read(series.to_csv()).index.tolist() == hours.tolist()
    local = series.tz_localize(None).to_csv()
    with pytest.raises(pt.InputError, match=r"2021-10-31 02:00 occurs twice.*--timezone"):
        read(local)
    assert read(local, timezone="Europe/Paris").index.tolist() == hours.tolist()


def test_date_and_time_in_two_columns():
    series = read("Date,Time,kW\n13/01/2020,11:00 PM,1\n14/01/2020,12:00 AM,2\n")
    assert series.index.tolist() == list(pd.date_range("2020-01-13 23:00", periods=2, freq="h"))
