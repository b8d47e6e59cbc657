import math
import platform

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from parity.kernels import network_driver
from parity.kernels.network_driver import (
    Architecture,
    Settings,
    distrusted_lanes,
    logistic_values,
    train_networks,
)
from parity.kernels.network_logistic import EVERY_LANE


def train():
    rng = np.random.default_rng(0)
    x, y, starts = rng.normal(size=(37, 3)), rng.normal(size=(37, 1)), rng.normal(size=(2, 21))
    return train_networks(Architecture(3, 4), Settings(0.0, 1e-4, 1e-8, 300), x, y, starts)


def test_the_logistic_is_the_c_librarys_up_to_where_it_saturates():
    inside = np.concatenate([np.random.default_rng(0).uniform(-15, 15, 5000), [-15, 0, 15, 1e-300]])
    expected = [1 / (1 + math.exp(-z)) for z in inside]
    beyond = np.array([np.nextafter(15, 16), 800, 1e300, np.inf])
    values = logistic_values(
        np.concatenate([inside, beyond, -beyond, [np.nan]]), distrusted_lanes()
    )
    assert_array_equal(values, [*expected, 1, 1, 1, 1, 0, 0, 0, 0, np.nan])


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it rests on glibc's error bound")
def test_the_vector_logistic_has_every_bit_at_a_million_points():
    sums = np.random.default_rng(1).uniform(-15, 15, 1_000_000)
    assert_array_equal(logistic_values(sums, 0), logistic_values(sums, EVERY_LANE))


@pytest.mark.parametrize("library", [("", ""), ("glibc", "2.17"), ("musl", "1.2")])
def test_another_c_library_computes_every_lane_itself(monkeypatch, library):
    monkeypatch.setattr(platform, "libc_ver", lambda: library)
    assert distrusted_lanes.__wrapped__() == EVERY_LANE


def test_a_c_library_that_disagrees_computes_every_lane_itself(monkeypatch):
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.36"))
    monkeypatch.setattr(network_driver, "logistic_values", lambda sums, lanes: sums + lanes)
    assert distrusted_lanes.__wrapped__() == EVERY_LANE


@pytest.mark.parametrize(
    ("name", "value"), [("distrusted_lanes", lambda: EVERY_LANE), ("TASK_SECONDS", 1e-9)]
)
def test_neither_the_c_library_nor_pausing_changes_a_fit(monkeypatch, name, value):
    usual = train()
    monkeypatch.setattr(network_driver, name, value)
    assert_array_equal(train().weights, usual.weights)
