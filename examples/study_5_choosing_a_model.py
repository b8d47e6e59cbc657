"""Choosing a model by its errors from past origins."""

import numpy as np

import parity as pt

rng = np.random.default_rng(1)
time = np.arange(240)

wave = pt.select(10 + 3 * np.sin(2 * np.pi * time / 24) + rng.normal(0, 0.1, 240), h=24)
line = pt.select(5 + 0.5 * time + rng.normal(0, 1, 240), h=12)
flat = pt.select(rng.normal(50, 1, 240), h=12)
for choice in (wave, line, flat):
    print(choice, end="\n\n")

payrolls = pt.select(pt.datasets.nonfarm_payrolls()["2000":], h=12, metric="sMAPE")
print(payrolls)
print(payrolls.forecast())
