"""Any bytes give a series or our own error, and a series' calendar is its own."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import parity as pt
from parity.data.validate import as_panel

pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning", "error::RuntimeWarning")

CELLS = st.sampled_from(
    [
        *("", " ", '""', '"', "NA", ".", "-", "1", "2", "3", "0", "1.5", "1,5", "1,234", "1.234"),
        *("1e999", "(5)", "5%", "$5", "9" * 30, "2020", "2021", "2022", "2020.25", "202001"),
        *("2020-01", "2020-02", "2020 Q1", "2020-W53", "01/02/2020", "31.02.2020", "Jan 20"),
        *(
            "2020-01-01 25:00",
            "2020-01-01T00:00+99:99",
            "1000-01-01",
            "2999-12-31",
            "12:00",
            "00/00/00",
        ),
        *(
            "date",
            "ds",
            "y",
            "id",
            "unique_id",
            "year",
            "month",
            "time",
            "value",
            "Jan",
            "Feb",
            "Mar",
        ),
        *("Apr", "Total", "# a note", "é", "²", "\u0663", "\x1a", "sep=;"),
    ]
)
SAMPLE = pd.DataFrame({"ds": pd.date_range("2020-01-01", periods=5), "y": np.arange(5.0)})


def xlsx(frame):
    frame.to_excel(saved := io.BytesIO(), index=False)
    return saved.getvalue()


FILES = [SAMPLE.to_csv().encode(), SAMPLE.to_parquet(), xlsx(SAMPLE)]


@st.composite
def tables(draw):
    """Columns that mostly keep to a few cells, as real ones do."""
    pools = draw(st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1, max_size=5))
    row = st.tuples(*map(st.sampled_from, pools))
    any_row = st.lists(CELLS, max_size=len(pools) + 1)
    header = st.lists(CELLS, min_size=len(pools), max_size=len(pools))
    rows = [draw(header), *draw(st.lists(st.one_of(row, row, row, any_row), max_size=6))]
    sep, end = draw(st.sampled_from(",;\t| ")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    return end.join(map(sep.join, rows)).encode(draw(st.sampled_from(["utf-8", "utf-16"])))


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(FILES))
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 4)) :]


@settings(max_examples=400)
@given(st.one_of(tables(), tables(), damaged(), st.binary()), st.sampled_from(["error", "ignore"]))
def test_any_bytes_give_a_series_or_our_error(data, gaps):
    with suppress(pt.InputError):
        result = pt.read_series(io.BytesIO(data), gaps=gaps)
        values = result["y"] if isinstance(result, pd.DataFrame) else result
        assert values.notna().any()
        assert not np.isinf(values).any()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=30))
def test_a_saved_series_comes_back_exactly(values):
    y = pd.Series(values, pd.period_range("1999-11", periods=len(values), freq="M"), name="v")
    for content in (y.to_csv(), y[::-1].to_csv(sep=";", decimal=",", float_format="%.17e")):
        pd.testing.assert_series_equal(pt.read_series(io.StringIO(content)), y, check_exact=True)


@st.composite
def dated_series(draw):
    freq = draw(st.sampled_from(["YS", "QE", "MS", "ME", "BME", "W", "D", "B", "h", "5min"]))
    start = pd.Timestamp("2019-01-01") + pd.Timedelta(days=draw(st.integers(0, 800)))
    index = pd.date_range(start, periods=draw(st.integers(1, 15)), freq=freq)
    kept = index.delete(
        sorted(draw(st.sets(st.integers(0, len(index) - 1), max_size=1)))[: len(index) - 1]
    )
    return pd.Series(np.arange(len(kept), dtype=float), pd.DatetimeIndex(kept, freq=None))


@given(st.lists(dated_series(), min_size=2, max_size=5))
def test_other_series_change_nothing(many):
    together = as_panel(dict(enumerate(many)), gaps="ignore")
    for number, y in enumerate(many):
        alone = as_panel(y, gaps="ignore")
        assert together.calendar_name(number) == alone.calendar_name(0)
        assert together.periods[number] == alone.periods[0]
        assert (
            together.future_labels(3)[3 * number :][:3].tolist() == alone.future_labels(3).tolist()
        )
