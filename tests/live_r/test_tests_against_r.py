"""The Diebold-Mariano and Pesaran-Timmermann tests."""

import warnings

import numpy as np
import pytest

import parity as pt
from parity.check.reference import DRIVER

pytestmark = pytest.mark.live_r

RANDOM = np.random.default_rng(5)
FIRST, SECOND = RANDOM.normal(size=(2, 60))


def figures(test):
    return lambda *given, **named: {
        name: getattr(test(*given, **named), name) for name in ("statistic", "pvalue", "h")
    }


def compare_dm(*errors, **options):
    return pt.compare(
        figures(pt.dm_test), pt.RFunction(DRIVER, "diebold_mariano"), *errors, **options
    )


@pytest.mark.parametrize("varestimator", ["acf", "bartlett"])
@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
@pytest.mark.parametrize(("h", "power"), [(1, 2), (4, 1), (7, 2.5)])
def test_dm(varestimator, alternative, h, power):
    options = {"varestimator": varestimator, "alternative": alternative, "h": h, "power": power}
    compare_dm(FIRST, SECOND, **options).assert_ok()


def test_dm_falls_back_to_one_step_as_r_does():
    alternating = np.tile([3.0, 0.1], 15) + FIRST[:30] / 10
    with warnings.catch_warnings(record=True, action="always") as caught:
        compare_dm(alternating, np.ones(30), h=2).assert_ok()
    assert {type(each.message) for each in caught} == {pt.ParityWarning, pt.r.RWarning}


def test_dm_with_missing_errors_at_the_ends():
    compare_dm(np.r_[np.nan, FIRST], np.r_[1, SECOND[:-1], np.nan], h=3).assert_ok()


@pytest.mark.parametrize("second", [FIRST, np.where(np.arange(60) == 9, np.nan, SECOND)])
def test_dm_refuses_what_r_refuses(second):
    assert "Both sides failed" in compare_dm(FIRST, second).headline


@pytest.mark.parametrize("h", [1, 4, 12])
@pytest.mark.parametrize("gaps", [[], [0, 20, 21]])
def test_pesaran_timmermann(h, gaps):
    actual, noise = (np.convolve(each, np.ones(h), "valid") for each in (FIRST, SECOND))
    predicted = np.round(actual + 2 * noise)
    actual[gaps] = np.nan
    in_r = pt.RFunction(DRIVER, "pesaran_timmermann")
    pt.compare(figures(pt.pt_test), in_r, actual, predicted, h).assert_ok()
