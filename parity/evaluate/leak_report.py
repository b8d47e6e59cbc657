"""What `find_leaks` found."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

Verdict = Literal["no leak", "leak", "not repeatable", "not checked"]


@dataclass(frozen=True)
class OriginResult:
    """One row of the table. `change` is the largest move of the forecast."""

    origin: object
    n: int
    later: int
    verdict: Verdict
    lookahead: int = 0
    change: float = 0.0
    note: str = ""


@dataclass(frozen=True, repr=False)
class LeakReport:
    """Whether a forecaster reads values after its origin, and how far ahead. Print it."""

    forecaster: str
    origins: tuple[OriginResult, ...]
    repeatable: bool

    @property
    def table(self) -> pd.DataFrame:
        """A row for each origin that was tried."""
        return pd.DataFrame(list(map(vars, self.origins)))

    @property
    def leaks(self) -> bool:
        return bool(self._leaking)

    @property
    def verdict(self) -> Verdict:
        if self.leaks:
            return "leak"
        if not self.repeatable:
            return "not repeatable"
        return "no leak" if self._judged else "not checked"

    @property
    def ok(self) -> bool:
        """True only if the forecaster could be judged, and no forecast moved."""
        return self.verdict == "no leak"

    @property
    def lookahead(self) -> int:
        """How many steps past an origin the farthest value lies that moved a forecast."""
        return max(each.lookahead for each in self.origins)

    @property
    def whole_series(self) -> bool:
        """Whether it reads to the end, as scaling by the whole series does."""
        leaking = self._leaking
        return bool(leaking) and self.lookahead == max(each.later for each in leaking) > 1

    def assert_ok(self) -> None:
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(str(self))

    def __bool__(self) -> bool:
        raise TypeError("A LeakReport is neither true nor false. Ask for .ok or for .leaks.")

    def __repr__(self) -> str:
        table = self.table.drop(columns=["later", "note"])
        notes: dict[str, list[str]] = {}
        for each in self.origins:
            if each.note:
                notes.setdefault(each.note, []).append(str(each.n))
        lines = [self.headline, "", table.to_string(index=False, float_format="{:.3g}".format)]
        lines += [f"n = {', '.join(counts)}: {note}" for note, counts in notes.items()]
        return "\n".join(lines)

    @property
    def headline(self) -> str:
        name, judged = self.forecaster, len(self._judged)
        if self.leaks:
            return f"Leak: {name} {self._reach} ({len(self._leaking)} of {judged} origins)."
        if not self.repeatable:
            return (
                f"Not repeatable: {name} gives other forecasts on the same data, and changing "
                "later values moved them no further than that. Seed its random numbers and keep "
                "no state between calls, then run this again."
            )
        if not judged:
            return f"Not checked: {name} gave no forecast to compare."
        origins = "1 origin" if judged == 1 else f"{judged} origins"
        return f"No leak: at {origins}, changing later values did not move {name}'s forecast."

    @property
    def _reach(self) -> str:
        steps = "1 step" if self.lookahead == 1 else f"{self.lookahead} steps"
        if self.whole_series:
            return f"reads to the end of the series, up to {steps} past its origin"
        if not self.repeatable:
            return f"is not repeatable, and also looks at least {steps} past its origin"
        return f"looks {steps} past its origin"

    @property
    def _leaking(self) -> list[OriginResult]:
        return [each for each in self.origins if each.verdict == "leak"]

    @property
    def _judged(self) -> list[OriginResult]:
        return [each for each in self.origins if each.verdict != "not checked"]
