import numpy as np
import pandas as pd
import pytest

import parity as pt

TIME = np.arange(144)
LEVEL, SEASON = 100 + 2 * TIME, np.sin(TIME * np.pi / 6)
NOISE = np.random.default_rng(3).normal(size=144)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def monthly(values, name="y"):
    return pd.Series(values, pd.period_range("2000-01", periods=len(values), freq="M"), name=name)


def row_of(y, **options):
    return pt.diagnose(y, **options).table.iloc[0]


def test_the_scale_follows_how_the_series_was_made():
    assert row_of(monthly(LEVEL + 10 * SEASON + 3 * NOISE))["decomposition"] == "additive"
    y = monthly(LEVEL * (1 + 0.1 * SEASON + 0.03 * NOISE))
    diagnosis = pt.diagnose(y)
    row = diagnosis.table.iloc[0]
    assert row["decomposition"] == "log"
    assert row["log_unevenness"] < row["additive_unevenness"]
    assert f"{row['log_unevenness'] * row['log_structure']:.4f}" in repr(diagnosis)
    pd.testing.assert_frame_equal(diagnosis.components, pt.stl(np.log(y)))


def test_a_series_that_reaches_zero_stays_additive():
    diagnosis = pt.diagnose(monthly(SEASON + 0.1 * NOISE))
    assert diagnosis.table["log_structure"].isna().all()
    assert "needs every value to be positive" in diagnosis.findings()["Decomposition"]


def test_the_table_agrees_with_the_single_functions():
    y = pt.datasets.nonfarm_payrolls()
    diagnosis = pt.diagnose(y)
    row = diagnosis.table.loc[y.name]
    assert (row["n"], row["calendar"], row["gaps"], row["period"]) == (969, "monthly", 0, 12)
    assert row["nsdiffs"] == pt.nsdiffs(y) == 1
    assert row["ndiffs"] == pt.ndiffs(y.diff(12).dropna())
    assert row["acf1"] == pt.acf(y)[1]
    pd.testing.assert_series_equal(diagnosis.pacf, pt.pacf(y))
    assert row_of(NOISE)["ljung_box_p"] == pt.ljung_box(NOISE, 10).pvalue


def test_persistence_comes_with_what_it_means_for_scores():
    assert "RelMAE" in pt.diagnose(pt.datasets.treasury_spread()).findings()["Persistence"]
    assert not row_of(NOISE)["persistent"]


def test_gaps_are_reported_and_kept_in_place():
    y = monthly(LEVEL + 10 * SEASON + NOISE)
    y.iloc[100] = np.nan
    holed = y.drop(y.index[[14, 15, 60]])
    diagnosis = pt.diagnose(holed)
    row = diagnosis.table.iloc[0]
    assert (row["n"], row["gaps"], row["first_gap"], row["missing"]) == (140, 3, "2001-03", 1)
    assert "no row for 3 dates, first at 2001-03" in repr(diagnosis)
    assert diagnosis.components.index.equals(y.index)
    closed = row_of(holed, gaps="ignore")
    assert closed["gaps"] == 3
    assert closed["seasonal_strength"] < 0.95 < row["seasonal_strength"]
    with pytest.raises(pt.InputError, match="2001-03"):
        pt.diagnose(holed, gaps="error")


def test_irregular_dates_are_diagnosed_too():
    hours = np.random.default_rng(1).integers(1, 900, 144).cumsum()
    diagnosis = pt.diagnose(pd.Series(NOISE, pd.Timestamp("2020") + pd.to_timedelta(hours, "h")))
    assert diagnosis.table.iloc[0][["calendar", "status"]].tolist() == ["irregular", "ok"]
    assert "follows 2020-" in diagnosis.findings()["Calendar"]


def test_the_period_is_given_or_read_or_detected():
    values = SEASON + 0.1 * NOISE
    yearly = pd.Series(values, pd.period_range("1850", periods=144, freq="Y"))
    rows = [row_of(values, period=6), row_of(monthly(values)), row_of(values), row_of(yearly)]
    assert [(row["period"], row["period_source"]) for row in rows] == [
        (6, "given"),
        (12, "calendar"),
        (12, "detected"),
        (1, "calendar"),
    ]


def test_a_leading_series_is_named_with_its_lead():
    diagnosis = pt.diagnose(monthly(np.roll(NOISE, 2)), other=monthly(NOISE, "orders"))
    assert diagnosis.table["ccf_lag"].tolist() == [2] == [diagnosis.ccf.idxmax()]
    assert '"orders" leading by 2 steps' in diagnosis.findings()["Cross-correlation"]


def test_many_series_are_each_diagnosed_as_if_alone():
    series = {
        "fine": monthly(LEVEL + 10 * SEASON + NOISE),
        "<b>flat": monthly(np.ones(30)),
        "short": monthly([1.0, 2]),
        "void": monthly(np.full(30, np.nan)),
    }
    diagnosis = pt.diagnose(series)
    assert diagnosis.table["status"].to_dict() == {
        "<b>flat": "constant",
        "fine": "ok",
        "short": "too short",
        "void": "too short",
    }
    alone = pt.diagnose(series["fine"].rename("fine"))
    pd.testing.assert_series_equal(diagnosis.table.loc["fine"], alone.table.loc["fine"])
    assert repr(diagnosis["fine"]) == repr(alone)
    assert "Too short: 2 series (short, void)" in diagnosis.findings()["Not examined"]
    assert "<b>" not in diagnosis._repr_html_()
    assert "Too few" in repr(diagnosis["void"])
    with pytest.raises(pt.InputError, match="Pick one"):
        _ = diagnosis.acf
    with pytest.raises(pt.InputError, match="no series 'south'"):
        diagnosis["south"]


def test_a_series_that_misses_the_other_does_not_stop_the_rest():
    late = monthly(NOISE).shift(600, freq="M")
    table = pt.diagnose({"a": monthly(NOISE), "b": late}, other=monthly(NOISE)).table
    assert table["status"].tolist() == ["ok", "no dates shared with other"]
    assert table.loc["a", "ccf"] == pytest.approx(1)
