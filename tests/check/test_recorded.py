"""R's recorded answers, replayed with no R. scripts/record.py writes them."""

import shutil

import numpy as np
import pytest

import parity as pt
from parity import r
from parity.check import demo, reference
from scripts.record import CASES, FIXTURES, PINNED_FORECAST, cases_for

VERSIONS = [PINNED_FORECAST, "8.20"]
NETWORKS = {"nnetar", "direct nnet"}


@pytest.fixture(autouse=True)
def no_r(monkeypatch):
    monkeypatch.setenv("PARITY_NO_R", "1")


@pytest.fixture(scope="module")
def study():
    return demo.demo_backtest()


def replay(result, version=PINNED_FORECAST):
    recordings = r.Recordings(FIXTURES / f"forecast-{version}")
    return pt.check_r(result, recordings=recordings)


def is_from_here(report):
    return r.Session("", {}, report.about["platform"], "").same_platform


def verdicts(report, model):
    return set(report.table.query("model == @model")["verdict"])


@pytest.mark.parametrize(
    ("version", "case"), [(version, case) for version in VERSIONS for case in cases_for(version)]
)
def test_python_gives_the_recorded_answers(version, case):
    report = replay(CASES[case](), version)
    if case in NETWORKS and not is_from_here(report):
        assert report.verdict == "not checked"
    else:
        report.assert_ok()
    assert report.about["forecast"] == version
    assert report.about["answers"] == "replayed"
    assert "no R ran now" in str(report)


def test_the_demos_recording_is_current(study):
    report = pt.check_r(study, recordings=demo.demo_recordings())
    assert "stale" not in str(report), "Run scripts/record.py"
    forecasts = report.table.query("quantity == 'forecasts'").set_index("model")
    assert forecasts.loc["ets", ["compared", "different"]].tolist() == [279, 0]
    if is_from_here(report):
        report.assert_ok()
        assert forecasts.loc["nnet", "identical"] == 279
    assert report.scores["ets"]["RMSE"] == pytest.approx(0.8469242, abs=1e-7)
    assert report.scores["ets"]["DM"] == pytest.approx(1.466774, abs=1e-6)


def test_a_network_recorded_on_another_platform_is_not_checked(study, monkeypatch):
    monkeypatch.setattr(r.Session, "same_platform", False)
    report = pt.check_r(study, recordings=demo.demo_recordings())
    rows = report.table.query("model == 'nnet' and stage != 'metrics'")
    assert rows["verdict"].tolist() == ["not checked"] * 3
    assert verdicts(report, "ets") <= {"identical", "within tolerance"}
    assert (report.ok, report.exit_code) == (False, 3)
    assert "recorded on" in report.headline


@pytest.mark.parametrize(("change", "ok"), [(1e-13, True), (1e-6, False)])
def test_a_replay_judges_forecasts_that_were_never_recorded(change, ok):
    backtest = CASES["ets backtest"]()
    backtest.predictions["ETS"]["forecast"][0] += change
    report = replay(backtest)
    assert report.ok is ok
    assert "of its own forecasts" in str(report)
    assert set(report.table.query("stage == 'metrics'")["tolerance"]) == {1e-8}
    assert ok or report.first_difference.stage == "forecasts"


def test_other_data_finds_no_recording():
    y = pt.datasets.nonfarm_payrolls()[-72:]
    y.iloc[3] = np.nextafter(y.iloc[3], 0)
    report = replay(pt.Naive().fit(y))
    assert set(report.table["verdict"]) == {"not checked"}
    assert "stale" in report.headline


def test_a_recording_depends_on_the_scripts_that_it_used_and_no_others(tmp_path, monkeypatch):
    copy = shutil.copytree(reference.DRIVER.parent, tmp_path / "reference_r")
    monkeypatch.setattr(reference, "DRIVER", copy / "driver.R")
    with (copy / "models" / "ets.R").open("a") as script:
        script.write("# edited\n")
    replay(CASES["baselines"]()).assert_ok()
    assert "ets.R has changed" in replay(CASES["ets backtest"]()).headline


@pytest.mark.parametrize(
    "result", [lambda y: pt.Drift().fit(y), lambda y: pt.backtest(y, pt.Drift())], ids=["fit", "bt"]
)
def test_with_no_r_and_no_recording_nothing_is_checked(result):
    report = pt.check_r(result(np.arange(20.0) ** 2))
    assert set(report.table["verdict"]) == {"not checked"}
    assert (report.ok, report.exit_code, report.scores) == (False, 3, {})
    assert "PARITY_NO_R" in report.headline
    with pytest.raises(AssertionError, match="Not checked"):
        report.assert_ok()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"h": 3}, "are for a fit"),
        ({"sample": 0}, "sample must be at least 1"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"nudge": "yes"}, "True or False"),
        ({"recordings": "folder"}, "Recordings"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(pt.InputError, match=message):
        pt.check_r(pt.backtest(np.arange(20.0), pt.Naive()), **options)


def test_only_a_fit_or_a_backtest_can_be_checked():
    with pytest.raises(pt.InputError, match="not a Naive"):
        pt.check_r(pt.Naive())
