"""What both ports of legacy.R share: its constants and the network's inputs."""

import numpy as np

STEP, WINDOW, HIDDEN_UNITS, SEED = 4, 240, 7, 130
ORIGINS = range(252, 531)


def inputs_for(targets, y):
    """A row for each target. Targets count from 1, as in R."""
    times = np.asarray(targets)[:, None] - STEP - np.arange(6) - 1
    return np.hstack([y[times], y[times] - y[times - 1]])


def training_rows(y, n):
    """The inputs, their targets, and the input of the forecast. The leak is ported too."""
    y = np.asarray(y)
    targets = n + STEP - np.arange(1, WINDOW + 1)
    return inputs_for(targets, y), y[targets - 1], inputs_for([n + STEP], y)
