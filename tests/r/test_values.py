import datetime as dt
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import parity as pt
from parity import r

pytestmark = pytest.mark.live_r

SCRIPT = Path(__file__).with_name("values.R")
value_of, echo, is_value_of = (
    pt.RFunction(SCRIPT, name) for name in ("value_of", "echo", "is_value_of")
)

ROUND_TRIPS = """
    NULL ; TRUE ; NA ; 1L ; pi ; -0 ; NaN ; NA_real_ ; -Inf ; 1i ; "é€😀" ; "" ; "NA"
    c(1, NA, NaN, Inf, 5e-324) ; c(1L, NA, -2147483647L) ; c(TRUE, NA) ; c("a", NA, "NA")
    numeric() ; integer() ; logical() ; character() ; list() ; raw() ; as.raw(0:255) ; 1:10
    c(NA_character_, NA) ; c(NA_integer_, NA) ; c(1i, NA) ; I(1) ; c(a = 1, b = NA) ; c(a = 1L, 2L)
    c(a = "x", b = NA) ; c(a = TRUE, b = NA) ; matrix(1:6, 2) ; matrix(pi) ; matrix(0, 0, 3)
    matrix(c(1L, NA), 2, 2) ; matrix(c(NA, TRUE), 2, 2) ; matrix(letters, 2) ; array(0.5, 2:4)
    matrix(c(1, NA, NaN, 4), 2, dimnames = list(c("a", "b"), NULL)) ; cbind(x = 1:2, y = c(NA, 4L))
    array(1:8, c(2, 2, 2), list(c("a", "b"), NULL, NULL)) ; scale(matrix(c(1, 4, 2, 9), 2))
    AirPassengers ; UKgas ; Nile ; lynx ; window(AirPassengers, start = c(1955, 2)) ; ts(c(1, NA))
    ts(1:30, start = c(3, 2), frequency = 7) ; ts(1:9 / 7, start = 2001.3, frequency = 365.25 / 7)
    ts(1:24, frequency = 12) ; ts(1:3, start = -5) ; presidents ; ts(matrix(1:4 / 2), frequency = 4)
    factor(c("b", NA, "a")) ; factor("a", c("z", "a"), ordered = TRUE) ; factor(character())
    addNA(factor(c("a", NA))) ; as.Date("2020-02-29") ; as.Date(c("1066-10-14", NA, "9999-12-31"))
    as.Date(NA) ; .Date(c(0.5, Inf)) ; .POSIXct(1700000000.123456789, "UTC")
    .POSIXct(c(-1.5, NA, 1.7e9 + 1 / 3), "America/New_York") ; .POSIXct(c(2.5e11, 0), "UTC")
    as.difftime(c(1.5, NA), units = "secs") ; iris ; mtcars ; airquality ; iris[0, 1:2]
    data.frame(d = as.Date(c("2020-01-31", NA)), s = c("a", NA), l = c(NA, TRUE), x = c(NA, NaN))
    data.frame() ; data.frame(t = .POSIXct(c(0, 0.25), "UTC")) ; data.frame(a = 1, m = I(diag(1)))
    data.frame(a = 1, a = 2, check.names = FALSE) ; data.frame(s = NA_character_)
    list(1, 2) ; list(a = 1, b = list(c = NULL, d = list("x", 2L))) ; list(a = 1, 2, a = 3)
    structure(list(a = 1), class = "mine", note = 1:2) ; structure(1, unit = "kg") ; quote(a + b)
    sum ; alist(a = ) ; matrix(list(1, "a"), 1) ; iris[1:2, ] ; iris[c(3, 7), ]
    c(a = as.Date("2020-01-01")) ; setNames(list(), NULL) ; .Date(-8e5)
    setNames(1:2, c("a", NA)) ; matrix(1:2, dimnames = list(c("a", NA), "x"))
    iris[, 0] ; mtcars[, 0] ; structure(1, class = "difftime")
    structure(1:2, levels = c("a", "a"), class = "factor")
    structure(2L, levels = "a", class = "factor")
"""
CODES = [code.strip() for line in ROUND_TRIPS.split("\n") for code in line.split(";") if line]


@pytest.mark.parametrize("code", CODES)
def test_an_r_value_comes_back_from_python_identical(code):
    assert is_value_of(pickle.loads(pickle.dumps(value_of(code))), code) is True


def months(start, count):
    return pd.period_range(start, periods=count, freq="M")


def dated(start, freq, count=3):
    return pd.Series(1.0, pd.date_range(start, periods=count, freq=freq))


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (3, "3L"),
        (2**31, "2^31"),
        (-(2**31), "-2^31"),
        (np.uint8(200), "200L"),
        (np.float32(0.5), "0.5"),
        (np.nan, "NaN"),
        (r.NA, "NA_real_"),
        (pd.NA, "NA"),
        (Path("a"), '"a"'),
        ('"); stop("ran', "'\"); stop(\"ran'"),
        ([1, 2.5, None, np.nan], "c(1, 2.5, NA, NaN)"),
        ((1, None), "c(1L, NA)"),
        (range(1, 4), "1:3"),
        (["a", None, np.nan], 'c("a", NA, NA)'),
        (pd.Series([True, np.nan]), "c(TRUE, NA)"),
        ([dt.date(2020, 1, 2), np.nan], 'as.Date(c("2020-01-02", NA))'),
        ([1, "a", True], 'list(1L, "a", TRUE)'),
        ([[1, 2], [3]], "list(1:2, 3L)"),
        ({"a": None, 1: 2}, "list(a = NULL, `1` = 2L)"),
        (np.arange(6).reshape(2, 3), "matrix(0:5, 2, byrow = TRUE)"),
        (np.arange(6.0)[::-2].astype(">f8"), "c(5, 3, 1)"),
        (np.ma.array([1.0, 2.0], mask=[True, False]), "c(NA, 2)"),
        (np.array(["a", "b"]), 'c("a", "b")'),
        (pd.array([1.5, None]), "c(1.5, NA)"),
        (pd.Series([1.0, 2.0]), "c(1, 2)"),
        (pd.Series({"a": 1.0}), "c(a = 1)"),
        (dt.date(2020, 1, 2), 'as.Date("2020-01-02")'),
        (pd.Period("2020-03"), 'as.Date("2020-03-01")'),
        (dt.datetime(1970, 1, 1, 0, 0, 1), '.POSIXct(1, "UTC")'),
        (dt.timedelta(minutes=1), 'as.difftime(60, units = "secs")'),
        (pd.Series(1.0, months("1953-04", 3)), "ts(c(1, 1, 1), c(1953, 4), frequency = 12)"),
        (dated("2001-05-31", "ME"), "ts(c(1, 1, 1), c(2001, 5), frequency = 12)"),
        (dated("2001-07-01", "QS"), "ts(c(1, 1, 1), c(2001, 3), frequency = 4)"),
        (dated("2001-12-31", "YE"), "ts(c(1, 1, 1), 2001)"),
        (dated("2001-01-01", "D"), "ts(c(1, 1, 1), frequency = 7)"),
        (dated("2001-01-01", "h"), "ts(c(1, 1, 1), frequency = 24)"),
        (pd.Series(1.0, months("2000-01", 2)[::-1]), "c(`2000-02` = 1, `2000-01` = 1)"),
        (
            pd.Series(1.0, months("2000-01", 4).delete(2)),
            "c(`2000-01` = 1, `2000-02` = 1, `2000-04` = 1)",
        ),
        (r.ts([1, 2], (3, 2), 7), "ts(1:2, c(3, 2), frequency = 7)"),
        (r.ts([1, 2, 3], 1, 8).iloc[1:], "ts(2:3, c(1, 2), frequency = 8)"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", None]}), 'data.frame(a = 1:2, b = c("x", NA))'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_r_sees(value, code):
    assert is_value_of(value, code) is True


def test_what_python_sees():
    scalars = value_of('list(1.5, 2L, TRUE, "a", NULL, as.Date("2020-01-02"))')
    assert scalars == [1.5, 2, True, "a", None, dt.date(2020, 1, 2)]
    assert list(map(type, scalars[:3])) == [float, int, bool]
    assert value_of("matrix(1:6, 2)").tolist() == [[1, 3, 5], [2, 4, 6]]
    assert r.is_na(value_of("c(NA, NaN, 1, NA + 1)")).tolist() == [True, False, False, True]
    assert value_of("c(1L, NA)").tolist() == [1, pd.NA]
    assert value_of("AirPassengers").index.equals(months("1949-01", 144))
    assert value_of('table(c("a", "b", "a"))').to_dict() == {"a": 2, "b": 1}
    assert value_of("iris")["Species"].cat.categories[0] == "setosa"
    assert value_of('as.POSIXlt("2020-01-01 12:00", "UTC")') == pd.Timestamp("2020-01-01 12:00Z")
    assert value_of('.POSIXct(0, "Nowhere")') == pd.Timestamp("1970-01-01 00:00Z")
    assert value_of('as.difftime(2, units = "days")') == pd.Timedelta(days=2)
    assert value_of('iconv("é", "UTF-8", "latin1")') == "é"
    assert value_of("scale(c(1, 3))").attributes["scaled:center"] == 2
    assert type(value_of("scale(c(1, 3))").sum()) is np.float64


def test_a_slice_of_a_ts_gets_its_own_calendar():
    later = echo(value_of("AirPassengers").iloc[14:20])
    assert later.index.equals(months("1950-03", 6))


def test_several_series_keep_their_calendar():
    both = value_of("cbind(mdeaths, fdeaths)")
    assert both.index.equals(months("1974-01", 72))
    pd.testing.assert_frame_equal(echo(both), both)


def test_a_forecast_object_crosses_both_ways():
    made = value_of("forecast::forecast(forecast::ets(window(Nile, end = 1900), 'ANN'), h = 3)")
    assert made.attributes["class"] == "forecast"
    assert made["method"] == "ETS(A,N,N)"
    assert made["lower"].columns.tolist() == ["80%", "95%"]
    assert str(made["mean"].index[0]) == "1901"
    assert pt.RFunction(SCRIPT, "forecast_again")(made).equals(made["mean"])


def test_an_r_function_can_be_passed_back():
    adder = value_of("local({ k <- 0.1; function(x) x + k })")
    assert adder.r_class == "function"
    assert pt.RFunction(SCRIPT, "call_it")(adder, 0.2) == 0.2 + 0.1


@given(arrays(np.uint64, array_shapes(min_side=2, max_dims=3)))
def test_every_bit_of_a_double_is_kept(bits):
    assert np.array_equal(echo(bits.view(np.float64)).view(np.uint64), bits)


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=2))
def test_text_stays_text(texts):
    assert echo(texts).tolist() == texts


@given(st.floats(1e8, 9e9))
def test_every_bit_of_a_time_is_kept(seconds):
    code = f'.POSIXct({seconds.hex()}, "UTC")'
    assert is_value_of(value_of(code), code) is True


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({1, 2}, "A set cannot be sent"),
        (2**53 + 1, "exactly"),
        (10**400, "exactly"),
        ([0.5, 2**53 + 1], "exactly"),
        ("a\0b", "cannot hold the character"),
        ("\ud800", "cannot hold the character"),
        (pd.DataFrame({"a": [1, 2]}, index=["x", "x"]), "reset_index"),
    ],
    ids=range(7),
)
def test_what_r_cannot_hold_is_refused(value, message):
    with pytest.raises(pt.InputError, match=message):
        echo(value)
