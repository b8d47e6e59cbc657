"""How often the Pesaran-Timmermann test rejects at 5% when forecasts have no skill."""

import numpy as np

import parity as pt

RUNS = 5000

rng = np.random.default_rng(0)
print("| Origins | Step | Classic form | Allowing for overlap |\n|---|---|---|---|")
for origins in (60, 240):
    for h in (1, 4, 12):
        walks = rng.normal(size=(RUNS, 2, origins + h)).cumsum(axis=2)
        changes = walks[:, :, h:] - walks[:, :, :-h]
        rises = (changes > 0).sum(axis=2)
        testable = changes[((rises > 0) & (rises < origins)).all(axis=1)]
        sizes = [np.mean([pt.pt_test(*pair, k).pvalue < 0.05 for pair in testable]) for k in (1, h)]
        print(f"| {origins} | {h} | {sizes[0]:.1%} | {sizes[1]:.1%} |")
