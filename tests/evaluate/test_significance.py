import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import parity as pt
from parity.evaluate import significance
from parity.stats.comparison import holm

NOISE = np.random.default_rng(0).normal(size=300)


def errors(bt, model):
    rows = bt.forecasts[bt.forecasts["model"] == model]
    return rows.assign(error=rows["actual"] - rows["forecast"])


def test_one_step_is_the_plain_test_at_that_horizon():
    bt = pt.backtest(NOISE, [pt.Mean(), pt.Naive()], h=3)
    own = [errors(bt, model).query("h == 3")["error"] for model in ("Mean", "Naive")]
    test = bt.dm_test("Mean", "Naive", h=3)
    assert test == pt.dm_test(*own, h=3) == bt.dm_test("Mean", h=3)
    assert test.statistic < 0


@pytest.mark.parametrize(("step", "overlap"), [(1, 5), (2, 3), (5, 1), (7, 1)])
def test_origins_further_apart_overlap_less(step, overlap):
    bt = pt.backtest(NOISE, pt.Mean(), h=5, step=step)
    assert bt.dm_test("Mean", varestimator="bartlett").h == overlap


def test_many_series_are_a_paired_t_test_of_their_mean_losses():
    frame = pd.DataFrame({"unique_id": np.arange(300) // 30, "ds": np.arange(300) % 30, "y": NOISE})
    bt = pt.backtest(frame, [pt.Mean(), pt.Naive()], h=2, folds=2)
    losses = [
        (lambda e: (e["error"] ** 2).groupby(e["series"]).mean())(errors(bt, m))
        for m in bt.predictions
    ]
    test, expected = bt.dm_test("Mean", "Naive"), stats.ttest_rel(*losses)
    assert_allclose([test.statistic, test.pvalue], [expected.statistic, expected.pvalue])
    assert bt.dm_test("Mean", series=3, h=1).n == 2


def test_identical_errors_are_a_clear_error():
    with pytest.raises(pt.InputError, match="errors are identical"):
        pt.dm_test(NOISE, NOISE)


def test_a_negative_variance_falls_back_to_one_step():
    first, second = np.tile([2.0, 0.0], 10) + NOISE[:20] / 100, np.ones(20)
    with pytest.warns(pt.ParityWarning, match="h = 1"):
        test = pt.dm_test(first, second, h=2)
    assert (test.h, test.statistic) == (1, pt.dm_test(first, second).statistic)


def test_the_verdict_in_words():
    cheat = pt.Function(lambda y, h: [NOISE[len(y)] + 2.5 * NOISE[len(y) - 100]])
    models = {"naive": pt.Naive(), "mean": pt.Mean(), "noisy": cheat}
    verdict = pt.backtest(NOISE, models).verdict()
    assert list(verdict["verdict"]) == [significance.SAME, significance.BEATS, significance.LOSES]
    assert "mean beats the naive forecast" in repr(verdict)
    assert_allclose(verdict["p_adjusted"], holm(verdict["p"].to_numpy()))
    few = pt.backtest(NOISE[:40], pt.Mean(), folds=4).verdict(alpha=0.001)
    assert few["verdict"].iloc[0] == significance.BETTER_BY_LUCK
    one_origin = pt.backtest(NOISE, pt.Mean(), h=12, folds=1).verdict()
    assert "cannot be tested" in one_origin["verdict"].iloc[0]


def test_the_verdict_allows_for_the_number_of_models():
    rivals = {f"drift {i}": pt.Drift() for i in range(9)}
    alone = pt.backtest(NOISE, {"mean": pt.Mean()}, folds=30).verdict()
    alpha = 1.5 * alone.loc["mean", "p"]
    crowd = pt.backtest(NOISE, {"mean": pt.Mean(), **rivals}, folds=30).verdict(alpha=alpha)
    assert crowd.loc["mean", "p"] < alpha < crowd.loc["mean", "p_adjusted"]
    assert crowd.loc["mean", "verdict"] == significance.BETTER_BY_LUCK


def test_holm():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])


def test_pesaran_timmermann_is_the_papers_statistic():
    actual, predicted = NOISE[:100], NOISE[:100] + 2 * NOISE[100:200]
    y, x, n = (actual > 0).mean(), (predicted > 0).mean(), 100
    hits, chance = ((actual > 0) == (predicted > 0)).mean(), y * x + (1 - y) * (1 - x)
    of_chance = (2 * y - 1) ** 2 * x * (1 - x) / n + (2 * x - 1) ** 2 * y * (1 - y) / n
    of_chance += 4 * y * x * (1 - y) * (1 - x) / n**2
    expected = (hits - chance) / np.sqrt(chance * (1 - chance) / n - of_chance)
    test = pt.pt_test(actual, predicted)
    assert_allclose([test.statistic, test.pvalue], [expected, stats.norm.sf(expected)])


def test_pesaran_timmermann_keeps_its_size_when_forecasts_overlap():
    walks = np.random.default_rng(1).normal(size=(1000, 2, 206)).cumsum(axis=2)
    changes = walks[:, :, 6:] - walks[:, :, :-6]  # independent, and overlapping by five steps
    size = {h: np.mean([pt.pt_test(*pair, h).pvalue < 0.05 for pair in changes]) for h in (1, 6)}
    assert size[1] > 0.11
    assert 0.035 < size[6] < 0.07


def test_pesaran_timmermann_in_a_backtest():
    bt = pt.backtest(NOISE, [pt.Mean(), pt.Naive()], h=2)
    assert bt.pt_test("Mean", h=2).pvalue < 1e-4
    with pytest.raises(pt.InputError, match="one step"):
        bt.pt_test("Mean")
    with pytest.raises(pt.InputError, match="sometimes rise"):
        bt.pt_test("Naive", h=1)
