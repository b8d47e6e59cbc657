"""`find_mismatch`: a search for the smallest input on which two functions disagree."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from parity import strategies
from parity.check.comparison import ROOT, Pair
from parity.check.findings import DIFFERENT, NOT_CHECKED, Finding, pooled_by_quantity
from parity.check.literals import python_literal, r_literal
from parity.check.nested import DEFAULT_TOLERANCE
from parity.check.report import Report
from parity.data.options import whole_number
from parity.errors import InputError

NOT_REPEATABLE = (
    "The same input did not always give the same verdict, so this one may not be the smallest. "
    "Does a side draw random numbers without a seed?"
)


@dataclass(frozen=True, repr=False)
class Search(Report):
    """A Report. If the sides disagree, `example` holds the smallest arguments that show it."""

    example: tuple[Any, ...] | None = None


def find_mismatch(
    left: Callable[..., Any],
    right: Callable[..., Any],
    *arguments: Any,
    examples: int = 200,
    seed: int = 1,
    tolerance: float = DEFAULT_TOLERANCE,
    atol: float = 0,
) -> Search:
    """Try up to `examples` inputs, and shrink the first on which the sides disagree.

    Give a Hypothesis strategy for each argument, or a plain value to hold it fixed. A lone strategy
    of tuples gives all the arguments. The default is `strategies.series()`.
    """
    hypothesis = strategies.require_hypothesis()
    if not callable(left) or not callable(right):
        raise InputError("find_mismatch needs two functions. To compare results, use compare().")
    trials = _Trials(Pair(left, right, tolerance, atol))
    settings = hypothesis.settings(
        max_examples=whole_number("examples", examples),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        database=None,
        deadline=None,
        derandomize=False,
    )
    random = Random(whole_number("seed", seed, least=0))
    try:
        hypothesis.find(_strategy(arguments), trials.differ, settings=settings, random=random)
    except (hypothesis.errors.NoSuchExample, hypothesis.errors.Unsatisfiable):
        return trials.agreement()
    except hypothesis.errors.Flaky:
        return trials.disagreement(NOT_REPEATABLE)
    return trials.disagreement()


def _strategy(arguments: tuple[Any, ...]) -> Any:
    """A strategy of argument tuples."""
    from hypothesis import strategies as st

    parts = [
        each if isinstance(each, st.SearchStrategy) else st.just(each)
        for each in arguments or (strategies.series(),)
    ]
    if len(parts) > 1:
        return st.tuples(*parts)
    return parts[0].map(lambda value: value if isinstance(value, tuple) else (value,))


@dataclass
class _Trials:
    """What the search has seen. The last input that differed is the smallest."""

    pair: Pair
    agreed: int = 0
    refused: int = 0
    findings: list[Finding] = field(default_factory=list)
    latest: Report | None = None
    smallest: tuple[tuple[Any, ...], Report] | None = None

    def differ(self, arguments: tuple[Any, ...]) -> bool:
        if self.pair.unavailable:
            return False
        with warnings.catch_warnings(action="ignore"):  # odd inputs draw them by the hundred
            report = self.latest = self.pair.report(arguments, {})
        if report.verdict == DIFFERENT:
            self.smallest = arguments, report
        elif report.ok:
            self.agreed += 1
            self.findings = pooled_by_quantity([*self.findings, *report.findings])
        else:
            self.refused += 1
        return report.verdict == DIFFERENT

    def agreement(self) -> Search:
        if self.latest is None:
            finding = Finding(ROOT, NOT_CHECKED, note="The strategy gave no input.")
            return Search("Search for a mismatch.", [finding], self.pair.sides)
        if not self.agreed or self.pair.unavailable:
            return Search(**vars(self.latest))
        notes = [f"No mismatch in {self.agreed:,} inputs. That is evidence, not proof."]
        notes += [f"{self.refused:,} more gave nothing to compare."] * bool(self.refused)
        return Search(**vars(replace(self.latest, findings=self.findings, notes=notes)))

    def disagreement(self, *cautions: str) -> Search:
        assert self.smallest is not None
        arguments, report = self.smallest
        pasted = {"python_input": ", ".join(map(python_literal, arguments))}
        if "R" in self.pair.sides:
            pasted["r_input"] = ", ".join(map(r_literal, arguments))
        notes = ["The smallest input found, as arguments to paste:"]
        notes += map("  {:<8}{}".format, ("Python:", "R:"), pasted.values())
        report = replace(report, notes=[*notes, *cautions, *report.notes])
        return Search(**vars(report), example=arguments)
