"""The line search of Moré and Thuente (1994), with the tolerances that L-BFGS-B gives it."""

import math
from collections.abc import Callable
from typing import NamedTuple

SUFFICIENT_DECREASE = 1e-3
FLAT_ENOUGH = 0.9
NARROW_ENOUGH = 0.1
LEAST_SHRINKAGE = 0.66
EXTRAPOLATION = (1.1, 4.0)
MAX_TRIALS = 20


class Probe(NamedTuple):
    step: float
    value: float
    slope: float

    def tilted(self, slope: float) -> "Probe":
        return Probe(self.step, self.value - self.step * slope, self.slope - slope)


def search_line(probe_at: Callable[[float], Probe], origin: Probe, longest: float) -> Probe | None:
    """An acceptable step of at most `longest`, which is the last one probed; or None."""
    promised = SUFFICIENT_DECREASE * origin.slope
    best = other = origin
    step, low, high = 1.0, 0.0, 1.0 + EXTRAPOLATION[1]
    widths, bracketed, has_risen = (2 * longest, longest), False, False

    def is_stuck() -> bool:
        return bracketed and (not low < step < high or high - low <= NARROW_ENOUGH * high)

    for _ in range(MAX_TRIALS):
        trial = probe_at(step)
        decreases = trial.value <= origin.value + step * promised
        at_limit = step == longest and trial.slope <= promised
        if decreases and (at_limit or abs(trial.slope) <= -FLAT_ENOUGH * origin.slope):
            return trial
        if is_stuck() or (step == 0 and not (decreases and trial.slope < promised)):
            return trial
        has_risen |= decreases and trial.slope >= 0
        tilt = promised if not (has_risen or decreases) and trial.value <= best.value else 0.0
        tilted_best, tilted_trial = best.tilted(tilt), trial.tilted(tilt)
        limit = high if trial.step > best.step else low
        step = _next_step(tilted_best, tilted_trial, other.tilted(tilt), bracketed, limit)
        if tilted_trial.value > tilted_best.value:
            other, bracketed = trial, True
        elif tilted_trial.slope * tilted_best.slope < 0:
            best, other, bracketed = trial, best, True
        else:
            best = trial

        if bracketed:
            if abs(other.step - best.step) >= LEAST_SHRINKAGE * widths[0]:
                step = best.step + 0.5 * (other.step - best.step)
            widths = widths[1], abs(other.step - best.step)
            low, high = sorted((best.step, other.step))
        else:
            step = min(max(step, low), high)
            low, high = (step + factor * (step - best.step) for factor in EXTRAPOLATION)
        step = min(max(step, 0.0), longest)
        if is_stuck():
            step = best.step
    return None


def _next_step(best: Probe, trial: Probe, other: Probe, bracketed: bool, limit: float) -> float:
    """The paper's four cases, each a safeguarded choice between interpolations."""

    def from_trial(step: float) -> float:
        return abs(step - trial.step)

    if trial.value > best.value:
        span, cubic = trial.step - best.step, _cubic_minimum(best, trial)
        quadratic = (
            best.step + best.slope / ((best.value - trial.value) / span + best.slope) / 2 * span
        )
        is_nearer = abs(cubic - best.step) < abs(quadratic - best.step)
        return cubic if is_nearer else cubic + (quadratic - cubic) / 2
    turns = trial.slope * best.slope < 0
    if not turns and abs(trial.slope) >= abs(best.slope):
        return _cubic_minimum(trial, other) if bracketed else limit
    cubic = _cubic_minimum(trial, best)
    secant = trial.step + trial.slope / (trial.slope - best.slope) * (best.step - trial.step)
    if turns:
        return max(secant, cubic, key=from_trial)
    if not (cubic - trial.step) * (best.step - trial.step) < 0:  # no minimum beyond the trial
        cubic = limit
    if not bracketed:
        return max(secant, cubic, key=from_trial)
    guard = trial.step + LEAST_SHRINKAGE * (other.step - trial.step)
    return (min if trial.step > best.step else max)(guard, min(secant, cubic, key=from_trial))


def _cubic_minimum(near: Probe, far: Probe) -> float:
    """Of the cubic through two probes; NaN if it has none."""
    span = far.step - near.step
    bend = 3 * (near.value - far.value) / span + near.slope + far.slope
    scale = max(abs(bend), abs(near.slope), abs(far.slope))
    square = (bend / scale) ** 2 - (near.slope / scale) * (far.slope / scale)
    if square <= 0:
        return math.nan
    root = math.copysign(scale * math.sqrt(square), span)
    return near.step + (root - near.slope + bend) / (root - near.slope + root + far.slope) * span
