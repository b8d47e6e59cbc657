import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity as pt
from parity.plots import canvas

SPREAD = pt.datasets.treasury_spread()
AWKWARD = "_$\\frac{a$ <b>\n" + "x" * 200
MODELS = {"drift": pt.Drift(), "mean": pt.Mean()}


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("Agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def bt():
    return pt.backtest(SPREAD, MODELS, 3, window=240)


@pytest.fixture(scope="module")
def many():
    return {f"s{number}": SPREAD[40 * number : 40 * number + 60] for number in range(10)}


def lines(ax):
    return {line.get_label(): line.get_ydata() for line in ax.lines}


def title(ax):
    return ax.get_title(loc="left")


def test_the_fan_shows_the_forecast_and_its_bounds():
    fit = pt.Drift().fit(SPREAD)
    ax, table = fit.plot(6, level=[50, 90], include=20), fit.forecast(6, [50, 90])
    assert_array_equal(lines(ax)["observed"], SPREAD[-20:])
    assert_array_equal(lines(ax)["forecast"], table["mean"])
    band = next(each for each in ax.collections if each.get_label() == "90%")
    assert band.get_paths()[0].vertices[:, 1].max() == table["hi90"].max()
    assert ax.lines[1].get_xdata()[0] == np.datetime64("1999-10-01")


def test_a_backtest_is_drawn_at_its_targets(bt):
    ax, table = bt.plot(h=2, models="drift"), bt.forecasts.query("model == 'drift' and h == 2")
    assert set(lines(ax)) == {"actual", "drift"}
    assert_array_equal(lines(ax)["drift"], table["forecast"])
    assert ax.lines[1].get_xdata()[0] == table["target"].iloc[0].to_timestamp()
    assert "3 steps ahead" in title(bt.plot())


def test_few_origins_are_drawn_as_paths():
    assert len(pt.backtest(SPREAD, pt.Drift(), 6, folds=3).plot().lines) == 1 + 3


def test_steps_and_scores_show_the_accuracy_table(bt):
    by_step = bt.accuracy(["RMSE"], by="h").loc["mean", "RMSE"]
    assert_array_equal(lines(bt.plot("steps", metric="rmse"))["mean"], by_step)
    ax, scores = bt.plot("scores", metric="MAE", benchmark="mean"), bt.accuracy()["MAE"]
    assert [bar.get_width() for bar in ax.patches] == sorted(scores)
    assert ax.lines[0].get_xdata()[0] == scores["mean"]
    assert "blue is better" in title(ax)


def test_profit_ends_at_the_total(bt):
    trading = pt.Trading(threshold=0.05, cost=0.01)
    ends = [line.get_ydata()[-1] for line in bt.plot("profit", trading=trading).lines[1:]]
    assert_allclose(ends, bt.accuracy([trading])["profit"])


def test_forecasts_without_origins_are_drawn_as_far_as_they_can_be():
    bt = pt.Backtest.from_frame(pd.DataFrame({"actual": [1.0, 2, 4], "plan": [2.0, 2, 2]}))
    assert_array_equal(lines(bt.plot())["plan"], [2, 2, 2])
    assert title(bt.plot("scores")) == "MAE by model"
    for kind in ("steps", "profit"):
        with pytest.raises(pt.InputError, match="origin"):
            bt.plot(kind)


def test_a_score_that_is_not_a_number_is_written_out():
    ax = pt.backtest([1, 2, 3, 0, 2, 0.0], MODELS).plot("scores", metric="MAPE")
    assert [text.get_text() for text in ax.texts] == ["inf", "inf"]


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "pie"},
        {"colour": "red"},
        {"h": 9},
        {"series": "south"},
        {"models": ["ets"]},
        {"kind": "profit", "trading": 0.1},
    ],
)
def test_unknown_choices_are_refused(bt, options):
    with pytest.raises(pt.InputError):
        bt.plot(**options)


def test_many_series_get_a_few_panels_and_say_so(many):
    bt = pt.backtest(many, MODELS, 2)
    panels = bt.plot()
    assert panels[-1].get_xlabel() == "The first 4 of 10 series"
    assert [title(ax)[:2] for ax in bt.plot(series=["s7", "s2"])] == ["s7", "s2"]
    table = pt.forecast(many, MODELS, 4)
    ax = pt.plots.plot_forecasts(many, table, series="s9")
    assert_array_equal(lines(ax)["mean"], table["mean"][-4:])


def test_selection_shows_the_ranking_or_the_wins(many):
    choice = pt.select(SPREAD, 4, MODELS)
    assert [bar.get_width() for bar in choice.plot().patches] == choice.ranking["RMSE"].tolist()
    assert sum(bar.get_width() for bar in pt.select(many, 4, MODELS).plot().patches) == 10


def test_components_and_correlations(many):
    parts = pt.stl(SPREAD, 7)
    for panels in (pt.plots.plot_stl(parts), pt.plots.plot_stl(SPREAD, s_window=7)):
        assert_array_equal(panels[2].lines[0].get_ydata(), parts["seasonal"])
    stems = pt.plots.plot_acf(SPREAD, 9, partial=True).collections[0].get_segments()
    assert_array_equal([stem[1, 1] for stem in stems], pt.pacf(SPREAD, 9))
    assert len(pt.diagnose(SPREAD, other=SPREAD.diff()).plot()) == 7
    assert len(pt.diagnose([1.0]).plot()) == 3
    assert title(pt.diagnose(many).plot()[0]) == "10 of 10 series examined"


def test_inverse_roots():
    fit = pt.ARIMA((1, 0, 0)).fit(SPREAD)
    points = pt.plots.plot_roots(fit).collections[0].get_offsets()
    assert_allclose(points, [[fit.params["ar1"], 0]], atol=1e-12)
    with pytest.raises(pt.InputError, match="no AR or MA roots"):
        pt.plots.plot_roots(pt.Naive().fit(SPREAD))


@pytest.mark.filterwarnings("error::UserWarning")
def test_any_name_is_shown_as_text(tmp_path):
    y = SPREAD[:60].rename(AWKWARD)
    bt = pt.backtest(y, {AWKWARD: pt.Drift()})
    assert len(bt.plot().get_legend().get_texts()) == 2
    pictures = [bt.plot(kind) for kind in ("forecasts", "steps", "scores", "profit")]
    for axes in [*pictures, pt.Naive().fit(y).plot(1), pt.diagnose(y).plot()]:
        pt.plots.save(axes, tmp_path / "picture.svg")
        assert "frac{a" in (tmp_path / "picture.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("0001", periods=30, freq="Y"),
        pd.period_range("0001Q1", periods=30, freq="Q"),
        pd.period_range("2020-01-06", periods=30, freq="W"),
        pd.date_range("2020-10-24", periods=30, freq="h", tz="Europe/Paris"),
        pd.timedelta_range(0, periods=30, freq="min"),
        pd.RangeIndex(1990, 2020),
    ],
    ids=lambda index: str(index.dtype),
)
def test_any_calendar_can_be_drawn(index, tmp_path):
    pt.plots.save(pt.Naive().fit(SPREAD[:30].set_axis(index)).plot(2), tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_long_line_keeps_its_extremes():
    values = np.random.default_rng(0).normal(size=100_003)
    values[500:900] = np.nan
    shown = values[canvas.outline(values)]
    assert len(shown) <= canvas.MOST_POINTS + 2
    assert (np.nanmin(shown), np.nanmax(shown)) == (np.nanmin(values), np.nanmax(values))
    assert np.isnan(shown).any()


def test_a_failed_save_leaves_no_file(bt, tmp_path):
    ax = bt.plot("scores")
    with pytest.raises(pt.InputError, match=r"\.png"):
        pt.plots.save(ax, tmp_path / "picture.txt")
    with pytest.raises(pt.InputError, match="Cannot write"):
        pt.plots.save(ax, tmp_path / "absent" / "picture.png")
    assert list(tmp_path.iterdir()) == []


def test_durations_are_drawn_in_one_readable_unit():
    y = pd.Series(np.arange(10.0) ** 2, pd.timedelta_range(0, periods=10, freq="h"))
    ax = pt.Drift().fit(y).plot(2)
    history, forecast = (line.get_xdata().tolist() for line in ax.lines)
    assert (ax.get_xlabel(), history, forecast) == ("hours", list(range(10)), [10, 11])
