"""The verdict on one quantity, and the elements that lie furthest apart."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

IDENTICAL = "identical"
WITHIN_TOLERANCE = "within tolerance"
NOT_CHECKED = "not checked"
DIFFERENT = "different"
VERDICTS = (IDENTICAL, WITHIN_TOLERANCE, NOT_CHECKED, DIFFERENT)  # from best to worst

DIFFERENCES_KEPT = 10  # for each quantity


class Difference(NamedTuple):
    """One element on which the sides are not identical. What is not a finite number is text.

    `gap` is the absolute difference over the scale that the tolerance refers to, and `ulps` counts
    the doubles from one value to the other.
    """

    where: str
    left: float | str
    right: float | str
    gap: float = math.inf
    absolute: float | None = None
    ulps: int | None = None


@dataclass(frozen=True)
class Finding:
    """One quantity. Of its `compared` elements, the rest were within tolerance.

    `r_spread` is R's gap from itself after a nudge, on the series of the worst element.
    """

    quantity: str
    verdict: str
    stage: str = ""
    model: str = ""
    compared: int = 0
    identical: int = 0
    different: int = 0
    tolerance: float | None = None
    differences: tuple[Difference, ...] = ()  # the worst first
    note: str = ""
    r_spread: float | None = None

    @property
    def gap(self) -> float:
        """The worst element's."""
        return self.differences[0].gap if self.differences else 0.0


def worst_verdict(findings: Iterable[Finding]) -> str:
    return max((each.verdict for each in findings), key=VERDICTS.index, default=NOT_CHECKED)


def pooled(findings: Sequence[Finding]) -> Finding:
    """Several findings as one, which is named after the worst."""
    worst = max(findings, key=lambda each: (VERDICTS.index(each.verdict), each.gap))
    alike = [each for each in findings if each.verdict == worst.verdict]
    differences = sorted((one for each in alike for one in each.differences), key=lambda d: -d.gap)
    return replace(
        worst,
        compared=sum(each.compared for each in findings),
        identical=sum(each.identical for each in findings),
        different=sum(each.different for each in findings),
        differences=tuple(differences[:DIFFERENCES_KEPT]),
    )


def pooled_by_quantity(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each stage, model and quantity, in the order of first appearance."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.stage, finding.model, finding.quantity), []).append(finding)
    return [pooled(group) for group in groups.values()]
