import numpy as np
import pytest

import parity as pt

pytestmark = pytest.mark.live_r

BASELINES = [pt.Naive, pt.SeasonalNaive, pt.Drift, pt.Mean, pt.LinearTrend]
OPTIONS = [{}, {"lambda_": 0}, {"lambda_": 0.5, "biasadj": True}, {"lambda_": "auto"}]
CLEAN = pt.datasets.nonfarm_payrolls()[-50:]
GAPPED = CLEAN.mask(np.isin(np.arange(50), [0, 17, 29, 30, 44]))

each_baseline = pytest.mark.parametrize("family", BASELINES)
each_option = pytest.mark.parametrize("options", OPTIONS, ids=str)


@each_baseline
@each_option
@pytest.mark.parametrize("y", [CLEAN, GAPPED, GAPPED[:45]], ids=["clean", "gaps", "ends in a gap"])
def test_a_fit(family, options, y):
    report = pt.check_r(family(**options).fit(y), h=14)
    report.assert_ok()
    assert report.scores[family.__name__]["n"] > 0
    assert {"sigma", "residuals", "intervals", "MASE"} <= set(report.table["quantity"])


@pytest.mark.filterwarnings("ignore:SeasonalNaive failed")
@each_option
@pytest.mark.parametrize("split", [{"refit": False}, {"refit": 3, "gap": 2, "window": 26}], ids=str)
def test_frozen_parameters(options, split):
    models = [family(**options) for family in BASELINES]
    pt.check_r(pt.backtest(GAPPED, models, h=[1, 3], folds=7, level=[50, 99], **split)).assert_ok()


@each_baseline
@pytest.mark.parametrize("options", OPTIONS[::2], ids=str)
def test_an_applied_fit_keeps_the_old_parameters(family, options):
    fit = family(**options).fit(CLEAN[:30])
    for other in (GAPPED, CLEAN[:20] * 2):
        report = pt.check_r(fit.apply(other))
        report.assert_ok()
        assert "fitted earlier" in report.title


@each_baseline
@pytest.mark.parametrize("options", OPTIONS[:2], ids=str)
def test_a_loaded_fit_has_the_given_parameters(family, options):
    params = family(**options).fit(CLEAN[:20]).params
    report = pt.check_r(family().load(params, GAPPED))
    report.assert_ok()
    assert "given parameters" in report.title


@pytest.mark.parametrize("scale", [1e-6, 1e12])
@pytest.mark.parametrize("shape", [np.sin, np.ones_like, np.positive], ids=["wave", "flat", "line"])
def test_scales_and_degenerate_shapes(shape, scale):
    y = scale * shape(np.arange(1, 25) / 10)
    models = [family() for family in BASELINES]
    pt.check_r(pt.backtest(y, models, h=2, folds=6, period=4, level=80)).assert_ok()


@pytest.mark.parametrize("refit", [True, False])
def test_the_final_trial(refit):
    backtest = pt.backtest(CLEAN, pt.Drift(), h=[2, 4], window=20, gap=1, holdout=8)
    pt.check_r(backtest.holdout_backtest("Drift", refit)).assert_ok()
