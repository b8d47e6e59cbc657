"""The stages that belong to a model: the chosen model, its parameters and its forecasts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parity.arrays import FloatArray
from parity.check.findings import DIFFERENT, NOT_CHECKED, Finding
from parity.check.reference import NO_ANSWER, Reference
from parity.check.results import CHOSEN_MODEL, FORECASTS, PARAMETERS, STAGES, Case, Results
from parity.check.tolerances import EVERY_BIT

MODEL_STAGES = (CHOSEN_MODEL, PARAMETERS, FORECASTS)
NUDGES = 4


def not_checked(stages: Sequence[str], reason: object, model: str = "") -> list[Finding]:
    return [Finding(stage, NOT_CHECKED, stage, model, note=str(reason)) for stage in stages]


def later_than(reached: Sequence[Finding], findings: Iterable[Finding]) -> list[Finding]:
    """Those `findings` whose stage comes after every stage that was reached."""
    last = max((STAGES.index(each.stage) for each in reached), default=-1)
    return [each for each in findings if STAGES.index(each.stage) > last]


def why_unprovable(tolerance: float, reference: Reference) -> str | None:
    """The reason that a recorded answer says nothing about this machine, if there is one."""
    if tolerance == EVERY_BIT and (platform := reference.foreign_platform):
        return (
            f"A network's last bits depend on the platform, and R's answer was recorded on "
            f"{platform}. Run `parity r install` to check it live."
        )
    return None


def nudged(series: dict[str, Any]) -> list[dict[str, Any]]:
    """Copies of a series in which each value moved to the next double, up or down at random."""
    values: FloatArray = series["values"]
    directions = np.random.default_rng(0).choice([-np.inf, np.inf], (NUDGES, len(values)))
    fixed = np.isnan(values) | (values == 0)  # a zero that turned positive would allow other models
    moved = np.where(fixed, values, np.nextafter(values, directions))
    return [series | {"values": row} for row in moved]


def with_r_spread(
    findings: list[Finding], case: Case, theirs: Results, rerun: Callable[[], Sequence[Results]]
) -> list[Finding]:
    """Beside each difference, R's worst gap from itself among the nudged runs of `rerun`."""
    if all(each.verdict != DIFFERENT for each in findings):
        return findings
    try:
        runs = rerun()
    except NO_ANSWER:  # a replay may lack the nudged runs, and the difference stands without them
        return findings
    spreads: dict[str, float] = {}
    for run in runs:
        for each in case.judge(run, theirs):
            spreads[each.quantity] = max(each.gap, spreads.get(each.quantity, 0.0))
    return [
        replace(each, r_spread=spreads.get(each.quantity)) if each.verdict == DIFFERENT else each
        for each in findings
    ]
