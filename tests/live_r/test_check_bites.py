"""Each kind of fault turns the check red, at the stage where it starts."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import parity as pt
from parity import r
from parity.data import split
from parity.parallel import reporting_to

pytestmark = pytest.mark.live_r

Y = pt.datasets.treasury_spread()[:80]


def first_stage(result, **options):
    report = pt.check_r(result, **options)
    assert (report.ok, report.exit_code) == (False, 1)
    assert f"first differ in {report.first_difference.stage}" in report.headline
    return report.first_difference.stage


def many_series(count=6):
    pieces = {f"s{at}": Y.to_numpy()[at : 30 + 3 * at] * 10.0**at for at in range(count)}
    frames = {name: pd.DataFrame({"ds": range(len(y)), "y": y}) for name, y in pieces.items()}
    return pd.concat(frames, names=["unique_id", None]).reset_index(level=0)


def test_a_shifted_origin(monkeypatch):
    first_origins = split._first_origins
    monkeypatch.setattr(split, "_first_origins", lambda *given: first_origins(*given) + 1)
    assert first_stage(pt.backtest(Y, pt.Drift(), window=40)) == "windows"


def test_a_shifted_origin_with_as_many_folds():
    backtest = pt.backtest(Y, pt.Drift(), folds=5, holdout=1)
    backtest.split = replace(backtest.split, holdout=0)
    assert first_stage(backtest) == "windows"
    assert "Python 1959-05, R 1959-06" in str(pt.check_r(backtest))


def test_a_changed_default():
    @dataclass(frozen=True, repr=False)
    class Trended(pt.ETS):
        model: str = "AAN"

    @dataclass(frozen=True, repr=False)
    class Hasty(pt.DirectNNet):
        maxit: int = 50

    assert first_stage(pt.backtest(Y, Trended(), folds=5)) == "chosen model"
    assert first_stage(pt.backtest(Y, Hasty(), folds=2)) == "parameters"


def test_one_bit_of_a_network_forecast():
    def run():
        return pt.backtest(Y, {"nnet": pt.DirectNNet(size=2)}, folds=3)

    pt.check_r(run()).assert_ok()
    inside, shown = run(), run()
    forecasts = inside.predictions["nnet"]["forecast"]
    shown.forecasts.loc[1, "forecast"] = forecasts[1] = np.nextafter(forecasts[1], np.inf)
    for backtest in (inside, shown):
        finding = pt.check_r(backtest).first_difference
        assert (finding.stage, finding.different, finding.identical) == ("forecasts", 1, 2)
        assert finding.differences[0].ulps == 1
        assert finding.differences[0].where == "origin 1959-09, h 1"


def test_a_wrong_interval():
    backtest = pt.backtest(Y, pt.Mean(), folds=3, level=[80, 95])
    backtest.predictions["Mean"]["lo95"][2] *= 1 + 1e-8
    assert pt.check_r(backtest).first_difference.differences[0].where.startswith("lo95, origin")


def test_a_wrong_metric():
    backtest = pt.backtest(Y, pt.Drift(), h=2, folds=9)
    backtest.rows.window_scales[0, 4] *= 1 + 1e-7
    table = pt.check_r(backtest).table
    assert table.query("verdict == 'different'")["quantity"].tolist() == ["MASE", "scores by h"]


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_a_fold_that_fails_on_one_side_only():
    class Mislabelled(pt.SeasonalNaive):
        r_family = "naive"

    report = pt.check_r(pt.backtest(Y[:20], Mislabelled(), first_origin="1954-01"))
    assert report.first_difference.stage == "chosen model"
    assert "Python alone failed" in report.first_difference.note

    class AlsoMislabelled(pt.Naive):
        r_family = "stl_forecast"

    assert "R alone failed" in str(pt.check_r(AlsoMislabelled().fit(Y[:20])))


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_folds_that_fail_on_both_sides_agree():
    y = np.r_[Y.to_numpy()[:16] + 1, -1, 2, 3, 4]
    report = pt.check_r(pt.backtest(y, pt.ETS("MNN"), folds=6))
    report.assert_ok()
    assert "ETS failed in 3 folds" in str(report)


def test_a_nudge_shows_that_a_network_is_chaotic_and_a_mean_is_not():
    models = {"nnet": pt.DirectNNet(maxit=300), "mean": pt.Mean()}
    backtest = pt.backtest(Y, models, folds=1)
    backtest.forecasts["forecast"] += 1e-6
    report = pt.check_r(backtest, nudge=True)
    spread = report.table.query("quantity == 'forecasts'").set_index("model")["r_spread"]
    assert spread["mean"] < 1e-15 < 1e-9 < spread["nnet"]
    assert report.verdict == "different"
    assert "R itself moves by" in str(report)


def test_what_r_lacks_has_only_its_metrics_checked():
    models = {"median": pt.Function(lambda y, h: [y.median()] * h), "naive": pt.Naive()}
    backtest = pt.backtest(Y, models, h=2, folds=8)
    imported = pt.Backtest.from_frame(backtest.forecasts, history=Y)
    no_history = pt.Backtest.from_frame(
        backtest.forecasts.query("h == 1").drop(columns=["origin", "h"])
    )
    for result, outside in ((backtest, 1), (imported, 2), (no_history, 2)):
        report = pt.check_r(result)
        report.assert_ok()
        assert set(report.table.query("model == 'median'")["stage"]) == {"metrics"}
        assert str(report).count("only their metrics were checked") == outside


def test_a_fit_that_r_lacks():
    from sklearn.linear_model import Ridge

    report = pt.check_r(pt.Regression(Ridge()).fit(Y))
    report.assert_ok()
    assert set(report.table["stage"]) == {"data", "metrics"}
    assert "only its metrics" in str(report)
    assert pt.check_r(pt.Function(lambda y, h: [0] * h).fit(Y)).verdict == "not checked"


def test_the_report_names_what_ran_and_has_rs_scores():
    backtest = pt.backtest(Y, pt.Drift(), h=[4])
    report = pt.check_r(backtest)
    assert {"R", "forecast", "platform", "data_hash"} <= report.about.keys()
    assert report.belongs_to(backtest)
    assert "this project's own" in str(report)
    ours = backtest.accuracy("all").loc["Drift"].to_dict()
    ours |= {"DM": backtest.dm_test("Drift").statistic, "PT": backtest.pt_test("Drift").statistic}
    assert {name: report.scores["Drift"][name] for name in ours} == pytest.approx(ours, rel=1e-10)


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_many_series_on_any_number_of_workers():
    backtest = pt.backtest(many_series(), [pt.Drift(), pt.Mean()], h=2, window=31, level=80)
    progress = []
    with reporting_to(lambda *state: progress.append(state)):
        report = pt.check_r(backtest, n_jobs=2)
    report.assert_ok()
    assert ("Checking against R", 2, 2) in progress
    assert report.findings == pt.check_r(backtest, n_jobs=1).findings


def test_a_small_series_is_not_hidden_by_a_large_one():
    backtest = pt.backtest(many_series(), pt.Drift(), folds=2)
    backtest.forecasts.loc[0, "forecast"] += 1e-8
    assert pt.check_r(backtest).first_difference.differences[0].where.startswith("series s0")


def test_a_sample_is_stated_and_repeatable():
    backtest = pt.backtest(many_series(), pt.Drift(), folds=2)
    report = pt.check_r(backtest, sample=2, seed=3)
    report.assert_ok()
    assert "2 of 6 series, drawn with seed 3" in str(report)
    assert report.table.query("quantity == 'forecasts'")["compared"].item() == 4
    backtest.forecasts.loc[
        backtest.forecasts["series"] == report.about["sample"][1], "forecast"
    ] = 0
    assert first_stage(backtest, sample=2, seed=3) == "forecasts"


@pytest.mark.parametrize("make", [lambda: pt.Drift().fit(Y), lambda: pt.backtest(Y, pt.Drift())])
def test_a_recording_replays_without_r(make, tmp_path, monkeypatch):
    live = pt.check_r(make(), recordings=r.Recordings(tmp_path, "record"))
    monkeypatch.setenv("PARITY_NO_R", "1")
    with r.Recordings(tmp_path).active():
        replayed = pt.check_r(make())
    assert replayed.ok
    assert replayed.findings == live.findings
    assert (live.about["answers"], replayed.about["answers"]) == ("live", "replayed")
