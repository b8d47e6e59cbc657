"""Calendars are read from the labels alone, and gaps are never closed up silently."""

import numpy as np
import pandas as pd
import pytest

from parity.data.validate import as_panel
from parity.errors import InputError

CALENDARS = [
    ("YS", "yearly", 1),
    ("YE-JUN", "yearly", 1),
    ("6MS", "half-yearly", 2),
    ("QS", "quarterly", 4),
    ("QE", "quarterly", 4),
    ("BQE", "quarterly", 4),
    ("MS", "monthly", 12),
    ("ME", "monthly", 12),
    ("BME", "monthly", 12),
    ("BMS", "monthly", 12),
    ("2W", "fortnightly", 26),
    ("W-WED", "weekly", 52),
    ("D", "daily", 7),
    ("B", "business days", 5),
    ("h", "hourly", 24),
    ("15min", "every 15 minutes", 96),
    ("s", "every second", 60),
    ("250ms", "every 0.25 seconds", 1),
]


def series(index):
    return pd.Series(np.arange(len(index), dtype=float), index)


def dates(*texts):
    return series(pd.DatetimeIndex(texts))


def bare(index):
    return pd.DatetimeIndex(index, freq=None)


@pytest.mark.parametrize(("freq", "name", "period"), CALENDARS)
@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("form", [lambda index: index, bare, lambda index: index[::-1]])
def test_the_calendar_and_what_follows(freq, name, period, zone, form):
    whole = pd.date_range("2020-03-06", periods=90, freq=freq, tz=zone, name="when")
    panel = as_panel(series(form(whole[:30])))
    assert (panel.calendar_name(0), panel.periods[0]) == (name, period)
    assert panel.labels.equals(whole[:30])
    future = panel.future_labels(60)
    assert future.equals(whole[30:])
    assert (future.dtype, future.name) == (whole.dtype, "when")
    assert panel.steps_to(whole[41]).tolist() == [12]
    assert panel.last_at_or_before(whole[7]).tolist() == [7]


@pytest.mark.parametrize(("freq", "name", "period"), CALENDARS)
def test_gaps(freq, name, period):
    whole = pd.date_range("2020-03-06", periods=40, freq=freq)
    y = series(whole).drop(whole[[4, 5, 20]])
    with pytest.raises(InputError, match=f"gap: {as_panel(series(whole)).label(4)} is missing"):
        as_panel(y)
    filled = as_panel(y, gaps="fill")
    assert filled.labels.equals(whole)
    np.testing.assert_array_equal(filled.values, y.reindex(whole))
    ignored = as_panel(y, gaps="ignore")
    assert ignored.labels.equals(y.index)
    assert (ignored.calendar_name(0), ignored.periods[0]) == (name, period)


@pytest.mark.parametrize(
    ("freq", "period"),
    [("Y", 1), ("Q-NOV", 4), ("M", 12), ("3M", 4), ("W", 52), ("D", 7), ("h", 24)],
)
def test_periods(freq, period):
    whole = pd.period_range("2020-01-01", periods=20, freq=freq)
    panel = as_panel(series(whole[:15]))
    assert panel.periods[0] == period
    assert panel.future_labels(5).equals(whole[15:])


@pytest.mark.parametrize(
    ("index", "following"),
    [
        (pd.RangeIndex(3), [3, 4]),
        (pd.RangeIndex(1990, 2005, 5), [2005, 2010]),
        (pd.Index([2003, 2002, 2001]), [2004, 2005]),
        (pd.Index([1.0, 2.0]), [3, 4]),
        (pd.to_timedelta([1, 2], unit="h"), pd.to_timedelta([3, 4], unit="h")),
        (pd.Index(["2020 Q3", "2020 Q4"]), pd.period_range("2021Q1", periods=2, freq="Q")),
        (
            pd.to_datetime(["2021-01-30", "2021-02-28"]),
            pd.to_datetime(["2021-03-30", "2021-04-30"]),
        ),
        (
            pd.to_datetime(["2021-01-15", "2021-02-15"]).date,
            pd.to_datetime(["2021-03-15", "2021-04-15"]),
        ),
    ],
)
def test_other_labels(index, following):
    assert as_panel(series(index)).future_labels(2).tolist() == list(following)


def test_an_index_with_holidays_of_its_own():
    whole = pd.bdate_range(
        "2020-12-14", periods=14, freq="C", holidays=["2020-12-18", "2020-12-25"]
    )
    panel = as_panel(series(whole[:7]))
    assert panel.periods[0] == 5
    assert panel.future_labels(7).equals(whole[7:])
    assert panel.steps_to("2020-12-28").tolist() == [2]


def test_a_last_trading_day_may_be_moved_by_a_holiday():
    panel = as_panel(dates("2021-02-26", "2021-03-31", "2021-04-30", "2021-05-28", "2021-06-30"))
    assert panel.calendar_name(0) == "monthly"


@pytest.mark.parametrize("start", ["2021-03-27", "2021-10-30"])
def test_readings_by_the_local_clock(start):
    whole = pd.date_range(start, periods=20, freq="6h").tz_localize("Europe/Paris")
    panel = as_panel(series(whole[:12]))
    assert panel.periods[0] == 4
    assert panel.future_labels(8).equals(whole[12:])


def test_a_midnight_that_does_not_exist():
    days = pd.date_range("2017-10-10", periods=10).tz_localize(
        "America/Sao_Paulo", nonexistent="shift_forward"
    )
    assert as_panel(series(days)).calendar_name(0) == "daily"


@pytest.mark.parametrize("gaps", ["error", "fill"])
def test_a_stray_date_is_reported(gaps):
    y = dates("2020-01-01", "2020-02-01", "2020-03-01", "2020-03-18", "2020-05-01", "2020-06-01")
    with pytest.raises(InputError, match="mostly monthly, but 2020-03-18 follows 2020-03-01"):
        as_panel(y, gaps=gaps)
    assert len(as_panel(y, gaps="ignore").values) == 6


def test_one_stray_day_does_not_make_weeks_daily():
    weeks = pd.date_range("2020-01-05", periods=30, freq="W")
    with pytest.raises(InputError, match="mostly weekly, but 2020-01-13 follows"):
        as_panel(series(weeks.insert(2, pd.Timestamp("2020-01-13"))), gaps="fill")


@pytest.mark.parametrize("gaps", ["error", "fill", "ignore"])
def test_a_duplicate_is_always_an_error(gaps):
    with pytest.raises(InputError, match="2020-02-01 occurs twice"):
        as_panel(dates("2020-01-01", "2020-02-01", "2020-03-01", "2020-02-01"), gaps=gaps)


def test_a_mistyped_date_cannot_fill_the_memory():
    y = dates("2020-01-01 00:00:00", "2020-01-01 00:00:01", "2200-01-01 00:00:00")
    with pytest.raises(InputError, match="past the limit"):
        as_panel(y, gaps="fill")


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("1974-01", periods=14, freq="M"),
        pd.date_range("1974-01", periods=14, freq="MS"),
        pd.date_range("1974-01", periods=14, freq="ME", tz="Asia/Tokyo"),
    ],
)
def test_a_month_means_the_same_under_any_index(index):
    panel = as_panel(series(index))
    assert panel.label(2) == "1974-03"
    for label in ("1974-03", "Mar 1974", "1974Q1", "1974-03-31", pd.Period("1974-03"), index[2]):
        assert panel.last_at_or_before(label).tolist() == [2]
    assert panel.last_at_or_before(1974).tolist() == [11]
    assert panel.last_at_or_before("1973-12").tolist() == [-1]
    assert panel.steps_to("1975-06").tolist() == [4]


@pytest.mark.parametrize("label", ["soon", "", None, 3, 2.5, True, "2020-13"])
def test_a_label_that_is_none(label):
    with pytest.raises(InputError):
        as_panel(dates("2020-01-01", "2020-02-01")).last_at_or_before(label)


def test_dates_past_what_the_index_can_hold():
    panel = as_panel(series(pd.date_range("2000", periods=3, freq="YS", unit="ns")))
    for count in (300, 600, 1000):
        with pytest.raises(InputError, match="past the last date"):
            panel.future_labels(count)
