"""A file that is ambiguous or broken gets a message with the place and the fix."""

import io
import zipfile

import pandas as pd
import pytest

import parity as pt
from parity.data import read_table
from parity.data.files import workbook

DAYS = "date,v\n01/02/2020,1\n01/03/2020,2\n01/04/2020,3\n"


def read(content, **options):
    return pt.read_series(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


def test_day_and_month_are_never_guessed():
    with pytest.raises(pt.InputError, match=r"Line 2 .* 1 February or January 2.*--dayfirst"):
        read(DAYS)
    assert str(read(DAYS, dayfirst=True).index[0]) == "2020-02"
    assert read(DAYS, dayfirst=False).index[0] == pd.Timestamp("2020-01-02")


@pytest.mark.parametrize(
    ("content", "thousands"),
    [
        ('date,v\n2020-01,"1,234"\n2020-02,"2,345"\n', "."),
        ("date;v\n2020-01;1,234\n2020-02;2,345\n", "."),
        ("date;v\n2020-01;1.234\n2020-02;2.345\n", ","),
        ("date\tv\n31.01.2020\t1.234\n29.02.2020\t2.345\n", ","),
        ("v\n1,234\n2,345\n", "."),
    ],
)
def test_a_mark_before_three_digits_is_never_guessed(content, thousands):
    with pytest.raises(pt.InputError, match=r"Line 2 .* 1234 or 1.234.*--decimal"):
        read(content)
    assert read(content, decimal=thousands).tolist() == [1234, 2345]
    assert read(content, decimal=",."[thousands == ","]).tolist() == [1.234, 2.345]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,234"], [1.234, 0.234]),
        (["1.234", "2.5"], [1.234, 2.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1,230", "980"], [1230, 980]),
    ],
)
def test_another_number_settles_the_mark(cells, values):
    assert read("date;v\n2020-01;{}\n2020-02;{}\n".format(*cells)).tolist() == values


@pytest.mark.parametrize(
    ("content", "sep", "numbers", "columns"),
    [
        ("Umsatz\n1,5\n2,75\n3,25\n", ",", [1.5, 2.75, 3.25], [5, 75, 25]),
        ("12,5\n13,75\n14,25\n16,5\n", ",", [12.5, 13.75, 14.25, 16.5], [5, 75, 25, 5]),
        ("12 345\n13 100\n14 250\n", " ", [12345, 13100, 14250], [345, 100, 250]),
    ],
)
def test_one_number_or_two_columns_is_never_guessed(content, sep, numbers, columns):
    with pytest.raises(pt.InputError, match=r"one number, or two columns.*--sep"):
        read(content)
    assert read(content, sep=";").tolist() == numbers
    assert read(content, sep=sep).tolist() == columns


def months(*cells, header="date,v"):
    return "\n".join([header, *(f"2020-{n:02},{cell}" for n, cell in enumerate(cells, 1))])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n,,\n", "empty"),
        ("date,v\n", "no rows"),
        (months("abc", 2, 3), 'Line 2 of column "v" holds "abc"'),
        (months(1, 2, "3 or so"), 'Line 4 of column "v" holds "3 or so"'),
        (months("a", "b", "c"), "not numeric"),
        (months(1, "-", 3), "--na"),
        (months(1, "Inf", 3), "infinite at 2020-02"),
        (months("NA", "NA"), "Every value"),
        (months("5%", 0.05, "6%"), "one unit"),
        (months(1.5, '"2,5"', 3.5), "Write all numbers alike"),
        (months(1, "2,345", 3, 4), "Line 3 has 3 cells, not 2"),
        (months("1,234", "2,345"), "Line 2 has 3 cells, not 2"),
        (months(1, 2, 3).replace("2020-02", "2020-13"), 'Line 3 .*"2020-13".* no such date'),
        (months(1, 2, 3).replace("2020-01", "soon"), 'Line 2 .*"soon", which is not a date'),
        (months(1, 2, 3).replace("2020-03", "soon"), 'Line 4 .*"soon", which is not a date'),
        (months(1, 2, 3).replace("2020-02", ""), "Line 3 .* no date"),
        (months(1, 2, 3).replace("2020-01", ""), "Line 2 .* no date"),
        (months(1, 2, 3).replace("2020-03", "2020-05"), "gap: 2020-03"),
        (months(1, 2, 3).replace("2020-03", "2020-02"), "2020-02 occurs twice"),
        (months("1,2", "3,4", header="date,v,v"), 'Two columns are called "v"'),
        (months(1, '"2', 3, 4), "Line 3"),
        ("value\nabc\n5\n6\n7\n", 'Line 2 .*"abc"'),
        ("sales\n5x\n5\n6\n7\n", 'Line 2 .*"5x"'),
        ("v\n5\n6\n7\nnot known\n", 'Line 5 .*"not known"'),
        ("2001,abc\n2002,5\n2003,6\n2004,1\n", 'Line 1 .*"abc"'),
        (months("x", 2, 3, 4).replace("2020-01", "soon"), "Line 2 "),
        (months("", 2, 3, 4).replace("2020-01", "2020-0x"), 'Line 2 .*"2020-0x"'),
        ("date,v\n20-01-13,1\n20-01-14,2\n20-01-15,2\n", "year may come first or last"),
        ("date,v\nJan 13,1\nJan 14,2\n", "a day or a year"),
        ("id,when,y\na,spring,1\na,autumn,2\n", "No column holds dates"),
        (
            "date,v\n2020-01,1\n2020-02,1\n2020-03,1\n2020-05,1\n2020-07,1\n2020-09,1",
            "gap: 2020-04",
        ),
        ("v\n1\n2\n3\n#DIV/0!\n", 'Line 5 .*"#DIV/0!"'),
        ("v\n#REF!\n1\n2\n3\n", 'Line 2 .*"#REF!"'),
        ("v\n1\n2\n3\n*4\n", r'Line 5 .*"\*4"'),
        (months(1, 2, 3) + "\n#REF!,4", 'Line 5 .*"#REF!"'),
        (months(1, 2, 3) + "\n*2020-04,4", r'Line 5 .*"\*2020-04"'),
        (months(1, 2, 3) + "\nEstimate: Apr 2020,4", 'Line 5 .*"Estimate: Apr 2020"'),
        ("1990,5\n1991,7\n1993,9\n1994,2\n", "gap: 1992"),
        ("time,y\n2020,1\n2020.01923,2\n2020.03846,3\n", "frequency 52.*--period"),
        ("v\n1\n2\nthree\n", 'Line 4 .*"three"'),
        ("v\n1\n\n3\n4\n", "Line 3 is empty.*--gaps"),
        ("a,b\n1.5,2\n2.5,3\n", "--value"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
        (b"PAR1 and no more", "not a readable Parquet"),
    ],
)
def test_broken_files(content, message):
    with pytest.raises(pt.InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "options",
    [{"sep": "ab"}, {"decimal": ";"}, {"dayfirst": "yes"}, {"encoding": "x"}, {"timezone": "Mars"}],
)
def test_bad_options(options):
    with pytest.raises(pt.InputError):
        read(months(1, 2), **options)


def test_the_message_names_the_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(pt.InputError, match=f"{path.name}: Cannot open it"):
            pt.read_series(path)


def test_the_options_that_messages_name():
    assert read(months(1, "-", 3), na="-").isna().tolist() == [False, True, False]
    assert read("v\n1\n\n3\n4\n", gaps="fill").isna().tolist() == [False, True, False, False]
    assert read("v\n1\n\n3\n4\n", gaps="ignore").tolist() == [1, 3, 4]
    assert read(months("1,2", "3,x", "5,6", header="date,a,b"), value="a").tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("header", "other"),
    [("date,v,note", ""), ("date,v,note", "x"), ("date,v,year", 2020), ("date,y,price", 5)],
)
def test_a_column_that_is_no_series_is_left_out_with_a_warning(header, other):
    with pytest.warns(pt.ParityWarning, match=f'Left out "{header.split(",")[-1]}"'):
        assert read(months(f"1,{other}", f"2,{other}", header=header)).tolist() == [1, 2]


def test_a_very_wide_table():
    table = pd.DataFrame(1.5, pd.period_range("2020-01", periods=3, freq="M"), range(100, 180))
    content = table.add_prefix("s").to_csv(sep=";", decimal=",")
    assert read(content)["y"].tolist() == [1.5] * 240
    with pytest.raises(pt.InputError, match='Line 4 of column "s179" holds "1,5x"'):
        read(content.strip() + "x")


def test_a_total_is_left_out_with_a_warning():
    with pytest.warns(pt.ParityWarning, match='line 5, "Total"'):
        assert read(months(1, 2, 3) + "\nTotal,6").tolist() == [1, 2, 3]


def test_an_xlsx_that_unpacks_too_large(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_XLSX_BYTES", 10**5)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 10**6)
    with pytest.raises(pt.InputError, match=r"unpacked size .* past the limit"):
        read(packed.getvalue())


def test_read_table_gives_typed_columns():
    content = (
        '"";model;origin;target;h;mean\n'
        "1;ets;2020-01;29.02.2020;1;1,5\n"
        "2;NA;2020-01;31.03.2020;2;NA\n"
    )
    expected = {
        "model": ["ets", "NA"],
        "origin": pd.PeriodIndex(["2020-01"] * 2, freq="M"),
        "target": pd.DatetimeIndex(["2020-02-29", "2020-03-31"]).as_unit("us"),
        "h": [1, 2],
        "mean": [1.5, None],
    }
    pd.testing.assert_frame_equal(read_table(io.StringIO(content)), pd.DataFrame(expected))
