"""A sample of M3 against live R. benchmarks/m3.py runs all of it."""

import pytest

from benchmarks import m3

pytestmark = pytest.mark.live_r

SAMPLE = {"ets": 60, "auto.arima": 50, "nnetar": 40, "stlf": 60, "thetaf": 60}
LEAST_AGREEMENT = {"auto.arima": 0.96}  # R itself moves on about 2% after a last-bit nudge


@pytest.mark.parametrize("family", m3.MODELS)
def test_agreement(family):
    outcome = m3.measure(family, m3.m3_series(SAMPLE.get(family, 30)), nudge=False)
    agreed = sum(not each.is_miss for each in outcome.agreements) / len(outcome.agreements)
    assert agreed >= LEAST_AGREEMENT.get(family, 1), m3.miss_table([outcome])
    assert all(len(each.findings) > 1 for each in outcome.agreements)


def test_a_miss_is_reported_and_kept_answers_are_reused(tmp_path, monkeypatch):
    class Wrong(m3.pt.Mean):
        def fit(self, y, period):
            fit = super().fit(y, period)
            fit.estimates.intercept[0] *= 1 + 1e-6
            return fit

    series = m3.m3_series(2)
    first = m3.measure("mean", series, tmp_path)
    monkeypatch.setattr(m3.pt, "Mean", Wrong)
    second = m3.measure("mean", series, tmp_path)
    assert (second.races[0][2], second.versions["answers"]) == (first.races[0][2], m3.KEPT)
    assert "| 2 | 2 (100.00%) | 0 (0.00%) |" in m3.agreement_table([second])
    assert f"| {series[0].sn} | parameters | 1.0e-06 | " in m3.miss_table([second])
    assert "| mean | " in m3.speed_table([second])


def test_a_winner_that_fails_with_rs_rounding_is_dropped_from_the_search():
    fit = m3.pt.AutoARIMA().fit(m3.values_of(m3.M3[2395]), 12)
    assert fit.method == "ARIMA(1,1,1)"
    assert fit.trace["ic"].iloc[0] == float("inf")
    m3.pt.check_r(fit).assert_ok()


def test_a_root_on_the_edge_of_ets_region_is_judged_as_r_judges_it():
    fit = m3.pt.ETS("AAA", damped=False).fit(m3.values_of(m3.M3[2376]), 12)
    m3.pt.check_r(fit).assert_ok()
