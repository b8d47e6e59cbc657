"""The limits of the comparison with R, and which difference a finding shows."""

import numpy as np
import pytest

import parity as pt
from parity.check.findings import (
    DIFFERENT,
    IDENTICAL,
    NOT_CHECKED,
    WITHIN_TOLERANCE,
    Finding,
    pooled,
    worst_verdict,
)
from parity.check.judge import judge_numbers
from parity.check.tolerances import tolerance_of, typical_size


def test_a_large_element_does_not_loosen_the_limit_for_a_small_one():
    finding = judge_numbers("x", [1e9, 1 + 1e-6], [1e9, 1], 1e-8)
    assert (finding.verdict, finding.different) == (DIFFERENT, 1)


def test_the_worst_elements_are_the_ones_kept():
    finding = judge_numbers("x", np.arange(1.0, 31), np.zeros(30), 1e-8)
    assert [each.left for each in finding.differences] == list(range(30, 20, -1))
    assert finding.gap == 30


@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (pt.Drift(), 1e-10),
        (pt.ETS(), 1e-8),
        (pt.HoltWinters(), 1e-8),
        (pt.Theta(), 1e-8),
        (pt.STLForecast(), 1e-8),
        (pt.STLForecast(method="arima"), 1e-6),
        (pt.ARIMA((1, 0, 0)), 1e-6),
        (pt.AutoARIMA(), 1e-6),
        (pt.DirectNNet(), 0),
        (pt.NNetAR(), 0),
    ],
    ids=repr,
)
def test_each_familys_tolerance(model, tolerance):
    assert tolerance_of(model) == tolerance


def test_the_typical_size_is_the_mean_and_not_an_outlier():
    assert typical_size(np.array([1, -1, np.nan, 1, 97])) == 25
    assert typical_size(np.array([0, np.nan])) == 1


@pytest.mark.parametrize("passing", [IDENTICAL, WITHIN_TOLERANCE])
def test_a_pass_never_hides_what_was_not_checked(passing):
    findings = [Finding("x", passing), Finding("x", NOT_CHECKED)]
    assert worst_verdict(findings) == pooled(findings).verdict == NOT_CHECKED


def test_a_wide_gap_within_its_tolerance_does_not_hide_a_narrow_one_beyond_its_own():
    loose = judge_numbers("x", [1 + 1e-7], [1], 1e-6)
    strict = judge_numbers("x", [1 + 1e-12], [1], 0)
    together = pooled([loose, strict])
    assert (together.verdict, together.compared, together.different) == (DIFFERENT, 2, 1)
    assert together.differences == strict.differences
