"""`compare`: a port against its original, on the same arguments."""

import copy
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

from parity.check.findings import NOT_CHECKED, Finding
from parity.check.nested import DEFAULT_TOLERANCE, Walk, described, unlike
from parity.check.reference import about_python, about_r, replay_notes
from parity.check.report import Report
from parity.data.options import real_number
from parity.errors import InputError, RUnavailableError
from parity.r import RFunction

ROOT = "result"


def compare(
    left: Any,
    right: Any,
    /,
    *args: Any,
    tolerance: float = DEFAULT_TOLERANCE,
    atol: float = 0,
    **kwargs: Any,
) -> Report:
    """Call both sides with the same arguments, and compare what they return, element by element.

    A side is a function, an `RFunction`, or a result that you already have. Two numbers agree
    within `tolerance` of the larger, or within `atol`. A side that raises alone is a difference.
    """
    return Pair(left, right, tolerance, atol).report(args, kwargs)


@dataclass(frozen=True)
class Raised:
    error: Exception

    def __str__(self) -> str:
        return f"{type(self.error).__name__}: {self.error}"


@dataclass
class Pair:
    """Two sides to compare. `unavailable` is set once R is found to be missing."""

    left: Any
    right: Any
    tolerance: float
    atol: float
    unavailable: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.tolerance = real_number("tolerance", self.tolerance, least=0)
        self.atol = real_number("atol", self.atol, least=0)

    @property
    def sides(self) -> tuple[str, str]:
        in_r = [isinstance(side, RFunction) for side in (self.left, self.right)]
        if in_r[0] == in_r[1]:
            return "left", "right"
        return ("R", "Python") if in_r[0] else ("Python", "R")

    def report(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Report:
        functions = (self.left, self.right)
        if (args or kwargs) and not any(map(callable, functions)):
            raise InputError("Arguments were given, but neither side is a function to call.")
        sizes = {len(each) for each in (*args, *kwargs.values()) if _has_length(each)}
        walk = Walk(self.tolerance, self.atol, self.sides, sizes)
        left, right = (_outcome(side, args, kwargs) for side in functions)
        try:
            findings = self._failures(left, right) or list(walk.findings(ROOT, left, right))
        except RecursionError:
            raise InputError("A result is nested without end. Does it contain itself?") from None
        if not any(each.compared or each.verdict == NOT_CHECKED for each in findings):
            findings = [Finding(ROOT, NOT_CHECKED, note="Neither side gave a value to compare.")]
        answers = [
            side.last
            for side, outcome in zip(functions, (left, right), strict=True)
            if isinstance(side, RFunction) and side.last and not isinstance(outcome, Raised)
        ]
        return Report(
            f"Comparison of {_name(self.left)} with {_name(self.right)}.",
            findings,
            self.sides,
            walk.out_of_scope,
            replay_notes(answers),
            about_r(answers) | about_python(),
        )

    def _failures(self, left: Any, right: Any) -> list[Finding]:
        outcomes = dict(zip(self.sides, (left, right), strict=True))
        raised = {side: each for side, each in outcomes.items() if isinstance(each, Raised)}
        for each in raised.values():
            if isinstance(each.error, RUnavailableError):
                self.unavailable = True
                return [Finding(ROOT, NOT_CHECKED, note=str(each.error))]
        note = " ".join(f"{side} raised {each}" for side, each in raised.items())
        if len(raised) == len(outcomes):
            return [Finding(ROOT, NOT_CHECKED, note=f"Both sides failed. {note}")]
        first, second = (
            "an error" if side in raised else described(outcomes[side]) for side in outcomes
        )
        return [unlike(ROOT, first, second, note)] if raised else []


def _outcome(side: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if not callable(side):
        return side
    if not isinstance(side, RFunction):
        # A port that changes its argument in place must not change the other side's.
        args, kwargs = copy.deepcopy((args, kwargs))
    try:
        return side(*args, **kwargs)
    except Exception as error:
        if isinstance(side, RFunction) and isinstance(error, InputError):
            raise  # a misspelt name, or an argument that cannot be sent: the function never ran
        return Raised(error)


def _has_length(value: Any) -> bool:
    return isinstance(value, Sized) and getattr(value, "ndim", 1) > 0


def _name(side: Any) -> str:
    if isinstance(side, RFunction):
        return f"{side.name}() in {side.script.name}"
    return (
        f"{getattr(side, '__name__', type(side).__name__)}()" if callable(side) else described(side)
    )
