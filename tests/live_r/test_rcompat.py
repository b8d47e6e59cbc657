from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import parity as pt
from parity import rcompat
from parity.rcompat.normal import normal_quantiles
from parity.rcompat.summaries import median_unbiased_quantiles

pytestmark = pytest.mark.live_r


def in_r(name, *arguments):
    return pt.RFunction(Path(__file__).with_name("networks.R"), name)(*arguments)


@pytest.mark.parametrize("seed", [0, 130, -5, 2**31 - 1])
def test_one_stream_feeds_every_kind_of_draw(seed):
    rng = rcompat.RandomState(seed)
    ours = [
        rng.runif(700),
        rng.runif(3, 2, 2),
        rng.runif(5, -0.7, 0.7),
        rng.rnorm(20_000, 1, 2),
        rng.rnorm(3, 1, 0),
        rng.sample(10),
        rng.sample(1),
        rng.sample(70_000, 50, replace=True),
        rng.sample(65_536, 9),
        rng.sample(2e7, 50),
        rng.sample(2**40, 5, replace=True),
        rng.sample([2.5, 4, 8], 2),
        rng.runif(2),
    ]
    for own, theirs in zip(ours, in_r("draws", seed), strict=True):
        assert_array_equal(own, theirs)


def test_normal_quantiles_far_in_the_tails():
    tail = 10.0 ** -np.linspace(0.5, 15.5, 300)
    p = np.concatenate([tail, 1 - tail, [0.5, 0.075, 0.925, 1e-19]])
    assert_array_equal(normal_quantiles(p), in_r("normal_quantiles", p))


@pytest.mark.parametrize("gaps", [False, True])
def test_summaries_have_every_bit(gaps):
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(501, 40)) + 3) * 10.0 ** rng.integers(-6, 12, 40)
    if gaps:
        x[rng.random(x.shape) < 0.05] = np.nan
    scaled = rcompat.scale(x)
    ours = [
        rcompat.mean(x, na_rm=True),
        [rcompat.sd(column, na_rm=True) for column in x.T],
        *scaled,
        rcompat.scale(x, center=False).values,
        rcompat.embed(x, 3),
    ]
    for own, theirs in zip(ours, in_r("summaries", x), strict=True):
        assert_array_equal(np.ravel(own, order="F"), np.ravel(theirs))


@pytest.mark.parametrize("count", [1, 2, 5, 13, 1000])
def test_quantiles_of_type_8(count):
    x, p = np.random.default_rng(count).normal(size=count), np.arange(1, 200) / 200
    assert_array_equal(median_unbiased_quantiles(x[None], p)[0], in_r("quantiles", x, p))


@pytest.mark.parametrize(
    ("rows", "inputs", "outputs", "options"),
    [
        (50, 3, 1, {"size": 2}),
        (50, 3, 1, {"size": 4, "linout": True, "decay": 0.013, "maxit": 0}),
        (50, 3, 1, {"size": 4, "linout": True, "decay": 0.013, "maxit": 1}),
        (47, 3, 1, {"size": 4, "linout": True, "decay": 0.013, "maxit": 2000}),
        (33, 17, 3, {"size": 3, "linout": True, "decay": 1e-4, "skip": True}),
        (64, 2, 2, {"size": 18, "rang": 3, "decay": 0.5}),
        (16, 4, 1, {"size": 0, "skip": True, "linout": True}),
        (1, 1, 1, {"size": 1, "linout": True}),
        (20, 2, 1, {"size": 3, "linout": True, "rang": 0}),
        (12, 2, 1, {"size": 5, "linout": True, "maxit": 5000, "abstol": 0, "reltol": 0}),
        (40, 2, 1, {"size": 2, "linout": True, "abstol": 2.5, "reltol": 1e-3}),
    ],
)
def test_nnet_has_rs_weights_and_loss(rows, inputs, outputs, options):
    rng = np.random.default_rng(rows)
    x, y = rng.normal(size=(rows, inputs)), rng.random((rows, outputs))
    ours = rcompat.nnet(x, y, rng=rcompat.RandomState(3), **options)
    theirs = in_r("network", x, y, options)
    assert_array_equal(ours.wts, theirs["wts"])
    assert (ours.value, ours.convergence) == (theirs["value"], theirs["convergence"])
    assert list(ours.coef()) == list(theirs["names"])
    assert_array_equal(ours.fitted_values.T.ravel(), theirs["fitted"])
    assert_array_equal(ours.predict(x / 2).T.ravel(), theirs["new"])
